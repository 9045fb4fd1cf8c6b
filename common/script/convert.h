/* Between cw_value and Python objects. */
#pragma once

#include "common/script/host.h"

#include "common/schema/value.h"

/* A role fills one in. It must outlive the attached mirrors that use it. */
typedef struct cw_converter {
    cw_interpreter *interpreter;
    /* Ignore `implementedBy`: a FIXED_DICT is then a dict, and a USER_TYPE is bytes. */
    bool skips_converters;

    /* For MAILBOX values, and entities inside PYTHON values. Without hooks they are plain ids.
     * The first returns a new reference, or NULL with an exception set. The second returns 1 with
     * the id, 0 if the object is no entity, or -1 with an exception set. */
    PyObject *(*entity_to_python)(void *context, int32_t id);
    int (*entity_from_python)(void *context, PyObject *object, int32_t *id);
    /* Optional, and tried first: for values whose `count` says which part of an entity they name.
     * The second returns false, with no exception, if the object is no such thing. */
    PyObject *(*mailbox_to_python)(void *context, const cw_value *value);
    bool (*mailbox_from_python)(void *context, PyObject *object, cw_value *value);
    void *context;
} cw_converter;

/* A new object that shares nothing with the value, or NULL with an exception set. It may run
 * scripts (`implementedBy`), and copes if they change the value meanwhile. */
PyObject *cw_value_to_python(const cw_converter *converter, const cw_type *type,
                             const cw_value *value);

/* The result passes cw_value_check and fits CW_MAX_VALUE_SIZE; the caller frees it. Otherwise
 * raises TypeError or RangeError and leaves None in `out`. `what` starts the message: "bag" gives
 * "bag[3].count must be ...". It may run scripts, so look at the entity again afterwards. */
bool cw_value_from_python(const cw_converter *converter, const cw_type *type, PyObject *object,
                          const char *what, cw_value *out);
