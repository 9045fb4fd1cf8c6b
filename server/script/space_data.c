/* `spaceData` and `setSpaceData`. */
#include "server/script/internal.h"

#include "common/script/space_data.h"

PyObject *cw_py_space_data(PyObject *module, PyObject *space_object) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    uint32_t space = 0;
    if (!runtime || !cw_space_from_python(runtime, space_object, &space)) {
        return NULL;
    }
    return cw_space_data_to_python(cw_cell_space_data(runtime->cell, space));
}

static bool read_text(PyObject *text, cw_bytes *out) {
    Py_ssize_t size = 0;
    out->data = (const uint8_t *)PyUnicode_AsUTF8AndSize(text, &size);
    out->size = (size_t)size;
    return out->data != NULL;
}

PyObject *cw_py_set_space_data(PyObject *module, PyObject *arguments) {
    const cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *space_object, *key_object, *value_object;
    uint32_t space = 0;
    if (!runtime ||
        !PyArg_ParseTuple(arguments, "OUO:setSpaceData", &space_object, &key_object,
                          &value_object) ||
        !cw_space_from_python(runtime, space_object, &space)) {
        return NULL;
    }
    bool removes = value_object == Py_None;
    if (!removes && !PyUnicode_Check(value_object)) {
        return PyErr_Format(PyExc_TypeError, "space data is a str, or None to remove it, not %s",
                            Py_TYPE(value_object)->tp_name);
    }
    cw_bytes key, value;
    if (!read_text(key_object, &key) || (!removes && !read_text(value_object, &value))) {
        return NULL;
    }
    if (!cw_cell_set_space_data(runtime->cell, space, key, removes ? NULL : &value)) {
        return PyErr_Format(runtime->interpreter->core->range_error,
                            "a space's data may take at most %d bytes", CW_MAX_SPACE_DATA_SIZE);
    }
    Py_RETURN_NONE;
}
