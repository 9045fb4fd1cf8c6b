/* Each step's definitions give, as their defaults, the values that the entity must then have. A
 * second copy with no defaults opens the store, so that no value can come from a default. */
#include <stdio.h>

#include "tests/unit/store/rig.h"
#include "tests/unit/store/tests.h"

#define STORED(name, type, flags, more)                                                            \
    PROPERTY(name, type, flags, "<Persistent>true</Persistent>" more)
#define HOLDS(value) "<Default >" value "</Default >"
#define CELL(name, type, value) STORED(name, type, "CELL_PRIVATE", HOLDS(value))
#define BASE(name, type, value) STORED(name, type, "BASE", HOLDS(value))
#define WAS(name) "<RenamedFrom>" name "</RenamedFrom>"
#define FIELD(name, type, more) "<" name "><Type>" type "</Type>" more "</" name ">"
#define BAG(fields) "ARRAY<of>FIXED_DICT" PROPERTIES(fields) "</of>"
#define KIND FIELD("kind", "STRING", "")

static cw_schema *define(const char *properties, bool has_values) {
    char *text = cw_format(ROOT(PROPERTIES("%s")), properties);
    for (char *start; !has_values && (start = strstr(text, "<Default >"));) {
        memset(start, ' ', (size_t)(strstr(start, "</Default >") - start) + strlen("</Default >"));
    }
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): ROOT joins strings */
    cw_schema *schema = LOAD_CLEAN(ONLY_A, "defs/A.def", text);
    free(text);
    return schema;
}

static rig *start_with(const char *properties, int count) {
    rig *self = rig_create();
    CU_ASSERT(rig_reopen(self, define(properties, true)));
    cw_store_message request = {.kind = CW_STORE_CREATE, .is_patch = true};
    request.parts[CW_ROLE_CELL] = (cw_bytes){(const uint8_t *)"\0\1s", 3};
    request.parts[CW_ROLE_BASE] =
        strstr(properties, "BASE") ? request.parts[CW_ROLE_CELL] : TEXT("");
    for (int i = 0; i < count; i++) {
        request.id = cw_store_new_id(self->store);
        tell(self, request);
    }
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_SYNC);
    return self;
}

static bool holds(rig *self, int64_t id, const char *properties) {
    cw_schema *expected = define(properties, true);
    const cw_entity_type *type = &expected->types[0];
    cw_value *values = cw_alloc(type->property_count + 1, sizeof *values);
    cw_store_message row = ASK(self, .kind = CW_STORE_PEEK, .id = id);
    cw_bytes state;
    bool is_same = cw_part_read(type, CW_ROLE_BASE, row.parts[CW_ROLE_BASE], &state, values) &&
                   cw_part_read(type, CW_ROLE_CELL, row.parts[CW_ROLE_CELL], &state, values) &&
                   is_text(state, "s");
    for (uint32_t i = 0; i < type->property_count; i++) {
        is_same &= cw_value_equals(&values[i], &type->properties[i].default_value);
        cw_value_free(&values[i]);
    }
    free(values);
    cw_schema_free(expected);
    return is_same;
}

static bool becomes(rig *self, const char *properties) {
    if (!rig_reopen(self, define(properties, false))) {
        printf("\n%s\n", self->error.message);
        return false;
    }
    return holds(self, 1, properties);
}

static bool is_refused(rig *self, const char *properties, const char *text) {
    return !rig_reopen(self, define(properties, false)) && strstr(self->error.message, text);
}

void test_F35_a_new_property_has_its_default_and_old_values_stay(void) {
    enum {
        ROWS = 1200
    }; /* more than a page */
    rig *self = start_with(CELL("gold", "INT32", "7"), ROWS);
    const char *added =
        STORED("level", "UINT8", "CELL_PRIVATE", "<Default>3</Default>") CELL("gold", "INT32", "7");
    CU_ASSERT(becomes(self, added));
    CU_ASSERT(holds(self, ROWS, added));
    CU_ASSERT(rig_has_logged(self, "migrated A.level: added"));
    rig_free(self);
}

void test_properties_are_reordered_widened_moved_and_renamed(void) {
    rig *self = start_with(
        CELL("a", "INT8", "-5") CELL("b", "FLOAT", "1.5") CELL("c", "STRING", "hé")
            CELL("d", "ARRAY<of>UINT8</of><size>2</size>", "[200, 1]") CELL("e", "VECTOR2", "1 2"),
        1);
    CU_ASSERT(becomes(self, CELL("e", "VECTOR3", "1 2 0")
                                CELL("d", "ARRAY<of>INT16</of><size>3</size>", "[200, 1, 0]")
                                    BASE("c", "UNICODE", "hé") CELL("b", "DOUBLE", "1.5")
                                        CELL("a", "INT64", "-5")));
    const char *renamed =
        CELL("a", "INT8", "0") STORED("z", "FLOAT", "CELL_PRIVATE", WAS("y a") HOLDS("-5"))
            CELL("c", "PYTHON", "'hé'") CELL("d", "PY_TUPLE", "(200, 1, 0)");
    CU_ASSERT(becomes(self, renamed));
    CU_ASSERT(rig_has_logged(self, "A.z: renamed from a") &&
              rig_has_logged(self, "A.c: moved to the cell"));
    CU_ASSERT(becomes(self, STORED("z", "FLOAT", "CELL_PRIVATE", WAS("y a") HOLDS("-5"))
                                CELL("a", "INT16", "0")));
    rig_free(self);
}

