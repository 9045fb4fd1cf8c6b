/* The runtimes of one clustered world in one interpreter: a single one in production, and one for
 * each cell on the simulator. They share modules, classes, and one object for each entity. */
#pragma once

#include "server/script/internal.h"

#include "common/script/helper.h"

struct cw_troupe {
    cw_module_state *module; /* its `runtime` is the member whose Python state is in place */
    CW_ARRAY(cw_runtime *) members;
    cw_runtime *acting;     /* NULL while the test is */
    bool is_shared;         /* it has had two members */
    bool has_test_changed;  /* an entity, since the simulator last asked */
    bool is_catching_up;    /* the cells are telling each other of that, before the next tick */
    cw_converter converter; /* that of the member in place, for what outlives a member */
    PyObject *kept;         /* per_cell.py's list */

    struct {
        PyObject *host; /* cellwright.borders.host, and some of its names */
        PyObject *call_id_type, *groups_key, *components_key;
    } python;

    /* objects.c */
    CW_ARRAY(cw_entity_object *) objects; /* borrowed */
    cw_id_map place_of_object;
    CW_ARRAY(uint64_t *) ended; /* pages with a bit for each id */
    cw_id_map place_of_page;
};

/* ---- troupe.c ---- */

/* Before its scripts are loaded. Puts its Python state in place. False with an exception set. */
bool cw_troupe_admit(cw_runtime *runtime);
/* When its cell has gone. Returns whether it was the last, which frees what they shared. */
bool cw_troupe_dismiss(cw_runtime *runtime);
/* Gives the other members this one's scripts and classes. */
void cw_troupe_share_code(const cw_runtime *runtime);

static inline bool cw_is_test_acting(const cw_troupe *troupe) {
    return troupe && troupe->is_shared && !troupe->acting;
}

static inline void cw_note_change(cw_troupe *troupe) {
    if (cw_is_test_acting(troupe)) {
        troupe->has_test_changed = true;
    }
}

/* Puts a cell's Python state in place, without changing who acts. Pass the result to
 * cw_troupe_return. Both keep any exception that is set. */
cw_runtime *cw_troupe_switch(cw_runtime *runtime);

static inline cw_runtime *cw_troupe_visit(cw_runtime *runtime) {
    const cw_runtime *in_place = runtime->troupe ? runtime->module->runtime : NULL;
    return in_place && in_place != runtime ? cw_troupe_switch(runtime) : NULL;
}

static inline void cw_troupe_return(cw_runtime *visited_from) {
    if (visited_from) {
        cw_troupe_switch(visited_from);
    }
}

/* An entity's own code runs between these two, with its cell's state in place. */
typedef struct cw_turn {
    cw_runtime *visited_from;
    PyObject *was_running;
} cw_turn;
cw_turn cw_turn_begin(cw_runtime *runtime, PyObject *object);
void cw_turn_end(cw_runtime *runtime, cw_turn turn);

/* Calls a function of cellwright.borders.host, as cw_call_helper would. */
PyObject *cw_call_borders(const cw_runtime *runtime, const char *function, const char *format, ...);

/* `runtime`, unless the test is acting: then the cell that owns the place. */
cw_runtime *cw_runtime_at(const cw_runtime *runtime, uint32_t space, cw_vec3 position);

/* ---- objects.c ---- */

/* The real or ghost that an object stands for to whoever is acting, and its runtime. */
cw_entity *cw_troupe_locate(const cw_entity_object *object, cw_runtime **runtime);
/* Borrowed, or NULL. It may be out of reach, or destroyed. */
cw_entity_object *cw_troupe_object(const cw_troupe *troupe, uint32_t id);
/* A new reference to the one object of that entity, which is made if there is none. */
cw_entity_object *cw_troupe_need_object(cw_runtime *runtime, uint32_t id,
                                        const cw_entity_type *type);
/* A new entity's. Any earlier object with its id is destroyed for good. */
void cw_troupe_enrol(cw_troupe *troupe, cw_entity_object *object);
void cw_troupe_forget(cw_entity_object *object);
bool cw_troupe_has_ended(const cw_troupe *troupe, uint32_t id);
void cw_troupe_set_ended(cw_troupe *troupe, uint32_t id, bool has_ended);
void cw_troupe_free_objects(cw_troupe *troupe);

/* For going through all entities, as cw_cell_next does: the acting cell's reals and ghosts, or
 * while the test acts, each entity of the world once. */
const cw_entity *cw_runtime_next(const cw_runtime *runtime, uint32_t *cursor);
/* The same view, by id. */
const cw_entity *cw_runtime_find(const cw_runtime *runtime, uint32_t id);
