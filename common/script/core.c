#include "common/script/core.h"

#include "common/script/objects.h"
#include "common/script/reload.h"
#include "common/script/tasks.h"

PyTypeObject *cw_add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromModuleAndSpec(module, spec, (PyObject *)base);
    if (type && PyModule_AddType(module, type) < 0) {
        Py_CLEAR(type);
    }
    return type;
}

PyObject *cw_call_base(PyObject *self, const char *name, PyObject *const *arguments,
                       Py_ssize_t count) {
    PyObject *method = PyObject_GetAttrString((PyObject *)Py_TYPE(self)->tp_base, name);
    PyObject *bound = method ? PyMethod_New(method, self) : NULL;
    PyObject *result = bound ? PyObject_Vectorcall(bound, arguments, (size_t)count, NULL) : NULL;
    Py_XDECREF(bound);
    Py_XDECREF(method);
    return result;
}

static PyObject *add_exception(PyObject *module, const char *name, PyObject *bases,
                               const char *doc) {
    PyObject *exception = PyErr_NewExceptionWithDoc(name, doc, bases, NULL);
    if (exception && PyModule_AddType(module, (PyTypeObject *)exception) < 0) {
        Py_CLEAR(exception);
    }
    return exception;
}

static bool add_exceptions(PyObject *module, cw_core_state *state) {
    PyObject *range_bases = PyTuple_Pack(2, PyExc_ValueError, PyExc_OverflowError);
    if (!range_bases) {
        return false;
    }
    const struct {
        PyObject **slot;
        const char *name;
        PyObject *bases;
        const char *doc;
    } exceptions[] = {
        {&state->destroyed_error, "cellwright.DestroyedError", PyExc_RuntimeError,
         "The entity no longer exists."},
        {&state->spawn_error, "cellwright.SpawnError", PyExc_RuntimeError,
         "The entity could not be created."},
        {&state->range_error, "cellwright.RangeError", range_bases,
         "The value is of the right type, but does not fit."},
        {&state->script_timeout, "cellwright.ScriptTimeout", PyExc_BaseException,
         "The script ran for longer than script.time_limit."},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < CW_COUNT_OF(exceptions); i++) {
        *exceptions[i].slot =
            add_exception(module, exceptions[i].name, exceptions[i].bases, exceptions[i].doc);
        ok = *exceptions[i].slot != NULL;
    }
    Py_DECREF(range_bases);
    return ok;
}

static int execute(PyObject *module) {
    cw_core_state *state = PyModule_GetState(module);
    /* A guest runs client scripts, which have no tracked lists, and heapq is not its own. */
    bool is_guest = cw_interpreter_current()->is_guest;
    bool ok = (state->converters = PyDict_New()) && (state->repeats = PyDict_New()) &&
              add_exceptions(module, state) && cw_add_vector_types(module, state) &&
              cw_add_list_type(module, state) && cw_add_dict_types(module, state) &&
              (is_guest || cw_guard_heapq(module)) && cw_add_task_functions(module, state) &&
              cw_add_reload_functions(module);
    return ok ? 0 : -1;
}

#define FOR_EACH_REFERENCE(state, action)                                                          \
    action((state)->destroyed_error);                                                              \
    action((state)->spawn_error);                                                                  \
    action((state)->range_error);                                                                  \
    action((state)->script_timeout);                                                               \
    action((state)->vector_types[0]);                                                              \
    action((state)->vector_types[1]);                                                              \
    action((state)->vector_types[2]);                                                              \
    action((state)->list_type);                                                                    \
    action((state)->dict_type);                                                                    \
    action((state)->record_type);                                                                  \
    action((state)->converters);                                                                   \
    action((state)->tasks_by_owner);                                                               \
    action((state)->repeats)

static int traverse(PyObject *module, visitproc visit, void *arg) {
    cw_core_state *state = PyModule_GetState(module);
    FOR_EACH_REFERENCE(state, Py_VISIT);
    return 0;
}

static int clear(PyObject *module) {
    cw_core_state *state = PyModule_GetState(module);
    FOR_EACH_REFERENCE(state, Py_CLEAR);
    return 0;
}

static void free_module(void *module) {
    clear(module);
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_cellwright_core",
    .m_doc = "The types that every role shares.",
    .m_size = sizeof(cw_core_state),
    .m_slots = slots,
    .m_traverse = traverse,
    .m_clear = clear,
    .m_free = free_module,
};

PyObject *cw_core_module_init(void) {
    return PyModuleDef_Init(&definition);
}
