/* The entry points of the wheel's library. `_cellwright_core` is loaded first. */
#include "client/python/session.h"

#include "common/script/core.h"

PyMODINIT_FUNC PyInit__cellwright_core(void);
PyMODINIT_FUNC PyInit__cellwright_client(void);
PyMODINIT_FUNC PyInit__cellwright_game(void);

PyMODINIT_FUNC PyInit__cellwright_core(void) {
    return cw_host_join() ? cw_core_module_init() : NULL;
}

PyMODINIT_FUNC PyInit__cellwright_client(void) {
    return cw_client_module_init();
}

static int execute(PyObject *module) {
    PyObject *core = PyImport_ImportModule("_cellwright_core");
    if (!core || PyModule_AddObject(module, "_core", core) < 0) {
        Py_XDECREF(core);
        return -1;
    }
    cw_interpreter_current()->core = PyModule_GetState(core);
    PyObject *type = PyType_FromSpec((PyType_Spec *)&cw_game_session_spec);
    int status = type ? PyModule_AddType(module, (PyTypeObject *)type) : -1;
    Py_XDECREF(type);
    return status;
}

PyMODINIT_FUNC PyInit__cellwright_game(void) {
    static const PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)execute}, {0}};
    /* CPython writes to a module's definition, so it cannot be constant. */
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT,
        .m_name = "_cellwright_game",
        .m_slots = (PyModuleDef_Slot *)slots,
    };
    return PyModuleDef_Init(&definition);
}
