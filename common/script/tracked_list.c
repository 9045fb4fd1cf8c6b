/* A list that tells its mirror of every change. Without a mirror it is an ordinary list. */
#include "common/script/mirror_node.h"

/* Only `list.append(tracked, item)` and C extensions can write to the list unseen. */
static bool check_in_step(cw_list_object *self) {
    const cw_mirror_node *node = self->link.node;
    if (node->children.count != PyList_GET_SIZE(self)) {
        PyErr_Format(PyExc_RuntimeError,
                     "a list in %s was changed without using its own methods; assign a copy of the "
                     "whole value to store it",
                     node->mirror->owner.property_name);
        return false;
    }
    return true;
}

static bool replace_plainly(cw_list_object *self, Py_ssize_t start, Py_ssize_t end,
                            PyObject *const *items, Py_ssize_t count) {
    if (count == 1 && start == end) {
        return PyList_Insert((PyObject *)self, start, items[0]) == 0;
    }
    if (count == 1 && start + 1 == end) {
        return PyList_SetItem((PyObject *)self, start, Py_NewRef(items[0])) == 0;
    }
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(items[i]));
    }
    bool ok = tuple && PyList_SetSlice((PyObject *)self, start, end, tuple) == 0;
    Py_XDECREF(tuple);
    return ok;
}

/* Every change ends here. The range must be within the list, with no script run since it was. */
static bool replace(cw_list_object *self, Py_ssize_t start, Py_ssize_t end, PyObject *const *items,
                    Py_ssize_t count, bool is_slice) {
    if (!cw_is_linked(&self->link)) {
        return replace_plainly(self, start, end, items, count);
    }
    if (!cw_require_alive(&self->link, (PyObject *)self) || !check_in_step(self)) {
        return false;
    }
    if (start == end && count == 0) {
        return true;
    }
    if (count > CW_MAX_VALUE_SIZE) {
        const cw_mirror *mirror = self->link.node->mirror;
        cw_conversion conversion;
        cw_conversion_start(&conversion, mirror->converter, mirror->owner.property_name);
        return cw_conversion_charge(&conversion, SIZE_MAX);
    }
    cw_splice splice = {.start = (uint32_t)start,
                        .end = (uint32_t)end,
                        .is_slice = is_slice,
                        .items = items,
                        .count = (uint32_t)count,
                        .old_items = start < end ? self->list.ob_item + start : NULL};
    PyObject *stored = cw_mirror_splice(&self->link, (PyObject *)self, &splice);
    bool ok = stored && (count == 1 && end - start <= 1
                             ? replace_plainly(self, start, end, &PyTuple_GET_ITEM(stored, 0), 1)
                             : PyList_SetSlice((PyObject *)self, start, end, stored) == 0);
    Py_XDECREF(stored);
    return ok;
}

static PyObject *none_if(bool ok) {
    return ok ? Py_NewRef(Py_None) : NULL;
}

static bool is_unchanged(cw_list_object *self, Py_ssize_t index, PyObject *item) {
    const cw_mirror_node *node = self->link.node;
    return PyList_GET_ITEM(self, index) == item && !(node && node->mirror->has_user_objects);
}

bool cw_list_become(cw_list_object *self, PyObject *wanted) {
    Py_ssize_t start = 0, end = PyList_GET_SIZE(self), wanted_end = PyList_GET_SIZE(wanted);
    while (start < end && start < wanted_end &&
           is_unchanged(self, start, PyList_GET_ITEM(wanted, start))) {
        start++;
    }
    while (start < end && start < wanted_end &&
           is_unchanged(self, end - 1, PyList_GET_ITEM(wanted, wanted_end - 1))) {
        end--, wanted_end--;
    }
    PyObject **items = start < wanted_end ? PySequence_Fast_ITEMS(wanted) + start : NULL;
    return replace(self, start, end, items, wanted_end - start, true);
}

static PyObject *plain_copy(cw_list_object *self) {
    return PyList_GetSlice((PyObject *)self, 0, PY_SSIZE_T_MAX);
}

/* Takes over `copy`, on which an operation has succeeded or not. */
static bool finish_with_copy(cw_list_object *self, PyObject *copy, bool ok) {
    ok = ok && cw_list_become(self, copy);
    Py_XDECREF(copy);
    return ok;
}

