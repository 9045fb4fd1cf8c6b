/* Values, edits of them, and stored rows that are migrated from another layout. */
#include "tests/fuzz/scripted.h"

#include "common/script/convert.h"
#include "server/store/migrate_row.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"

/* The first byte of a piece chooses a property, for its type. */
static const cw_property *read_property(cw_reader *reader) {
    return &fuzz_thing()->properties[cw_read_u8(reader) % fuzz_thing()->property_count];
}

static void require_round_trip(const cw_type *type, const cw_value *value) {
    FUZZ_REQUIRE(cw_value_check(type, value, NULL));
    cw_buffer encoded = {0};
    cw_value_encode(type, value, &encoded);
    FUZZ_REQUIRE(encoded.size == cw_value_encoded_size(type, value));
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&encoded));
    cw_value again = cw_value_decode(type, &reader);
    FUZZ_REQUIRE(!reader.failed && !reader.left && cw_value_equals(value, &again));
    cw_value_free(&again);
    cw_buffer_free(&encoded);
}

/* A script must be able to take whatever decodes, and to assign it again. */
static void require_script_takes(const cw_type *type, const cw_value *value) {
    cw_converter converter = {.interpreter = fuzz_python()};
    PyObject *object = fuzz_require_object(cw_value_to_python(&converter, type, value));
    cw_value again;
    if (!cw_value_from_python(&converter, type, object, "the value", &again)) {
        fuzz_require_object(NULL);
    }
    cw_value_free(&again);
    Py_DECREF(object);
}

static bool run_value(const fuzz_input *input) {
    cw_reader reader = cw_reader_of(input->items[0]);
    const cw_type *type = read_property(&reader)->type;
    cw_value value = cw_value_decode(type, &reader);
    if (!reader.failed) {
        require_round_trip(type, &value);
        require_script_takes(type, &value);
    }
    cw_value_free(&value);
    return !reader.failed;
}

static void seed_default(const cw_property *property) {
    cw_buffer piece = {0};
    cw_write_u8(&piece, (uint8_t)property->index);
    cw_value_encode(property->type, &property->default_value, &piece);
    fuzz_seed_buffer(&piece);
}

static void make_value_seeds(void) {
    for (uint32_t i = 0; i < fuzz_thing()->property_count; i++) {
        seed_default(&fuzz_thing()->properties[i]);
        fuzz_seed_end();
    }
}

static bool apply_and_undo(const cw_type *type, cw_value *root, cw_bytes encoded) {
    cw_reader reader = cw_reader_of(encoded);
    cw_edit edit = {0};
    cw_error error;
    bool is_taken =
        cw_edit_decode(&edit, type, &reader) && cw_edit_check(&edit, type, root, &error);
    if (is_taken) {
        cw_value before = cw_value_copy(root);
        int64_t size =
            (int64_t)cw_value_encoded_size(type, root) + cw_edit_growth(&edit, type, root);
        cw_edit_apply(&edit, root);
        FUZZ_REQUIRE((int64_t)cw_value_encoded_size(type, root) == size);
        cw_edit_apply(&edit, root);
        FUZZ_REQUIRE(cw_value_equals(&before, root));
        cw_edit_apply(&edit, root);
        cw_value_free(&before);
    }
    cw_value_free(&edit.items);
    return is_taken;
}

/* A value, and then edits. */
static bool run_edit(const fuzz_input *input) {
    cw_reader reader = cw_reader_of(input->items[0]);
    const cw_type *type = read_property(&reader)->type;
    cw_value root = cw_value_decode(type, &reader);
    bool is_taken = false;
    for (uint32_t i = 1; !reader.failed && i < input->count; i++) {
        is_taken |= apply_and_undo(type, &root, input->items[i]);
    }
    cw_value_free(&root);
    return is_taken;
}