void test_a_removed_property_returns_with_its_data(void) {
    rig *self = start_with(CELL("gold", "INT16", "300") BASE("title", "UNICODE", "Sir"), 1);
    CU_ASSERT(becomes(self, CELL("other", "INT8", "0")));
    cw_store_message row = ASK(self, .kind = CW_STORE_LOAD, .id = 1);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_RELEASE, .id = 1, .epoch = row.epoch,
                 .parts[CW_ROLE_CELL] = TEXT("\1s\11"));
    CU_ASSERT(is_refused(self, CELL("gold", "INT8", "0"), "A.gold: 300 is outside"));
    CU_ASSERT(becomes(self, CELL("other", "INT8", "9") CELL("gold", "INT32", "300")
                                STORED("rank", "UNICODE", "BASE", WAS("title") HOLDS("Sir"))));
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT CAST(length(kept) AS BIGINT) FROM cw_entities"), 0);
    rig_free(self);
}

void test_fields_inside_arrays_migrate_and_return(void) {
    rig *self = start_with(
        CELL("bag", BAG(KIND FIELD("n", "UINT8", "") FIELD("wear", "INT8", "")),
             "[{'kind': 'gem', 'n': 200, 'wear': 1}, {'kind': 'axe', 'n': 1, 'wear': 2}]"),
        1);
    CU_ASSERT(is_refused(self, CELL("bag", BAG(FIELD("n", "INT8", "")), "[]"),
                         "A.bag[0].n: 200 is outside INT8's range"));
    CU_ASSERT(becomes(self, CELL("bag", BAG(FIELD("count", "INT32", WAS("n")) KIND),
                                 "[{'kind': 'gem', 'count': 200}, {'kind': 'axe', 'count': 1}]")));
    /* The axe gives way to a bow, which must not inherit its wear. */
    cw_store_message row = ASK(self, .kind = CW_STORE_LOAD, .id = 1);
    CHECK_STATUS(self, CW_STORE_OK, .kind = CW_STORE_RELEASE, .id = 1, .epoch = row.epoch,
                 .parts[CW_ROLE_CELL] = TEXT("\1s\2\4\3gem\2\3bow"));
    CU_ASSERT(becomes(
        self,
        CELL("bag",
             BAG(KIND FIELD("wear", "INT16", "<Default>7</Default>") FIELD("count", "INT32", "")),
             "[{'kind': 'gem', 'count': 2, 'wear': 1}, {'kind': 'bow', 'count': 1, 'wear': 7}]")));
    rig_free(self);
}

void test_a_change_that_would_lose_data_is_refused_and_changes_nothing(void) {
    const char *original = CELL("a", "INT32", "70000") CELL("b", "DOUBLE", "0.1")
        CELL("c", "ARRAY<of>INT8</of>", "[1, 2, 3]") CELL("d", "VECTOR3", "1 2 3");
    const char *const changes[][2] = {
        {CELL("a", "INT16", "0"), "A.a: 70000 is outside INT16's range"},
        {CELL("a", "STRING", ""), "A.a: expected STRING, got an integer"},
        {CELL("b", "FLOAT", "0"), "A.b: FLOAT would round 0.1"},
        {CELL("b", "INT64", "0"), "A.b: expected INT64, got a float"},
        {CELL("c", "ARRAY<of>INT8</of><size>2</size>", "[0, 0]"), "A.c: 3 items do not fit"},
        {CELL("d", "VECTOR2", "0 0"), "A.d: expected VECTOR2"},
        {STORED("a", "INT32", "CELL_PRIVATE", "<Identifier>true</Identifier>"),
         "A.a: it must be unique"},
    };
    rig *self = start_with(original, 2);
    int64_t run = rig_sql(self, "SELECT run FROM cw_store");
    for (size_t i = 0; i < CW_COUNT_OF(changes); i++) {
        CU_ASSERT(is_refused(self, changes[i][0], changes[i][1]));
    }
    CU_ASSERT_EQUAL(rig_sql(self, "SELECT run FROM cw_store"), run);
    CU_ASSERT(becomes(self, original));
    CU_ASSERT_FALSE(rig_has_logged(self, "migrated"));
    rig_free(self);
}

void test_a_new_index_covers_old_rows_and_a_removed_type_keeps_them(void) {
    rig *self = start_with(CELL("a", "INT8", "7"), 2);
    CU_ASSERT(
        rig_reopen(self, LOAD_CLEAN("defs/entities.xml", ROOT("<B/>"), "defs/B.def", ROOT(""))));
    CHECK_STATUS(self, CW_STORE_NOT_FOUND, .kind = CW_STORE_LOAD, .id = 1);
    CU_ASSERT(
        becomes(self, STORED("a", "INT32", "CELL_PRIVATE", "<Index>INDEX</Index>" HOLDS("7"))));
    CU_ASSERT(is_text(ASK(self, .kind = CW_STORE_LOOK_UP, .data = TEXT("\16")).data, "\1\2"));
    rig_free(self);
}