static PyObject *method_append(cw_list_object *self, PyObject *item) {
    Py_ssize_t size = PyList_GET_SIZE(self);
    return none_if(replace(self, size, size, &item, 1, true));
}

static PyObject *method_extend(cw_list_object *self, PyObject *iterable) {
    PyObject *items = PySequence_Tuple(iterable);
    Py_ssize_t size = PyList_GET_SIZE(self);
    bool ok = items && replace(self, size, size, PySequence_Fast_ITEMS(items),
                               PyTuple_GET_SIZE(items), true);
    Py_XDECREF(items);
    return none_if(ok);
}

static PyObject *method_insert(cw_list_object *self, PyObject *arguments) {
    Py_ssize_t index;
    PyObject *item;
    if (!PyArg_ParseTuple(arguments, "nO:insert", &index, &item)) {
        return NULL;
    }
    Py_ssize_t size = PyList_GET_SIZE(self);
    index = index < 0 ? Py_MAX(index + size, 0) : Py_MIN(index, size);
    return none_if(replace(self, index, index, &item, 1, true));
}

static PyObject *method_pop(cw_list_object *self, PyObject *arguments) {
    Py_ssize_t index = -1;
    if (!PyArg_ParseTuple(arguments, "|n:pop", &index)) {
        return NULL;
    }
    Py_ssize_t size = PyList_GET_SIZE(self);
    index = index < 0 ? index + size : index;
    if (index < 0 || index >= size) {
        return PyErr_Format(PyExc_IndexError,
                            size ? "pop index out of range" : "pop from empty list");
    }
    PyObject *item = Py_NewRef(PyList_GET_ITEM(self, index));
    if (!replace(self, index, index + 1, NULL, 0, true)) {
        Py_CLEAR(item);
    }
    return item;
}

static int assign_item(cw_list_object *self, Py_ssize_t index, PyObject *item) {
    if (index < 0 || index >= PyList_GET_SIZE(self)) {
        PyErr_SetString(PyExc_IndexError, "list assignment index out of range");
        return -1;
    }
    const cw_mirror_node *node = self->link.node;
    if (node && cw_mirror_holds(node, (uint32_t)index, PyList_GET_ITEM(self, index), item)) {
        return 0; /* the second half of `bag[0] += [item]` */
    }
    return replace(self, index, index + 1, &item, item != NULL, item == NULL) ? 0 : -1;
}

static PyObject *method_remove(cw_list_object *self, PyObject *item) {
    Py_ssize_t index = PySequence_Index((PyObject *)self, item);
    if (index < 0 && PyErr_ExceptionMatches(PyExc_ValueError)) {
        PyErr_SetString(PyExc_ValueError, "list.remove(x): x not in list");
    }
    return none_if(index >= 0 && assign_item(self, index, NULL) == 0);
}

static PyObject *method_clear(cw_list_object *self, PyObject *unused) {
    (void)unused;
    return none_if(replace(self, 0, PyList_GET_SIZE(self), NULL, 0, true));
}

static PyObject *method_reverse(cw_list_object *self, PyObject *unused) {
    (void)unused;
    PyObject *copy = plain_copy(self);
    return none_if(finish_with_copy(self, copy, copy && PyList_Reverse(copy) == 0));
}

static PyObject *method_sort(cw_list_object *self, PyObject *arguments, PyObject *keywords) {
    PyObject *copy = plain_copy(self);
    PyObject *sort = copy ? PyObject_GetAttrString(copy, "sort") : NULL;
    PyObject *result = sort ? PyObject_Call(sort, arguments, keywords) : NULL;
    bool ok = result != NULL;
    Py_XDECREF(result);
    Py_XDECREF(sort);
    if (ok && PyList_GET_SIZE(copy) != PyList_GET_SIZE(self)) {
        PyErr_SetString(PyExc_ValueError, "list modified during sort");
        ok = false;
    }
    return none_if(finish_with_copy(self, copy, ok));
}

static bool assign_slice(cw_list_object *self, PyObject *slice, PyObject *value) {
    Py_ssize_t start, end, step;
    if (PySlice_Unpack(slice, &start, &end, &step) < 0) {
        return false;
    }
    if (step != 1) {
        PyObject *copy = plain_copy(self);
        bool ok = copy && PyList_Type.tp_as_mapping->mp_ass_subscript(copy, slice, value) == 0;
        return finish_with_copy(self, copy, ok);
    }
    PyObject *items = value ? PySequence_Tuple(value) : PyTuple_New(0);
    PySlice_AdjustIndices(PyList_GET_SIZE(self), &start, &end, step);
    bool ok = items && replace(self, start, Py_MAX(start, end), PySequence_Fast_ITEMS(items),
                               PyTuple_GET_SIZE(items), true);
    Py_XDECREF(items);
    return ok;
}

