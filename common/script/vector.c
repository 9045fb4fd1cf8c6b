#include "common/script/vector.h"

#include "common/script/vector_object.h"

static void vector_dealloc(cw_vector_object *self);

/* Vector2, Vector3 or Vector4, if the type is or derives from one. */
static PyTypeObject *vector_base(PyTypeObject *type) {
    while (type && type->tp_dealloc != (destructor)vector_dealloc) {
        type = type->tp_base;
    }
    return type;
}

cw_vector_object *cw_as_vector(PyObject *object) {
    return vector_base(Py_TYPE(object)) ? (cw_vector_object *)object : NULL;
}

unsigned cw_vector_components(const cw_interpreter *interpreter, PyObject *object, double out[4]) {
    for (unsigned size = 2; size <= 4; size++) {
        if (Py_IS_TYPE(object, interpreter->core->vector_types[size - 2])) {
            memcpy(out, ((cw_vector_object *)object)->components, size * sizeof *out);
            return size;
        }
    }
    return 0;
}

/* The collector does not track it until it has an owner. */
static PyObject *make_vector(PyTypeObject *type, const double *components, unsigned size) {
    cw_vector_object *self = PyObject_GC_New(cw_vector_object, type);
    if (self) {
        for (unsigned i = 0; i < 4; i++) {
            self->components[i] = i < size ? components[i] : 0;
        }
        self->size = size;
        self->owner = self->name = NULL;
        self->link = (cw_link){0};
    }
    return (PyObject *)self;
}

PyObject *cw_vector_like(const cw_vector_object *model, const double *components) {
    return make_vector(vector_base(model->ob_base.ob_type), components, model->size);
}

PyObject *cw_vector_new(const cw_interpreter *interpreter, const double *components,
                        unsigned size) {
    return make_vector(interpreter->core->vector_types[size - 2], components, size);
}

PyObject *cw_vector3_new(const cw_interpreter *interpreter, cw_vec3 value) {
    return cw_vector_new(interpreter, (double[]){value.x, value.y, value.z}, 3);
}

void cw_vector_bind(PyObject *vector, PyObject *owner, PyObject *name) {
    cw_vector_object *self = (cw_vector_object *)vector;
    Py_XSETREF(self->owner, Py_NewRef(owner));
    Py_XSETREF(self->name, Py_XNewRef(name));
    if (!PyObject_GC_IsTracked(vector)) {
        PyObject_GC_Track(vector);
    }
}

PyObject *cw_vector3_bound(const cw_interpreter *interpreter, cw_vec3 value, PyObject *owner,
                           PyObject *name) {
    PyObject *vector = cw_vector3_new(interpreter, value);
    if (vector) {
        cw_vector_bind(vector, owner, name);
    }
    return vector;
}

static int read_number(PyObject *object, double *out) {
    if (PyFloat_CheckExact(object)) {
        *out = PyFloat_AS_DOUBLE(object);
        return 1;
    }
    const PyNumberMethods *methods = Py_TYPE(object)->tp_as_number;
    if (!methods || !(methods->nb_float || methods->nb_index)) {
        return 0;
    }
    /* The general way would make a float of an integer first. */
    *out = PyLong_CheckExact(object) ? PyLong_AsDouble(object) : PyFloat_AsDouble(object);
    return *out == -1 && PyErr_Occurred() ? -1 : 1;
}

int cw_read_components(PyObject *object, unsigned size, double *out) {
    if (PyTuple_CheckExact(object)) {
        int status = PyTuple_GET_SIZE(object) == (Py_ssize_t)size;
        for (unsigned i = 0; status == 1 && i < size; i++) {
            status = read_number(PyTuple_GET_ITEM(object, i), &out[i]);
        }
        return status;
    }
    const cw_vector_object *vector = PyTuple_Check(object) ? NULL : cw_as_vector(object);
    if (vector) {
        memcpy(out, vector->components, size * sizeof *out);
        return vector->size == size;
    }
    if (!PySequence_Check(object) || !Py_TYPE(object)->tp_as_sequence->sq_length ||
        PyBytes_Check(object)) {
        return 0;
    }
    Py_ssize_t length = PySequence_Size(object);
    int status = length < 0 ? -1 : length == size;
    for (unsigned i = 0; status == 1 && i < size; i++) {
        PyObject *item = PySequence_GetItem(object, i);
        status = item ? read_number(item, &out[i]) : -1;
        Py_XDECREF(item);
    }
    return status;
}

bool cw_require_components(PyObject *object, unsigned size, const char *what, double *out) {
    int status = cw_read_components(object, size, out);
    if (status == 0) {
        PyErr_Format(PyExc_TypeError,
                     "%s must be a Vector%u or a sequence of %u numbers, not %.80R", what, size,
                     size, object);
    }
    return status == 1;
}

bool cw_vec3_from_python(const cw_interpreter *interpreter, PyObject *object, const char *what,
                         cw_vec3 *out) {
    double parts[3];
    if (!cw_require_components(object, 3, what, parts)) {
        if (PyErr_ExceptionMatches(PyExc_OverflowError)) {
            PyErr_Format(interpreter->core->range_error, "%s has a number that is too large", what);
        }
        return false;
    }
    *out = (cw_vec3){parts[0], parts[1], parts[2]};
    return true;
}

