/* What vector.c (the object) and vector_math.c (its arithmetic and methods) share. */
#pragma once

#include "common/script/objects.h"

/* A new unbound vector of the model's size, and never of a subclass. */
PyObject *cw_vector_like(const cw_vector_object *model, const double *components);
/* Reads `size` components, or raises TypeError about `what`. */
bool cw_require_components(PyObject *object, unsigned size, const char *what, double *out);
/* Changes every component, through whatever the vector is bound to. */
bool cw_vector_store(cw_vector_object *self, double *components);
PyObject *cw_vector_tuple(const cw_vector_object *self);

PyObject *cw_vector_add(PyObject *a, PyObject *b);
PyObject *cw_vector_subtract(PyObject *a, PyObject *b);
PyObject *cw_vector_multiply(PyObject *a, PyObject *b);
PyObject *cw_vector_divide(PyObject *a, PyObject *b);
PyObject *cw_vector_negative(cw_vector_object *self);
PyObject *cw_vector_positive(cw_vector_object *self);
PyObject *cw_vector_length(cw_vector_object *self, void *unused);
PyObject *cw_vector_length_squared(cw_vector_object *self, void *unused);
PyObject *cw_vector_yaw(cw_vector_object *self, void *unused);
PyObject *cw_vector_pitch(cw_vector_object *self, void *unused);

/* The methods of a vector of this size. */
PyMethodDef *cw_vector_methods(unsigned size);
