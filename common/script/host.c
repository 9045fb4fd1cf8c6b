#include "common/script/host.h"

#include <signal.h>

#include "common/script/core.h"
#include "common/script/internal.h"
#include "common/script/output.h"
#include "common/script/report.h"

static const char interpreter_key[] = "cellwright.interpreter";

typedef struct interpreter_state {
    cw_interpreter shared;
    PyObject *core_module;
    cw_gil_relay *relay;
    bool is_abandoned;
} interpreter_state;

struct cw_host {
    interpreter_state main;
    CW_ARRAY(interpreter_state *) others;
    cw_interpreter *entered;
    cw_watchdog *watchdog;
    PyThreadState *released; /* while the GIL is */
    bool routes_output, takes_prints;
    struct _inittab *modules;
    CW_ARRAY(char *) paths; /* every interpreter's first sys.path */
};

static bool register_modules(cw_host *host, const cw_host_config *config) {
    host->modules = cw_alloc(config->module_count + 2, sizeof *host->modules);
    host->modules[0] = (struct _inittab){"_cellwright_core", cw_core_module_init};
    for (size_t i = 0; i < config->module_count; i++) {
        host->modules[i + 1] = (struct _inittab){config->modules[i].name, config->modules[i].init};
    }
    return PyImport_ExtendInittab(host->modules) == 0;
}

static PyStatus preinitialise(void) {
    PyPreConfig config;
    PyPreConfig_InitIsolatedConfig(&config);
    config.utf8_mode = 1;
#ifdef __SANITIZE_ADDRESS__
    config.allocator = PYMEM_ALLOCATOR_MALLOC; /* so that the sanitizer sees each object */
#endif
    return Py_PreInitialize(&config);
}

static PyStatus initialise(void) {
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.use_hash_seed = 1;
    config.hash_seed = 1;
    config.write_bytecode = 0;
    config.site_import = 0; /* run once, by find_paths, instead of in every interpreter */
    /* Otherwise the standard library is that of the first python3 on PATH. */
    PyStatus status = PyConfig_SetBytesString(&config, &config.executable, CW_PYTHON_EXECUTABLE);
    if (!PyStatus_Exception(status)) {
        status = Py_InitializeFromConfig(&config);
    }
    PyConfig_Clear(&config);
    return status;
}

/* Importing `signal` takes over a default SIGINT, once. Get that over with, and undo it. */
static bool keep_interrupt_signal(void) {
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    PyObject *module = PyImport_ImportModule("_signal");
    sigaction(SIGINT, &action, NULL);
    Py_XDECREF(module);
    return module != NULL;
}

static void add_paths(cw_host *host) {
    PyObject *path = PySys_GetObject("path");
    for (Py_ssize_t i = 0; i < PyList_Size(path); i++) {
        PyObject *bytes = PyUnicode_EncodeFSDefault(PyList_GET_ITEM(path, i));
        if (bytes) {
            cw_array_push(&host->paths, cw_copy_string(PyBytes_AS_STRING(bytes)));
            Py_DECREF(bytes);
        } else {
            PyErr_Clear(); /* imports skip what is not a str too */
        }
    }
}

static void free_paths(cw_host *host) {
    while (host->paths.count) {
        free(host->paths.items[--host->paths.count]);
    }
}

void cw_host_share_paths(cw_host *host) {
    free_paths(host);
    add_paths(host);
}

static bool find_paths(cw_host *host) {
    PyObject *site = PyImport_ImportModule("site");
    PyObject *result = site ? PyObject_CallMethod(site, "main", NULL) : NULL;
    Py_XDECREF(site);
    if (!result) {
        return false;
    }
    Py_DECREF(result);
    add_paths(host);
    return true;
}

static bool set_paths(const cw_host *host) {
    PyObject *path = PyList_New(0);
    bool ok = path != NULL;
    for (uint32_t i = 0; ok && i < host->paths.count; i++) {
        PyObject *folder = PyUnicode_DecodeFSDefault(host->paths.items[i]);
        ok = folder && PyList_Append(path, folder) == 0;
        Py_XDECREF(folder);
    }
    ok = ok && PySys_SetObject("path", path) == 0;
    Py_XDECREF(path);
    return ok;
}

/* Makes cw_interpreter_current find it in the current CPython interpreter. */
static bool register_interpreter(cw_host *host, cw_interpreter *interpreter) {
    interpreter->host = host;
    interpreter->watchdog = host->watchdog;
    interpreter->thread = PyThreadState_Get();

    PyObject *capsule = PyCapsule_New(interpreter, interpreter_key, NULL);
    PyObject *slots = PyInterpreterState_GetDict(PyInterpreterState_Get());
    bool ok = capsule && PyDict_SetItemString(slots, interpreter_key, capsule) == 0;
    Py_XDECREF(capsule);
    return ok;
}

