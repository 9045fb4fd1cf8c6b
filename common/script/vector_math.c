/* The arithmetic and the methods of vectors. A vector's unused components are 0. */
#include "common/script/vector_object.h"

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/* Like cw_read_components; where `may_be_scalar`, one number stands for every component. */
static int read_operand(PyObject *object, unsigned size, bool may_be_scalar, double *out) {
    if (!may_be_scalar || PySequence_Check(object) || !PyNumber_Check(object)) {
        return cw_read_components(object, size, out);
    }
    double number = PyFloat_AsDouble(object);
    for (unsigned i = 0; i < size; i++) {
        out[i] = number;
    }
    return number == -1 && PyErr_Occurred() ? -1 : 1;
}

static PyObject *combine(PyObject *a, char operation, PyObject *b) {
    const cw_vector_object *model = cw_as_vector(a);
    if (!model) {
        model = cw_as_vector(b);
    }
    double left[4], right[4];
    int status = read_operand(a, model->size, operation == '*', left);
    if (status == 1) {
        status = read_operand(b, model->size, operation == '*' || operation == '/', right);
    }
    if (status != 1) {
        return status < 0 ? NULL : Py_NewRef(Py_NotImplemented);
    }
    for (unsigned i = 0; i < model->size; i++) {
        if (operation == '+') {
            left[i] += right[i];
        } else if (operation == '-') {
            left[i] -= right[i];
        } else if (operation == '*') {
            left[i] *= right[i];
        } else if (right[i] != 0) {
            left[i] /= right[i];
        } else {
            return PyErr_Format(PyExc_ZeroDivisionError, "vector division by zero");
        }
    }
    return cw_vector_like(model, left);
}

PyObject *cw_vector_add(PyObject *a, PyObject *b) {
    return combine(a, '+', b);
}

PyObject *cw_vector_subtract(PyObject *a, PyObject *b) {
    return combine(a, '-', b);
}

PyObject *cw_vector_multiply(PyObject *a, PyObject *b) {
    return combine(a, '*', b);
}

PyObject *cw_vector_divide(PyObject *a, PyObject *b) {
    return combine(a, '/', b);
}

static PyObject *scaled(const cw_vector_object *self, double factor) {
    const double *v = self->components;
    return cw_vector_like(self,
                          (double[]){v[0] * factor, v[1] * factor, v[2] * factor, v[3] * factor});
}

PyObject *cw_vector_negative(cw_vector_object *self) {
    return scaled(self, -1);
}

PyObject *cw_vector_positive(cw_vector_object *self) {
    return cw_vector_like(self, self->components);
}

PyObject *cw_vector_length(cw_vector_object *self, void *unused) {
    (void)unused;
    return PyFloat_FromDouble(sqrt(dot(self->components, self->components)));
}

PyObject *cw_vector_length_squared(cw_vector_object *self, void *unused) {
    (void)unused;
    return PyFloat_FromDouble(dot(self->components, self->components));
}

PyObject *cw_vector_yaw(cw_vector_object *self, void *unused) {
    (void)unused;
    return PyFloat_FromDouble(atan2(self->components[0], self->components[2]));
}

/* Positive pitch looks down, as in BigWorld and Unity. */
PyObject *cw_vector_pitch(cw_vector_object *self, void *unused) {
    (void)unused;
    const double *v = self->components;
    return PyFloat_FromDouble(0 - atan2(v[1], hypot(v[0], v[2])));
}

static bool read_other(const cw_vector_object *self, PyObject *other, double *out) {
    return cw_require_components(other, self->size, "the argument", out);
}

static PyObject *method_dot(cw_vector_object *self, PyObject *other) {
    double b[4] = {0};
    return read_other(self, other, b) ? PyFloat_FromDouble(dot(self->components, b)) : NULL;
}

static PyObject *method_cross(cw_vector_object *self, PyObject *other) {
    double b[4] = {0};
    if (!read_other(self, other, b)) {
        return NULL;
    }
    const double *a = self->components;
    return cw_vector_like(self, (double[]){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                           a[0] * b[1] - a[1] * b[0], 0});
}