bool cw_vec3_from_python_within(const cw_interpreter *interpreter, PyObject *object,
                                const char *what, double limit, cw_vec3 *out) {
    cw_vec3 value;
    if (!cw_vec3_from_python(interpreter, object, what, &value)) {
        return false;
    }
    if (!cw_vec3_is_within(value, limit)) {
        char rule[160];
        snprintf(rule, sizeof rule, "must be finite and within %g of 0, not (%g, %g, %g)", limit,
                 value.x, value.y, value.z);
        PyErr_Format(interpreter->core->range_error, "%s %s", what, rule);
        return false;
    }
    *out = value;
    return true;
}

static bool read_attribute(const cw_vector_object *self, double *components) {
    PyObject *current = PyObject_GetAttr(self->owner, self->name);
    bool ok = current && cw_require_components(current, self->size, "the attribute", components);
    Py_XDECREF(current);
    return ok;
}

static bool tell_owner(cw_vector_object *self, double *components) {
    PyObject *value = cw_vector_like(self, components);
    if (!value) {
        return false;
    }
    bool ok;
    if (self->name) {
        ok = PyObject_SetAttr(self->owner, self->name, value) == 0;
        /* The owner may have rounded it. The assignment may also have ended the owner's life. */
        if (ok && !read_attribute(self, components)) {
            ok = PyErr_ExceptionMatches(PyExc_Exception);
            if (ok) {
                PyErr_Clear();
            }
        }
    } else {
        PyObject *result = PyObject_CallOneArg(self->owner, value);
        ok = result != NULL;
        Py_XDECREF(result);
    }
    Py_DECREF(value);
    return ok;
}

bool cw_vector_store(cw_vector_object *self, double *components) {
    if (cw_is_linked(&self->link) && !cw_mirror_store_vector(self, components)) {
        return false;
    }
    if (self->owner && !tell_owner(self, components)) {
        return false;
    }
    memcpy(self->components, components, self->size * sizeof *components);
    return true;
}

static Py_ssize_t vector_size(cw_vector_object *self) {
    return self->size;
}

static bool check_index(const cw_vector_object *self, Py_ssize_t index) {
    if (index < 0 || index >= self->size) {
        PyErr_SetString(PyExc_IndexError, "vector index out of range");
        return false;
    }
    return true;
}

static PyObject *get_item(cw_vector_object *self, Py_ssize_t index) {
    return check_index(self, index) ? PyFloat_FromDouble(self->components[index]) : NULL;
}

static int set_item(cw_vector_object *self, Py_ssize_t index, PyObject *value) {
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "a vector's components cannot be deleted");
        return -1;
    }
    double number = PyFloat_AsDouble(value), components[4];
    if ((number == -1 && PyErr_Occurred()) || !check_index(self, index)) {
        return -1;
    }
    memcpy(components, self->components, sizeof components);
    /* The owner may have moved since this copy was made; the other components must not go back. */
    if (self->name && !read_attribute(self, components)) {
        return -1;
    }
    components[index] = number;
    return cw_vector_store(self, components) ? 0 : -1;
}

PyObject *cw_vector_tuple(const cw_vector_object *self) {
    const double *parts = self->components;
    static const char *const formats[] = {"(dd)", "(ddd)", "(dddd)"};
    return Py_BuildValue(formats[self->size - 2], parts[0], parts[1], parts[2], parts[3]);
}

static PyObject *subscript(cw_vector_object *self, PyObject *key) {
    if (PyIndex_Check(key)) {
        Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (index == -1 && PyErr_Occurred()) {
            return NULL;
        }
        return get_item(self, index < 0 ? index + self->size : index);
    }
    PyObject *tuple = cw_vector_tuple(self);
    PyObject *slice = tuple ? PyObject_GetItem(tuple, key) : NULL;
    Py_XDECREF(tuple);
    return slice;
}

static PyObject *iterate(cw_vector_object *self) {
    PyObject *tuple = cw_vector_tuple(self);
    PyObject *iterator = tuple ? PyObject_GetIter(tuple) : NULL;
    Py_XDECREF(tuple);
    return iterator;
}

static PyObject *get_component(cw_vector_object *self, void *index) {
    return PyFloat_FromDouble(self->components[*(const int *)index]);
}

static int set_component(cw_vector_object *self, PyObject *value, void *index) {
    return set_item(self, *(const int *)index, value);
}

static PyObject *compare(cw_vector_object *self, PyObject *other, int operation) {
    if ((operation != Py_EQ && operation != Py_NE) ||
        !(PyTuple_Check(other) || PyList_Check(other) || cw_as_vector(other))) {
        Py_RETURN_NOTIMPLEMENTED;
    }
    /* As tuples, so that an item with its own idea of equality, such as a tolerance, is asked. */
    PyObject *mine = cw_vector_tuple(self);
    PyObject *theirs = mine ? PySequence_Tuple(other) : NULL;
    PyObject *result = theirs ? PyObject_RichCompare(mine, theirs, operation) : NULL;
    Py_XDECREF(theirs);
    Py_XDECREF(mine);
    return result;
}

