/* A space's data, as the cell's and the client's scripts read it. */
#pragma once

#include "common/script/host.h"

#include "common/wire/whereabouts.h"

/* A new dict from str to str, or NULL with an exception set. */
static inline PyObject *cw_space_data_to_python(cw_bytes pairs) {
    PyObject *dict = PyDict_New();
    cw_reader reader = cw_reader_of(pairs);
    for (cw_bytes key, value; dict && cw_space_data_next(&reader, &key, &value);) {
        PyObject *name =
            PyUnicode_DecodeUTF8((const char *)key.data, (Py_ssize_t)key.size, "replace");
        PyObject *text =
            PyUnicode_DecodeUTF8((const char *)value.data, (Py_ssize_t)value.size, "replace");
        if (!name || !text || PyDict_SetItem(dict, name, text) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(name);
        Py_XDECREF(text);
    }
    return dict;
}
