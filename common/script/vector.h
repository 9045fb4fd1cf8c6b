/* Vector2, Vector3 and Vector4. Functions that return an object give a new reference, or NULL with
 * an exception set. */
#pragma once

#include "common/script/host.h"

#include "common/core/vector.h"

PyObject *cw_vector3_new(const cw_interpreter *interpreter, cw_vec3 value);
/* A copy of `owner.name` that writes through: `v.x = 5` reads that attribute again, changes x and
 * assigns the result. Arithmetic, `+=` included, gives an unbound vector. */
PyObject *cw_vector3_bound(const cw_interpreter *interpreter, cw_vec3 value, PyObject *owner,
                           PyObject *name);

/* `size` is 2, 3 or 4. */
PyObject *cw_vector_new(const cw_interpreter *interpreter, const double *components, unsigned size);
/* The size of a vector that is of no subclass, whose components it copies; otherwise 0. */
unsigned cw_vector_components(const cw_interpreter *interpreter, PyObject *object, double out[4]);
/* With a NULL `name`, `owner` is called with each new value instead, and may refuse by raising. */
void cw_vector_bind(PyObject *vector, PyObject *owner, PyObject *name);

/* Reads a vector or any sequence of three numbers, which need not be finite. Otherwise raises
 * TypeError, with `what` (such as "position") as the message's subject. */
bool cw_vec3_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                         cw_vec3 *out);
/* Also raises RangeError unless each component is within `limit` of 0, which NaN is not. */
bool cw_vec3_from_python_within(const cw_interpreter *interpreter, PyObject *object,
                                const char *what, double limit, cw_vec3 *out);