/* Makes the current CPython interpreter one of ours. */
static bool adopt(cw_host *host, interpreter_state *state) {
    cw_interpreter *interpreter = &state->shared;
    bool ok = register_interpreter(host, interpreter) && set_paths(host) &&
              PySys_SetObject("stdout", PySys_GetObject("stderr")) == 0;
    if (ok && state != &host->main) {
        /* The C half of asyncio leaks state between interpreters. */
        ok = PyDict_SetItemString(PyImport_GetModuleDict(), "_asyncio", Py_None) == 0;
    }
    state->core_module = ok ? PyImport_ImportModule("_cellwright_core") : NULL;
    interpreter->core = state->core_module ? PyModule_GetState(state->core_module) : NULL;
    return interpreter->core != NULL;
}

static void free_host(cw_host *host) {
    free_paths(host);
    cw_array_free(&host->paths);
    cw_array_free(&host->others);
    free(host->modules);
    free(host);
}

cw_host *cw_host_start(const cw_host_config *config, cw_error *error) {
    char *share =
        config->share_folder ? cw_copy_string(config->share_folder) : cw_find_share_folder(error);
    if (!share) {
        return NULL;
    }
    cw_host *host = cw_alloc(1, sizeof *host);
    cw_array_push(&host->paths, cw_format("%s/python", share));
    free(share);
    signal(SIGPIPE, SIG_IGN);

    PyStatus status = preinitialise();
    if (!PyStatus_Exception(status)) {
        status = register_modules(host, config) ? initialise() : PyStatus_NoMemory();
    }
    if (PyStatus_Exception(status)) {
        cw_fail(error, "cannot start Python (%s): %s", CW_PYTHON_EXECUTABLE,
                status.err_msg ? status.err_msg : "it exited");
        free_host(host);
        return NULL;
    }
    host->watchdog = cw_watchdog_start();
    if (!keep_interrupt_signal() || !find_paths(host) || !adopt(host, &host->main)) {
        cw_fail_with_exception(error);
        cw_watchdog_stop(host->watchdog);
        Py_FinalizeEx();
        free_host(host);
        return NULL;
    }
    host->entered = &host->main.shared;
    cw_watchdog_follow(host->watchdog, host->entered);
    return host;
}

cw_host *cw_host_join(void) {
    cw_host *host = cw_alloc(1, sizeof *host);
    host->watchdog = cw_watchdog_start();
    host->entered = &host->main.shared;
    host->entered->is_guest = true;
    if (!register_interpreter(host, host->entered)) {
        cw_watchdog_stop(host->watchdog);
        free_host(host);
        return NULL;
    }
    return host;
}

cw_interpreter *cw_host_main(cw_host *host) {
    return &host->main.shared;
}

void cw_host_route_output(cw_host *host, bool takes_prints) {
    host->routes_output = true;
    host->takes_prints = takes_prints;
}

uint64_t cw_host_count_exceptions(const cw_host *host) {
    uint64_t count = host->main.shared.exception_count;
    for (uint32_t i = 0; i < host->others.count; i++) {
        count += host->others.items[i]->shared.exception_count;
    }
    return count;
}

cw_interpreter *cw_interpreter_current(void) {
    PyObject *slots = PyInterpreterState_GetDict(PyInterpreterState_Get());
    return PyCapsule_GetPointer(PyDict_GetItemString(slots, interpreter_key), interpreter_key);
}

static void relay_if_threaded(interpreter_state *state) {
    if (!state->relay && cw_has_other_threads(&state->shared)) {
        state->relay = cw_gil_relay_start(&state->shared);
    }
}

cw_interpreter *cw_interpreter_enter(cw_interpreter *interpreter) {
    cw_host *host = interpreter->host;
    cw_interpreter *previous = host->entered;
    if (interpreter != previous) {
        cw_watchdog_follow(host->watchdog, interpreter);
        relay_if_threaded((interpreter_state *)previous);
        PyThreadState_Swap(interpreter->thread);
        host->entered = interpreter;
    }
    return previous;
}

void cw_interpreter_leave(cw_interpreter *previous) {
    cw_interpreter_enter(previous);
}

