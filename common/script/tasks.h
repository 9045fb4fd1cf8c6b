/* The native footing of `cellwright.tasks`, which runs `async def` handlers. A role that has no
 * task pays one comparison for each of these calls. */
#pragma once

#include "common/script/core.h"

/* Takes what a handler returned. A coroutine is started, with `owner` (or NULL) as its entity, and
 * becomes a Task; anything else, NULL too, is returned as it is. */
PyObject *cw_tasks_adopt(PyObject *result, PyObject *owner);
/* Once a tick, at the role's own `time()`: resumes the tasks that are due or have their answer. */
void cw_tasks_run(cw_interpreter *interpreter, double time);
/* For the object of an entity that has been destroyed. */
void cw_tasks_end_of(cw_interpreter *interpreter, PyObject *owner);
/* For a world that is about to be freed. */
void cw_tasks_end_all(cw_interpreter *interpreter);

/* Adds what the Python half needs to `_cellwright_core`. */
bool cw_add_task_functions(PyObject *module, cw_core_state *state);
bool cw_tasks_exist_of(cw_interpreter *interpreter, PyObject *owner);