static int assign_subscript(cw_list_object *self, PyObject *key, PyObject *value) {
    if (PySlice_Check(key)) {
        return assign_slice(self, key, value) ? 0 : -1;
    }
    if (!PyIndex_Check(key)) {
        PyErr_Format(PyExc_TypeError, "list indices must be integers or slices, not %s",
                     Py_TYPE(key)->tp_name);
        return -1;
    }
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred()) {
        return -1;
    }
    return assign_item(self, index < 0 ? index + PyList_GET_SIZE(self) : index, value);
}

static PyObject *concatenate_in_place(cw_list_object *self, PyObject *iterable) {
    PyObject *result = method_extend(self, iterable);
    Py_XDECREF(result);
    return result ? Py_NewRef(self) : NULL;
}

static PyObject *repeat_in_place(cw_list_object *self, Py_ssize_t times) {
    PyObject *copy = PyList_Type.tp_as_sequence->sq_repeat((PyObject *)self, times);
    return finish_with_copy(self, copy, copy != NULL) ? Py_NewRef(self) : NULL;
}

/* Makes copy, deepcopy and pickle give a plain list. */
static PyObject *method_reduce(PyObject *self, PyObject *protocol) {
    (void)protocol;
    return Py_BuildValue("O()ON", &PyList_Type, Py_None, PyObject_GetIter(self));
}

static int list_init(cw_list_object *self, PyObject *arguments, PyObject *keywords) {
    if (!cw_is_linked(&self->link)) {
        return PyList_Type.tp_init((PyObject *)self, arguments, keywords);
    }
    PyObject *wanted = PyObject_Call((PyObject *)&PyList_Type, arguments, keywords);
    return finish_with_copy(self, wanted, wanted != NULL) ? 0 : -1;
}

static int list_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    return PyList_Type.tp_traverse(self, visit, arg);
}

static void list_dealloc(cw_list_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    cw_link_drop(&self->link);
    Py_TRASHCAN_BEGIN(self, list_dealloc);
    PyList_Type.tp_dealloc((PyObject *)self);
    Py_DECREF(type);
    Py_TRASHCAN_END;
}

static PyMethodDef methods[] = {
    {"append", CW_PY_FUNCTION(method_append), METH_O, NULL},
    {"extend", CW_PY_FUNCTION(method_extend), METH_O, NULL},
    {"insert", CW_PY_FUNCTION(method_insert), METH_VARARGS, NULL},
    {"pop", CW_PY_FUNCTION(method_pop), METH_VARARGS, NULL},
    {"remove", CW_PY_FUNCTION(method_remove), METH_O, NULL},
    {"clear", CW_PY_FUNCTION(method_clear), METH_NOARGS, NULL},
    {"reverse", CW_PY_FUNCTION(method_reverse), METH_NOARGS, NULL},
    {"sort", CW_PY_FUNCTION(method_sort), METH_VARARGS | METH_KEYWORDS, NULL},
    {"__reduce_ex__", method_reduce, METH_O, NULL},
    {0},
};

bool cw_add_list_type(PyObject *module, cw_core_state *state) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "A list in an entity's property. Changing it changes the property."},
        {Py_tp_init, list_init},
        {Py_tp_dealloc, list_dealloc},
        {Py_tp_traverse, list_traverse},
        {Py_tp_clear, PyList_Type.tp_clear},
        {Py_tp_methods, methods},
        {Py_mp_ass_subscript, assign_subscript},
        {Py_sq_ass_item, assign_item},
        {Py_sq_inplace_concat, concatenate_in_place},
        {Py_nb_inplace_add, concatenate_in_place}, /* or a vector's + would come first */
        {Py_sq_inplace_repeat, repeat_in_place},
        {0},
    };
    PyType_Spec spec = {
        .name = "cellwright.TrackedList",
        .basicsize = sizeof(cw_list_object),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
        .slots = slots,
    };
    state->list_type = cw_add_type(module, &spec, &PyList_Type);
    return state->list_type != NULL;
}
