#include "server/node/counters_script.h"

PyObject *cw_counters_to_python(cw_counters counters) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && counters.items[i].name; i++) {
        PyObject *value = PyLong_FromUnsignedLongLong(counters.items[i].value);
        if (!value || PyDict_SetItemString(dict, counters.items[i].name, value) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(value);
    }
    return dict;
}
