/* Calling the host's Python half, common/python/_cellwright_host. */
#pragma once

#include "common/script/host.h"

/* Calls `_cellwright_host.MODULE.FUNCTION` with Py_BuildValue's arguments, which must make a tuple.
 */
PyObject *cw_call_helper(const char *module, const char *function, const char *format, ...);
/* Appends `item`, and takes it over. Releases the list, and makes it NULL, on failure. */
void cw_list_take(PyObject **list, PyObject *item);
/* Adds a helper's list of (is_error, file, line, message). Returns how many were errors. */
uint32_t cw_add_problems(cw_problems *problems, PyObject *list);
/* Takes the exception that is set, and adds it as an error. Returns false. */
bool cw_add_exception(cw_problems *problems, const char *file);
/* A C copy of a str, in which what UTF-8 cannot hold is escaped. The caller frees it. */
char *cw_copy_text(PyObject *text);