static PyObject *distance(cw_vector_object *self, PyObject *other, bool is_flat, bool is_squared) {
    double offset[4] = {0};
    if (!read_other(self, other, offset)) {
        return NULL;
    }
    for (unsigned i = 0; i < 4; i++) {
        offset[i] = is_flat && i == 1 ? 0 : offset[i] - self->components[i];
    }
    double squared = dot(offset, offset);
    return PyFloat_FromDouble(is_squared ? squared : sqrt(squared));
}

static PyObject *method_distance(cw_vector_object *self, PyObject *other) {
    return distance(self, other, false, false);
}

static PyObject *method_distance_squared(cw_vector_object *self, PyObject *other) {
    return distance(self, other, false, true);
}

static PyObject *method_flat_distance(cw_vector_object *self, PyObject *other) {
    return distance(self, other, true, false);
}

static PyObject *method_flat_distance_squared(cw_vector_object *self, PyObject *other) {
    return distance(self, other, true, true);
}

static PyObject *method_normalise(cw_vector_object *self, PyObject *unused) {
    (void)unused;
    const double *v = self->components;
    double length = hypot(hypot(v[0], v[1]), hypot(v[2], v[3])), unit[4];
    for (unsigned i = 0; i < 4; i++) {
        unit[i] = length > 0 ? v[i] / length : v[i];
    }
    return cw_vector_store(self, unit) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method_scale(cw_vector_object *self, PyObject *factor) {
    double number = PyFloat_AsDouble(factor);
    return number == -1 && PyErr_Occurred() ? NULL : scaled(self, number);
}

static PyObject *method_set(cw_vector_object *self, PyObject *arguments) {
    double parts[4] = {0};
    PyObject *source =
        PyTuple_GET_SIZE(arguments) == 1 ? PyTuple_GET_ITEM(arguments, 0) : arguments;
    bool ok = read_other(self, source, parts) && cw_vector_store(self, parts);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method_tuple(cw_vector_object *self, PyObject *unused) {
    (void)unused;
    return cw_vector_tuple(self);
}

static PyObject *method_list(cw_vector_object *self, PyObject *unused) {
    (void)unused;
    return PySequence_List((PyObject *)self);
}

static PyObject *method_copy(cw_vector_object *self, PyObject *unused) {
    (void)unused;
    return cw_vector_positive(self);
}

static PyObject *method_reduce(cw_vector_object *self, PyObject *unused) {
    (void)unused;
    return Py_BuildValue("ON", Py_TYPE(self), cw_vector_tuple(self));
}

/* Vector3's own methods come first, so that the others can use the rest of the table. */
enum {
    VECTOR3_METHOD_COUNT = 3
};

static PyMethodDef methods[] = {
    {"cross", CW_PY_FUNCTION(method_cross), METH_O, "The cross product."},
    {"flatDistTo", CW_PY_FUNCTION(method_flat_distance), METH_O, "The distance, ignoring y."},
    {"flatDistSqrTo", CW_PY_FUNCTION(method_flat_distance_squared), METH_O, "flatDistTo, squared."},
    {"dot", CW_PY_FUNCTION(method_dot), METH_O, "The dot product."},
    {"distTo", CW_PY_FUNCTION(method_distance), METH_O, "The distance to a point."},
    {"distSqrTo", CW_PY_FUNCTION(method_distance_squared), METH_O, "distTo, squared."},
    {"normalise", CW_PY_FUNCTION(method_normalise), METH_NOARGS, "Makes a non-zero length 1."},
    {"scale", CW_PY_FUNCTION(method_scale), METH_O, "A copy, multiplied by a number."},
    {"set", CW_PY_FUNCTION(method_set), METH_VARARGS, "Changes every component."},
    {"tuple", CW_PY_FUNCTION(method_tuple), METH_NOARGS, "The components as a tuple."},
    {"list", CW_PY_FUNCTION(method_list), METH_NOARGS, "The components as a list."},
    {"copy", CW_PY_FUNCTION(method_copy), METH_NOARGS, "A copy that is tied to no entity."},
    {"__reduce__", CW_PY_FUNCTION(method_reduce), METH_NOARGS, NULL},
    {0},
};

PyMethodDef *cw_vector_methods(unsigned size) {
    return size == 3 ? methods : methods + VECTOR3_METHOD_COUNT;
}
