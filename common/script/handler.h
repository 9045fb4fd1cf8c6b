/* A script's callback, looked up once. A zeroed handler is one that the script does not have. */
#pragma once

#include "common/script/host.h"

enum {
    CW_MAX_HANDLER_ARGUMENTS = CW_MAX_ARGUMENTS + 1 /* a method's, and its caller's id */
};

typedef struct cw_handler {
    PyObject *function;
    /* Its positional parameters, without `self`. CW_MAX_HANDLER_ARGUMENTS if it takes any number.
     */
    uint32_t parameter_count;
    bool takes_self; /* a plain function in a class */
    bool must_bind;  /* any other descriptor in a class, such as a classmethod */
} cw_handler;

/* Looks in a class or a module, which may be NULL. Sets no exception. None counts as absent.
 * A class's "@name" comes before `name`: see cellwright/callbacks.py. */
cw_handler cw_handler_find(cw_interpreter *interpreter, PyObject *owner, const char *name);
void cw_handler_free(cw_handler *handler);

static inline bool cw_handler_exists(const cw_handler *handler) {
    return handler->function != NULL;
}

/* Calls a handler that exists, under the watchdog, with the first `parameter_count` arguments at
 * most; the rest are never read, so they need not be made. `self` is NULL for a module's function.
 * Returns the result, which for an `async def` is its Task, or NULL with an exception set. Borrows
 * the arguments. A NULL among those that it needs means that making it failed with an exception,
 * and fails the call. */
PyObject *cw_handler_call(cw_interpreter *interpreter, const cw_handler *handler, PyObject *self,
                          PyObject *const *arguments, size_t count);
