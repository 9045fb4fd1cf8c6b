#include "common/script/reload.h"

#include "common/script/core.h"
#include "common/script/helper.h"
#include "common/script/report.h"

static void finish_call(cw_interpreter *interpreter, PyObject *result) {
    if (!result) {
        cw_report_exception(interpreter, "reloading the scripts");
    }
    Py_XDECREF(result);
}

/* The watchdog is not armed, since a world that had half moved would be worse than a slow one. */
void cw_scripts_settle(cw_scripts *running, cw_scripts *staged, bool adopts,
                       cw_problems *problems) {
    cw_interpreter *interpreter = running->interpreter;
    PyDict_Clear(interpreter->core->converters);
    PyObject *warnings = cw_call_helper("reloading", "finish", "(N)", PyBool_FromLong(adopts));
    if (warnings) {
        cw_add_problems(problems, warnings);
    }
    finish_call(interpreter, warnings);
    if (adopts) {
        cw_scripts old = *running;
        *running = *staged;
        *staged = old;
        PyDict_Clear(interpreter->core->repeats);
    }
    cw_scripts_release(staged);
    finish_call(interpreter, cw_call_helper("reloading", "tidy", "()"));
}

void cw_scripts_announce(const cw_scripts *running, const char *refusal) {
    PyObject *module = PyImport_ImportModule("cellwright.reloads");
    PyObject *text = refusal ? PyUnicode_DecodeUTF8(refusal, (Py_ssize_t)strlen(refusal), "replace")
                             : Py_NewRef(Py_None);
    PyObject *main = running->main ? running->main : Py_None;
    finish_call(running->interpreter,
                module && text ? PyObject_CallMethod(module, "announce", "OO", main, text) : NULL);
    Py_XDECREF(text);
    Py_XDECREF(module);
}

bool cw_take_reload_request(cw_interpreter *interpreter) {
    bool was_asked = interpreter->core->wants_reload;
    interpreter->core->wants_reload = false;
    return was_asked;
}

static PyObject *want_reload(PyObject *module, PyObject *unused) {
    (void)unused;
    ((cw_core_state *)PyModule_GetState(module))->wants_reload = true;
    Py_RETURN_NONE;
}

/* (function, code, closure). Python alone can give a function only code with as many free variables
 * as it has, and a method gains one when it starts to use super(). */
static PyObject *set_closure(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *function, *code, *closure;
    if (!PyArg_ParseTuple(arguments, "O!O!O", &PyFunction_Type, &function, &PyCode_Type, &code,
                          &closure)) {
        return NULL;
    }
    Py_ssize_t count = PyTuple_Check(closure) ? PyTuple_GET_SIZE(closure) : 0;
    if (count != PyCode_GetNumFree((PyCodeObject *)code)) {
        return PyErr_Format(PyExc_ValueError, "the closure does not fit the code");
    }
    /* Releasing it can run a finaliser, which must not meet the function half changed. */
    PyObject *old_closure = Py_XNewRef(PyFunction_GetClosure(function));
    bool is_ok = PyFunction_SetClosure(function, closure) == 0 &&
                 PyObject_SetAttrString(function, "__code__", code) == 0;
    Py_XDECREF(old_closure);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}

static const PyMethodDef functions[] = {
    {"_wantReload", want_reload, METH_NOARGS, NULL},
    {"_setClosure", set_closure, METH_VARARGS, NULL},
    {0},
};

bool cw_add_reload_functions(PyObject *module) {
    return PyModule_AddFunctions(module, (PyMethodDef *)functions) == 0;
}
