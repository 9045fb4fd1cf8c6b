/* Saved spaces, whole and the cell's part alone, and entities that are packed for another cell. */
#include "tests/fuzz/scripted.h"

#include "server/cell/saves.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/stage.h"

enum {
    TICKS_AFTER = 3
};

/* It is replaced after each save that it takes. One that is refused must change nothing. */
static cw_node *node;

static PyObject *import_keepsakes(void) {
    node = node ? node : fuzz_node_create(&fuzz_quiet_log);
    return fuzz_require_object(PyImport_ImportModule("keepsakes"));
}

static void end_node(void) {
    fuzz_node_destroy(node);
    node = NULL;
}

/* The scripts' JSON, and the cell's part. keepsakes.py gives them a good checksum. */
static bool run_whole_save(const fuzz_input *input) {
    cw_bytes text = input->items[0], part = fuzz_piece(input, 1);
    PyObject *module = import_keepsakes();
    PyObject *result = fuzz_require_object(PyObject_CallMethod(module, "load", "y#y#", text.data,
                                                               (Py_ssize_t)text.size, part.data,
                                                               (Py_ssize_t)part.size));
    bool is_taken = result == Py_True;
    Py_DECREF(result);
    Py_DECREF(module);
    if (is_taken) {
        for (int i = 0; i < TICKS_AFTER; i++) {
            fuzz_node_tick(node);
        }
        end_node();
    }
    return is_taken;
}

static void make_whole_seeds(void) {
    PyObject *module = import_keepsakes();
    PyObject *saves = fuzz_require_object(PyObject_CallMethod(module, "make_saves", NULL));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(saves); i++) {
        for (Py_ssize_t half = 0; half < 2; half++) {
            PyObject *bytes = PyTuple_GET_ITEM(PyList_GET_ITEM(saves, i), half);
            fuzz_seed_piece((cw_bytes){(const uint8_t *)PyBytes_AS_STRING(bytes),
                                       (size_t)PyBytes_GET_SIZE(bytes)});
        }
        fuzz_seed_end();
    }
    Py_DECREF(saves);
    Py_DECREF(module);
    end_node();
}

static fuzz_stage *create_stage(void) {
    fuzz_stage *stage = fuzz_stage_create();
    fuzz_stage_add_cell(stage);
    return stage;
}

static void write_space(const cw_cell *cell, cw_buffer *out) {
    CW_ARRAY(const cw_entity *) all = {0};
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(cell, &slot));) {
        cw_array_push(&all, entity);
    }
    cw_space_save(cell, CW_DEFAULT_SPACE, all.items, all.count, out);
    cw_array_free(&all);
}

/* Whatever was taken must run, and make a save that opens. */
static void run_on(fuzz_stage *stage) {
    cw_entity *entity = NULL;
    for (uint32_t slot = 0; (entity = cw_cell_next(stage->cell, &slot));) {
        entity->script = stage;
    }
    for (int i = 0; i < TICKS_AFTER; i++) {
        fuzz_stage_tick(stage);
    }
    cw_buffer again = {0};
    cw_saved_space saved;
    cw_error error;
    write_space(stage->cell, &again);
    FUZZ_REQUIRE(
        cw_saved_space_read(stage->cell, cw_buffer_bytes(&again), fuzz_level(), &saved, &error));
    cw_saved_space_free(&saved);
    cw_buffer_free(&again);
}

static bool run_cell_part(const fuzz_input *input) {
    fuzz_stage *stage = create_stage();
    cw_saved_space saved;
    cw_error error;
    bool is_taken = cw_saved_space_read(stage->cell, input->items[0], fuzz_level(), &saved, &error);
    if (is_taken) {
        cw_cell_resume_from(stage->cell, &saved);
        cw_unpacking terms = {.space = CW_DEFAULT_SPACE,
                              .shift = cw_cell_time(stage->cell) - saved.time};
        is_taken = cw_space_restore(stage->cell, &saved, &terms, &error);
    }
    cw_saved_space_free(&saved);
    if (is_taken) {
        run_on(stage);
    }
    fuzz_stage_free(stage);
    return is_taken;
}

static fuzz_stage *create_busy_stage(void) {
    fuzz_stage *stage = create_stage();
    fuzz_stage_fill(stage);
    fuzz_stage_tick(stage);
    return stage;
}

static void make_cell_part_seeds(void) {
    fuzz_stage *stage = create_busy_stage();
    cw_buffer piece = {0};
    write_space(stage->cell, &piece);
    fuzz_seed_buffer(&piece);
    fuzz_seed_end();
    fuzz_stage_free(stage);
}

/* Each piece is an entity. Players and bases' parts would need their other halves. */
static bool run_packed_entity(const fuzz_input *input) {
    fuzz_stage *stage = create_stage();
    cw_packed_entity *packs = cw_alloc(input->count, sizeof *packs);
    cw_unpacking terms = {.space = CW_DEFAULT_SPACE};
    uint32_t count = 0;
    for (uint32_t i = 0; i < input->count; i++) {
        cw_reader reader = cw_reader_of(input->items[i]);
        cw_packed_entity *packed = &packs[count];
        cw_error error;
        if (cw_packed_entity_read(fuzz_schema(), NULL, &reader, packed, &error) &&
            !packed->is_player && !packed->has_base &&
            cw_entity_unpack(stage->cell, packed, &terms, &error)) {
            count++;
        } else {
            cw_packed_entity_free(packed);
        }
    }
    cw_entities_join(stage->cell, packs, count, &terms);
    for (uint32_t i = 0; i < count; i++) {
        cw_packed_entity_free(&packs[i]);
    }
    run_on(stage);
    free(packs);
    fuzz_stage_free(stage);
    return count == input->count;
}

static void make_packed_seeds(void) {
    fuzz_stage *stage = create_busy_stage();
    for (uint32_t id = FUZZ_CART; id <= FUZZ_BIRD; id++) {
        cw_buffer piece = {0};
        cw_entity_pack(stage->cell, cw_cell_find(stage->cell, id), &piece);
        fuzz_seed_buffer(&piece);
    }
    fuzz_seed_end();
    fuzz_stage_free(stage);
}

const fuzz_mode fuzz_whole_save = {"whole save", run_whole_save, make_whole_seeds};
const fuzz_mode fuzz_cell_part = {"cell's part", run_cell_part, make_cell_part_seeds};
const fuzz_mode fuzz_packed_entity = {"packed entity", run_packed_entity, make_packed_seeds};
