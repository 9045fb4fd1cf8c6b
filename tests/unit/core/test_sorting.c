#include "common/core/random.h"
#include "common/core/sorting.h"
#include "tests/unit/support/suite.h"

enum {
    COUNT = 5000
};

typedef struct thing {
    bool is_found;
    uint32_t id;
} thing;

static void test_every_item_is_kept_and_the_ids_rise(void) {
    static thing things[COUNT];
    static void *items[COUNT];
    cw_random random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        things[i].id = (uint32_t)cw_random_next(&random) >> i % 32;
        items[i] = &things[i];
    }
    cw_sort_by_id(items, COUNT, offsetof(thing, id));
    uint32_t last_id = 0;
    for (size_t i = 0; i < COUNT; i++) {
        thing *each = items[i];
        CU_ASSERT_FATAL(each->id >= last_id && !each->is_found);
        last_id = each->id;
        each->is_found = true;
    }
}

CW_TEST_MAIN(CW_TEST(test_every_item_is_kept_and_the_ids_rise))
