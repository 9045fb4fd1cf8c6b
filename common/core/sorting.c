#include "common/core/sorting.h"

#include <string.h>

#include "common/core/alloc.h"

enum {
    DIGITS = 256
};

typedef struct keyed {
    void *item;
    uint32_t id;
} keyed;

static void sort_by_byte(const keyed *from, keyed *to, uint32_t count, unsigned shift) {
    uint32_t starts[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        starts[(from[i].id >> shift) % DIGITS + 1]++;
    }
    for (unsigned digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        to[starts[(from[i].id >> shift) % DIGITS]++] = from[i];
    }
}

void cw_sort_by_id(void **items, uint32_t count, size_t id_offset) {
    keyed *list = cw_alloc(2 * (size_t)count, sizeof *list);
    for (uint32_t i = 0; i < count; i++) {
        list[i].item = items[i];
        memcpy(&list[i].id, (const char *)items[i] + id_offset, sizeof list[i].id);
    }
    for (unsigned shift = 0; shift < 32; shift += 16) {
        sort_by_byte(list, list + count, count, shift);
        sort_by_byte(list + count, list, count, shift + 8);
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i] = list[i].item;
    }
    free(list);
}