/* Each replaces a container's last item with itself. */
static void make_edit_seeds(void) {
    static const char *const names[] = {"tiles", "slots", "bag", "data", "list"};
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        const cw_property *property = cw_find_property(fuzz_thing(), names[i]);
        const cw_value *root = &property->default_value;
        seed_default(property);
        for (int is_slice = 0; is_slice < 2; is_slice++) {
            uint32_t count = 1 + is_slice;
            cw_edit edit = {.start = root->count - count, .end = root->count, .is_slice = is_slice};
            edit.items = (cw_value){
                .kind = CW_VALUE_LIST, .count = count, .items = root->items + edit.start};
            cw_buffer piece = {0};
            cw_edit_encode(&edit, property->type, root, &piece);
            fuzz_seed_buffer(&piece);
        }
        fuzz_seed_end();
    }
}

static bool is_persistent(const cw_property *property) {
    return property->is_persistent;
}

static void require_role_reads(cw_bytes part) {
    cw_value values = cw_value_of_items(CW_VALUE_LIST, fuzz_thing()->property_count);
    cw_bytes state;
    FUZZ_REQUIRE(cw_part_read(fuzz_thing(), CW_ROLE_CELL, part, &state, values.items));
    cw_value_free(&values);
}

/* A layout, the cell's part, the values that were kept aside, and a patch. */
static bool run_stored_row(const fuzz_input *input) {
    cw_arena arena = {0};
    cw_reader reader = cw_reader_of(input->items[0]);
    cw_migration_plan plan = {.type = fuzz_thing(), .layout = cw_layout_read(&reader, &arena)};
    plan.heirs = cw_arena_alloc(&arena, (plan.layout.count + 1) * sizeof *plan.heirs);
    cw_layout_match(&plan.layout, plan.type, is_persistent, plan.heirs);
    cw_row_content row = {.parts[CW_ROLE_CELL] = fuzz_piece(input, 1),
                          .kept = fuzz_piece(input, 2)};
    cw_slices slices;
    cw_error error;
    bool is_taken = !reader.failed && cw_migrate_row(&plan, &row, &slices, &arena, &error);
    if (is_taken) {
        require_role_reads(row.parts[CW_ROLE_CELL]);
        cw_slices_read(&slices, CW_ROLE_CELL, fuzz_piece(input, 3), true);
    }
    cw_arena_free(&arena);
    return is_taken;
}

/* Relic is Thing as it used to be, and Avatar keeps what Thing does. */
static void seed_row(const char *name) {
    const cw_entity_type *type = cw_find_type(fuzz_schema(), name);
    cw_buffer piece = {0};
    cw_layout_write(type, is_persistent, &piece);
    fuzz_seed_buffer(&piece);
    cw_value *values = cw_alloc(type->property_count, sizeof *values);
    for (uint32_t i = 0; i < type->property_count; i++) {
        values[i] = type->properties[i].default_value;
    }
    cw_part_write(type, CW_ROLE_CELL, cw_bytes_of_text("state"), values, &piece);
    fuzz_seed_buffer(&piece);
    free(values);

    const cw_property *kept = cw_find_property(fuzz_thing(), "bag");
    cw_write_sized(&piece, cw_bytes_of_text(kept->name));
    cw_write_u8(&piece, true); /* for its removed fields alone */
    cw_type_write(kept->type, &piece);
    cw_value_encode(kept->type, &kept->default_value, &piece);
    fuzz_seed_buffer(&piece);
    cw_patch_value(&piece, kept, &kept->default_value);
    fuzz_seed_buffer(&piece);
    fuzz_seed_end();
}

static void make_row_seeds(void) {
    seed_row("Avatar");
    seed_row("Relic");
}

const fuzz_mode fuzz_value = {"value", run_value, make_value_seeds};
const fuzz_mode fuzz_edit = {"edit", run_edit, make_edit_seeds};
const fuzz_mode fuzz_stored_row = {"stored row", run_stored_row, make_row_seeds};