cw_interpreter *cw_interpreter_create(cw_host *host, cw_error *error) {
    cw_watchdog_follow(host->watchdog, NULL);
    relay_if_threaded((interpreter_state *)host->entered);
    interpreter_state *state = cw_alloc(1, sizeof *state);
    state->shared.log = host->main.shared.log;
    PyThreadState *thread = Py_NewInterpreter();
    bool ok = thread ? adopt(host, state) || cw_fail_with_exception(error)
                     : cw_fail(error, "cannot create a Python interpreter");
    if (thread && !ok) {
        Py_EndInterpreter(thread);
    }
    PyThreadState_Swap(host->entered->thread);
    cw_watchdog_follow(host->watchdog, host->entered);
    if (!ok) {
        free(state);
        return NULL;
    }
    cw_array_push(&host->others, state);
    return &state->shared;
}

/* Runs what scripts left for the end while the watchdog still can stop it. False if a thread stays,
 * in which case ending the entered interpreter would hang or abort the process. */
static bool wind_down(interpreter_state *state) {
    cw_interpreter *interpreter = &state->shared;
    interpreter->on_exception = NULL;
    PyObject *atexit = PyDict_GetItemString(PyImport_GetModuleDict(), "atexit");
    if (atexit) {
        cw_watchdog_arm(interpreter->watchdog);
        Py_XDECREF(PyObject_CallMethod(atexit, "_run_exitfuncs", NULL));
        cw_watchdog_disarm(interpreter->watchdog);
        PyErr_Clear();
    }
    cw_gil_relay_stop(state->relay);
    state->relay = NULL;
    state->is_abandoned = !cw_end_threads(interpreter);
    if (state->is_abandoned) {
        cw_log_write(interpreter->log, CW_LOG_WARNING,
                     "a thread that a script started has not ended, and is left behind");
        interpreter->log = NULL;
    }
    return !state->is_abandoned;
}

void cw_interpreter_destroy(cw_interpreter *interpreter) {
    if (!interpreter) {
        return;
    }
    cw_host *host = interpreter->host;
    interpreter_state *state = (interpreter_state *)interpreter;
    assert(state != &host->main && interpreter != host->entered);
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    if (!wind_down(state)) {
        cw_interpreter_leave(previous);
        return;
    }
    cw_watchdog_follow(host->watchdog, NULL);
    PyObject *core_module = state->core_module;
    Py_DECREF(core_module);
    Py_EndInterpreter(interpreter->thread);
    PyThreadState_Swap(previous->thread);
    host->entered = previous;
    cw_watchdog_follow(host->watchdog, previous);

    uint32_t index = host->others.count - 1;
    while (host->others.items[index] != state) {
        index--;
    }
    host->others.items[index] = host->others.items[host->others.count - 1];
    host->others.count--;
    free(state);
}

void cw_host_stop(cw_host *host) {
    if (!host) {
        return;
    }
    cw_host_acquire_gil(host);
    cw_interpreter_enter(&host->main.shared);
    for (uint32_t i = host->others.count; i-- > 0;) {
        if (!host->others.items[i]->is_abandoned) {
            cw_interpreter_destroy(&host->others.items[i]->shared);
        }
    }
    if (!wind_down(&host->main) || host->others.count) {
        /* The threads that are left wait for the GIL until the process exits. */
        Py_XDECREF(PyObject_CallMethod(PySys_GetObject("stderr"), "flush", NULL));
        cw_watchdog_follow(host->watchdog, NULL);
        return;
    }
    cw_watchdog_follow(host->watchdog, NULL);
    cw_watchdog *watchdog = host->watchdog;
    Py_DECREF(host->main.core_module);
    Py_FinalizeEx();
    cw_watchdog_stop(watchdog);
    free_host(host);
}

PyObject *cw_interpreter_prepare(cw_interpreter *interpreter, cw_role role, cw_error *error) {
    assert(interpreter == interpreter->host->entered);
    const cw_host *host = interpreter->host;
    PyObject *module = !host->routes_output || cw_route_output(interpreter, host->takes_prints)
                           ? cw_call_helper("role", "prepare", "(s)", cw_script_role_name(role))
                           : NULL;
    if (!module) {
        cw_fail_with_exception(error);
        return NULL;
    }
    Py_DECREF(module); /* the helper keeps it */
    return module;
}

void cw_host_release_gil(cw_host *host) {
    if (!host->released) {
        host->released = PyEval_SaveThread();
    }
}

void cw_host_acquire_gil(cw_host *host) {
    if (host->released) {
        PyEval_RestoreThread(host->released);
        host->released = NULL;
    }
}
