/* `_cellwright_core`: the types that every role shares. Reach them as `interpreter->core`. */
#pragma once

#include "common/script/host.h"

typedef struct cw_core_state {
    PyObject *destroyed_error; /* DestroyedError, a RuntimeError */
    PyObject *spawn_error;     /* SpawnError, a RuntimeError */
    PyObject *range_error;     /* RangeError, both a ValueError and an OverflowError */
    PyObject *script_timeout;  /* ScriptTimeout, a BaseException */

    /* The rest is for this folder alone. */
    PyTypeObject *vector_types[3]; /* Vector2, Vector3 and Vector4 */
    PyTypeObject *list_type, *dict_type, *record_type;
    PyObject *converters;     /* "module.object" to the object, once imported */
    PyObject *repeats;        /* how often each exception has been reported */
    PyObject *tasks_by_owner; /* by the address of an entity that has some waiting */
    double task_alarm;        /* when a task is next due */
    bool wants_reload;
} cw_core_state;

PyObject *cw_core_module_init(void);
