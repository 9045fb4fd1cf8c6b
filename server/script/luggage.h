/* Script values as bytes, between the cells of one cluster. Plain data, entities and their methods
 * are written here. The rest goes through cellwright/borders/luggage.py, which is far slower. */
#pragma once

#include "server/script/troupe.h"

typedef enum cw_journey {
    CW_JOURNEY_GHOST,  /* what cannot be packed is left out */
    CW_JOURNEY_REAL,   /* the same, with a warning */
    CW_JOURNEY_LETTER, /* it raises TypeError */
} cw_journey;

/* Fill in the first four fields, put the items, and close it. */
typedef struct cw_luggage {
    cw_runtime *runtime;
    PyObject *owner; /* the entity whose state it is, or NULL */
    cw_journey journey;
    cw_buffer *out;

    cw_u32_array *mentioned; /* gets the ids of entities, if it is set */
    bool has_mutable;        /* something in it could change with no assignment to the owner */
    unsigned tuples_shared;  /* of those that are being written */
    PyObject *shared;        /* a list of what may be met again, or NULL */
    PyObject *rest;          /* a dict of the items that are for Python, or NULL */
} cw_luggage;

static inline bool cw_is_scalar(PyObject *value) {
    return PyFloat_CheckExact(value) || PyBool_Check(value) || value == Py_None ||
           (PyLong_CheckExact(value) && labs(Py_SIZE(value)) <= 2) ||
           (PyUnicode_CheckExact(value) && PyUnicode_IS_ASCII(value));
}

/* Runs no script. An entity's keys are its attributes' names, None for its thinker, and the ids of
 * its delayed calls. */
void cw_luggage_put(cw_luggage *luggage, PyObject *key, PyObject *value);
/* If this raises, what it wrote can still be opened, without the items that were for Python. */
bool cw_luggage_close(cw_luggage *luggage);

/* Adds the items to the dict `items`, or raises. Those of an owner's components and slots go
 * straight to them, unless `owner` is None. An item that was left out is taken from the dict
 * `by_reference`, if that has it; it may be None. */
bool cw_luggage_open(cw_runtime *runtime, cw_reader *reader, PyObject *owner,
                     PyObject *by_reference, PyObject *items);
