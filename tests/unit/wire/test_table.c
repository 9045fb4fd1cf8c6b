#include "common/core/random.h"
#include "common/wire/record.h"
#include "common/wire/table.h"
#include "tests/unit/support/suite.h"

enum {
    COUNT = 600,
    STEP = 6,
    ROOM = 1100,
};

static cw_motion motions[COUNT];
static cw_row rows[COUNT];
static cw_table_entry entries[COUNT];

static cw_vec3 within(cw_random *random, double reach) {
    return (cw_vec3){cw_random_between(random, -reach, reach),
                     cw_random_between(random, -reach, reach),
                     cw_random_between(random, -reach, reach)};
}

static void make_entries(cw_random *random, double reach) {
    uint32_t alias = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        cw_vec3 angles = within(random, CW_PI);
        motions[i] = (cw_motion){.position = within(random, reach),
                                 .velocity = within(random, 5),
                                 .direction = {0, (float)angles.y, (float)angles.z},
                                 .jumps = (uint8_t)cw_random_below(random, 4)};
        rows[i] = cw_row_of(&motions[i], STEP);
        alias += 1 + cw_random_below(random, 9);
        entries[i] = (cw_table_entry){&rows[i], alias};
    }
}

static void expect_row(cw_table_reader *table, uint32_t index) {
    uint32_t alias;
    cw_motion read = cw_table_read(table, &alias);
    const cw_motion *sent = &motions[index];
    CU_ASSERT_EQUAL(alias, entries[index].alias);
    CU_ASSERT(
        cw_vec3_is_within(cw_vec3_subtract(read.position, sent->position), STEP / 200.0 + 1e-6));
    CU_ASSERT(cw_vec3_is_within(cw_vec3_subtract(read.velocity, sent->velocity), 0.25));
    CU_ASSERT(fabs(cw_wrap_angle(read.direction.yaw - sent->direction.yaw)) < 0.013);
    CU_ASSERT(fabs(cw_wrap_angle(read.direction.pitch - sent->direction.pitch)) < 0.013);
    CU_ASSERT_EQUAL(read.jumps, sent->jumps);
}

static void test_rows_read_back_across_tables_of_any_room(void) {
    cw_random random = {1};
    const double reaches[] = {0, 100, CW_MAX_COORDINATE};
    const size_t rooms[] = {CW_MIN_TABLE_ROOM, ROOM, 100 * (size_t)ROOM};
    for (size_t i = 0; i < CW_COUNT_OF(reaches) * CW_COUNT_OF(rooms); i++) {
        make_entries(&random, reaches[i / CW_COUNT_OF(rooms)]);
        size_t room = rooms[i % CW_COUNT_OF(rooms)];
        for (uint32_t done = 0; done < COUNT;) {
            cw_buffer out = {0};
            uint32_t taken = cw_table_write(&out, STEP, entries + done, COUNT - done, room);
            CU_ASSERT_FATAL(taken > 0 && taken <= CW_MAX_TABLE_ROWS && out.size <= room);
            cw_table_reader table = cw_table_open(cw_buffer_bytes(&out));
            CU_ASSERT_EQUAL_FATAL(table.rows_left, taken);
            while (table.rows_left) {
                expect_row(&table, done++);
            }
            CU_ASSERT_FALSE_FATAL(table.failed);
            cw_buffer_free(&out);
        }
    }
}

static void test_what_all_rows_share_costs_no_bits(void) {
    cw_motion motion = {.position = {3000, 12, -7000}, .velocity = {3, 0, 4}};
    cw_row row = cw_row_of(&motion, STEP);
    for (uint32_t i = 0; i < COUNT; i++) {
        entries[i] = (cw_table_entry){&row, i};
    }
    cw_buffer one = {0};
    cw_buffer many = {0};
    cw_table_write(&one, STEP, entries, 1, ROOM);
    CU_ASSERT_EQUAL(cw_table_write(&many, STEP, entries, 100, ROOM), 100);
    CU_ASSERT_EQUAL(many.size, one.size);
    cw_buffer_free(&one);
    cw_buffer_free(&many);
}

static void test_a_table_of_the_wrong_length_has_no_rows(void) {
    make_entries(&(cw_random){2}, 100);
    cw_buffer out = {0};
    cw_table_write(&out, STEP, entries, 20, ROOM);
    size_t right_size = out.size;
    cw_write_u8(&out, 0);
    for (size_t size = 1; size <= out.size; size++) {
        cw_table_reader table = cw_table_open((cw_bytes){out.data, size});
        CU_ASSERT_EQUAL(table.failed, size != right_size);
        CU_ASSERT_EQUAL(table.rows_left, size == right_size ? 20 : 0);
    }
    cw_buffer_free(&out);
}

static void test_a_row_beyond_the_world_fails(void) {
    const cw_column columns[] = {CW_COLUMN_X, CW_COLUMN_Y, CW_COLUMN_SPEED, CW_COLUMN_CLIMB};
    for (size_t i = 0; i < CW_COUNT_OF(columns); i++) {
        cw_row row = {0};
        row.of[columns[i]] = INT32_MAX;
        cw_buffer out = {0};
        cw_table_write(&out, UINT8_MAX, &(cw_table_entry){&row, 0}, 1, ROOM);
        cw_table_reader table = cw_table_open(cw_buffer_bytes(&out));
        cw_table_read(&table, &(uint32_t){0});
        CU_ASSERT(table.failed);
        cw_buffer_free(&out);
    }
}

CW_TEST_MAIN(CW_TEST(test_rows_read_back_across_tables_of_any_room),
             CW_TEST(test_what_all_rows_share_costs_no_bits),
             CW_TEST(test_a_table_of_the_wrong_length_has_no_rows),
             CW_TEST(test_a_row_beyond_the_world_fails))
