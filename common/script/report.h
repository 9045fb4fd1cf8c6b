/* Reporting a script's exception. Never use PyErr_Print: it exits the process on SystemExit. */
#pragma once

#include "common/script/host.h"

/* Takes the exception that is set, passes it to `on_exception`, and logs it with its traceback
 * under a heading such as "Door 7: onThink". An exception of the same class from the same line is
 * logged the first 3 times, then the 10th, the 100th and so on, and the log says so. */
void cw_report_exception(cw_interpreter *interpreter, const char *where_format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes the exception that is set, and makes "Class: message" the error. Returns false. */
bool cw_fail_with_exception(cw_error *error);

/* The exception that is set, with its traceback attached, or NULL. Clears it. */
PyObject *cw_take_exception(void);
/* The traceback as Python prints it. The caller frees it. */
char *cw_exception_text(cw_interpreter *interpreter, PyObject *exception);
