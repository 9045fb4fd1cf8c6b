/* What the bindings need in order to work on entities that are real on other cells. */
#pragma once

#include "server/script/troupe.h"

/* ---- forwarding.c ---- */

int cw_borders_add_functions(PyObject *module);
extern const cw_members cw_border_members;
/* Has Entity guard its attributes, or stop. Only a cluster pays for that. False if it raised. */
bool cw_guard_attributes(const cw_module_state *module, bool is_guarded);

bool cw_needs_letter(PyObject *object);
/* Whether what is done to it must go by letter: it is real on another cell, or earlier letters from
 * this one are still chasing it. */
static inline bool cw_is_elsewhere(PyObject *object) {
    return ((cw_entity_object *)object)->troupe && cw_needs_letter(object);
}
/* Calls `entity.PATH(*arguments, **keywords)` where it is real. Both may be NULL. */
PyObject *cw_forward(PyObject *object, const char *path, PyObject *arguments, PyObject *keywords);
PyObject *cw_forward_with(PyObject *object, const char *path, PyObject *argument);
/* Its script state may be about to change, if it is real. */
void cw_touch(PyObject *object);

/* An entity as `self`'s cell has it, or raises. It differs from cw_resolve_argument only while the
 * test acts. */
bool cw_resolve_beside(cw_runtime *runtime, PyObject *object, const char *what, cw_self *out);

/* ---- letters.c ---- */

/* `_post(entity, message)` and `_reply(cell, message)`. */
PyObject *cw_py_post(PyObject *module, PyObject *arguments);
PyObject *cw_py_reply(PyObject *module, PyObject *arguments);
/* A client's call on a ghost, and `_runExposed`, which takes it. */
void cw_forward_exposed(cw_runtime *runtime, cw_entity *entity, const cw_method *method,
                        uint32_t caller, const cw_value *values);
PyObject *cw_py_run_exposed(PyObject *module, PyObject *arguments);
void cw_letters_take(void *context, cw_entity *real, uint32_t origin, cw_bytes body);
void cw_letters_listen(cw_runtime *runtime);

/* ---- retinue.c ---- */

/* Makes its space's scene agree with its object's `is_world`. */
void cw_note_world_entity(cw_runtime *runtime, const cw_entity *entity);
/* Once a tick: tells those who have arrived, and looks for changes that no assignment made. */
void cw_retinue_tick(cw_runtime *runtime);

/* ---- property.c ---- */

void cw_drop_ghost_mirrors(cw_runtime *runtime);

/* ---- objects.c ---- */

typedef void cw_query(cw_cell *cell, const void *question, cw_u32_array *slots);
/* cw_list_entities for what a query finds. While the test acts, it asks every cell. */
PyObject *cw_list_found(const cw_runtime *runtime, cw_query *query, const void *question,
                        const cw_entity *except, const char *kind);
/* The same for cw_cell_query. */
PyObject *cw_list_nearby(const cw_runtime *runtime, uint32_t space, cw_vec3 centre, double radius,
                         const cw_entity *except, const char *kind);