static PyObject *represent(cw_vector_object *self) {
    PyObject *tuple = cw_vector_tuple(self);
    PyObject *text =
        tuple ? PyUnicode_FromFormat("%s%R", _PyType_Name(Py_TYPE(self)), tuple) : NULL;
    Py_XDECREF(tuple);
    return text;
}

static PyObject *vector_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)arguments, (void)keywords;
    PyTypeObject *base = vector_base(type);
    const cw_core_state *state = PyType_GetModuleState(base);
    cw_vector_object *self = (cw_vector_object *)type->tp_alloc(type, 0);
    if (self) {
        self->size = base == state->vector_types[0] ? 2 : base == state->vector_types[1] ? 3 : 4;
    }
    return (PyObject *)self;
}

static int vector_init(cw_vector_object *self, PyObject *arguments, PyObject *keywords) {
    double parts[4] = {0};
    Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    bool ok = true;
    if (keywords && PyDict_GET_SIZE(keywords)) {
        static char *names[][5] = {{"x", "y"}, {"x", "y", "z"}, {"x", "y", "z", "w"}};
        static const char *const formats[] = {"|dd", "|ddd", "|dddd"};
        ok = PyArg_ParseTupleAndKeywords(arguments, keywords, formats[self->size - 2],
                                         names[self->size - 2], &parts[0], &parts[1], &parts[2],
                                         &parts[3]);
    } else if (count) {
        PyObject *source = count == 1 ? PyTuple_GET_ITEM(arguments, 0) : arguments;
        ok = cw_require_components(source, self->size, "the arguments", parts);
    }
    return ok && cw_vector_store(self, parts) ? 0 : -1;
}

static int vector_traverse(cw_vector_object *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(self->owner);
    return 0;
}

static int vector_clear(cw_vector_object *self) {
    Py_CLEAR(self->name);
    Py_CLEAR(self->owner);
    return 0;
}

static void vector_dealloc(cw_vector_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    cw_link_drop(&self->link);
    vector_clear(self);
    type->tp_free(self);
    Py_DECREF(type);
}

static const int indices[] = {0, 1, 2, 3};

#define COMPONENT(name, index)                                                                     \
    { name, (getter)get_component, (setter)set_component, NULL, (void *)&indices[index] }
#define DERIVED(name, function)                                                                    \
    { name, (getter)(function), NULL, NULL, NULL }
#define SHARED_ATTRIBUTES                                                                          \
    COMPONENT("x", 0), COMPONENT("y", 1), DERIVED("length", cw_vector_length),                     \
        DERIVED("lengthSquared", cw_vector_length_squared)

static PyGetSetDef attributes[3][8] = {
    {SHARED_ATTRIBUTES},
    {SHARED_ATTRIBUTES, COMPONENT("z", 2), DERIVED("yaw", cw_vector_yaw),
     DERIVED("pitch", cw_vector_pitch)},
    {SHARED_ATTRIBUTES, COMPONENT("z", 2), COMPONENT("w", 3)},
};

bool cw_add_vector_types(PyObject *module, cw_core_state *state) {
    static const char *const names[] = {"cellwright.Vector2", "cellwright.Vector3",
                                        "cellwright.Vector4"};
    for (unsigned i = 0; i < 3; i++) {
        /* No in-place operators: `start = self.position; start += step` must move nothing. */
        PyType_Slot slots[] = {
            {Py_tp_doc, "A vector, made from its components or from a sequence of them."},
            {Py_tp_new, vector_new},
            {Py_tp_init, vector_init},
            {Py_tp_dealloc, vector_dealloc},
            {Py_tp_traverse, vector_traverse},
            {Py_tp_clear, vector_clear},
            {Py_tp_repr, represent},
            {Py_tp_richcompare, compare},
            {Py_tp_hash, PyObject_HashNotImplemented},
            {Py_tp_iter, iterate},
            {Py_tp_getset, attributes[i]},
            {Py_tp_methods, cw_vector_methods(i + 2)},
            {Py_sq_length, vector_size},
            {Py_sq_item, get_item},
            {Py_sq_ass_item, set_item},
            {Py_mp_subscript, subscript},
            {Py_nb_add, cw_vector_add},
            {Py_nb_subtract, cw_vector_subtract},
            {Py_nb_multiply, cw_vector_multiply},
            {Py_nb_true_divide, cw_vector_divide},
            {Py_nb_negative, cw_vector_negative},
            {Py_nb_positive, cw_vector_positive},
            {0},
        };
        PyType_Spec spec = {
            .name = names[i],
            .basicsize = sizeof(cw_vector_object),
            .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE |
                     Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_SEQUENCE,
            .slots = slots,
        };
        state->vector_types[i] = cw_add_type(module, &spec, NULL);
        if (!state->vector_types[i]) {
            return false;
        }
    }
    return true;
}
