#include "common/script/handler.h"

#include "common/script/core.h"
#include "common/script/report.h"
#include "common/script/watchdog.h"
#include "tests/unit/support/suite.h"

#include <signal.h>
#include <uv.h>

static cw_host *host;

static PyObject *main_module(void) {
    return PyImport_AddModule("__main__");
}

static PyObject *evaluate(const char *code, int mode) {
    PyObject *globals = PyModule_GetDict(main_module());
    return PyRun_String(code, mode, globals, globals);
}

static void run(const char *code) {
    CU_ASSERT(PyRun_SimpleString(code) == 0);
}

static PyObject *call(const char *name) {
    cw_interpreter *interpreter = cw_interpreter_current();
    cw_handler handler = cw_handler_find(interpreter, main_module(), name);
    PyObject *result = cw_handler_call(interpreter, &handler, NULL, NULL, 0);
    cw_handler_free(&handler);
    return result;
}

static bool times_out(const char *name) {
    Py_XDECREF(call(name));
    bool matches = PyErr_ExceptionMatches(cw_interpreter_current()->core->script_timeout);
    PyErr_Clear();
    return matches;
}

static void in_sub_interpreter(void (*test)(void)) {
    cw_interpreter *interpreter = cw_interpreter_create(host, NULL);
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    CU_ASSERT(cw_interpreter_current() == interpreter);
    test();
    cw_interpreter_leave(previous);
    cw_interpreter_destroy(interpreter);
    CU_ASSERT(cw_interpreter_current() == previous);
}

static void check_configuration(void) {
    run("import sys, signal, asyncio\n"
        "assert sys.flags.isolated and sys.flags.utf8_mode and sys.dont_write_bytecode\n"
        "assert sys.stdout is sys.stderr\n"
        "assert signal.__file__.startswith(sys.executable.rsplit('/', 2)[0] + '/lib/')\n"
        "assert hash('cellwright') == -3435925207948346023\n"
        "assert not hasattr(sys, 'mark')\n"
        "sys.mark = 1\n");
}

static void test_interpreters_are_isolated_and_repeatable(void) {
    check_configuration();
    in_sub_interpreter(check_configuration);
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    CU_ASSERT(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
}

static void test_handlers_get_as_many_arguments_as_they_take(void) {
    run("import functools\n"
        "def logged(function):\n"
        "    return functools.wraps(function)(lambda *given: function(*given))\n"
        "class Base:\n"
        "    def none(self): return 0\n"
        "    def off(self): pass\n"
        "class Door(Base):\n"
        "    off = None\n"
        "    def one(self, a, *, b=0): return a\n"
        "    def two(self, a, b=0): return a + b\n"
        "    def every(self, *given): return sum(given)\n"
        "    wrapped = logged(one)\n"
        "    static = staticmethod(lambda a: a)\n"
        "    on_class = classmethod(lambda cls, a, b: a + b)\n"
        "    partial = functools.partial(lambda a, b: a + b, 1000)\n");
    const struct {
        const char *name;
        long sum;
    } cases[] = {{"none", 0},    {"one", 1},    {"two", 11},      {"every", 111},
                 {"wrapped", 1}, {"static", 1}, {"on_class", 11}, {"partial", 1001}};
    cw_interpreter *interpreter = cw_host_main(host);
    PyObject *door = evaluate("Door()", Py_eval_input), *class = (PyObject *)Py_TYPE(door);
    PyObject *numbers = evaluate("1, 10, 100", Py_eval_input);
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_handler handler = cw_handler_find(interpreter, class, cases[i].name);
        PyObject *sum =
            cw_handler_call(interpreter, &handler, door, PySequence_Fast_ITEMS(numbers), 3);
        CU_ASSERT(sum && PyLong_AsLong(sum) == cases[i].sum);
        Py_XDECREF(sum);
        cw_handler_free(&handler);
    }
    CU_ASSERT(!cw_handler_find(interpreter, class, "off").function);
    CU_ASSERT(!cw_handler_find(interpreter, class, "absent").function);
    CU_ASSERT(!cw_handler_find(interpreter, main_module(), "absent").function && !PyErr_Occurred());
    Py_DECREF(numbers);
    Py_DECREF(door);
}

typedef struct heard {
    int entries, exceptions;
    char last[2048];
} heard;

static void hear_entry(void *context, cw_log_level level, const char *message) {
    heard *record = context;
    record->entries += level == CW_LOG_ERROR;
    snprintf(record->last, sizeof record->last, "%s", message);
}

static void hear_exception(void *context, PyObject *exception, const char *where) {
    ((heard *)context)->exceptions += PyExceptionInstance_Check(exception) && where[0] == 'D';
}

static void test_F37_exceptions_are_logged_without_flooding(void) {
    heard record = {0};
    cw_log log = {.write = hear_entry, .context = &record};
    cw_interpreter *interpreter = cw_host_main(host);
    interpreter->log = &log;
    interpreter->on_exception = hear_exception;
    interpreter->exception_context = &record;
    run("def think(): 1 / 0\n"
        "def leave(): raise SystemExit('bye')\n");
    for (int id = 1; id <= 500; id++) {
        CU_ASSERT(!call("think"));
        cw_report_exception(interpreter, "Door %d: onThink", id);
    }
    CU_ASSERT(record.entries == 5 && record.exceptions == 500 && !PyErr_Occurred());
    CU_ASSERT(strstr(record.last, "Door 100: onThink failed (100 times so far") != NULL);
    CU_ASSERT(strstr(record.last, "line 1, in think") && strstr(record.last, "ZeroDivisionError"));

    CU_ASSERT(!call("leave"));
    cw_report_exception(interpreter, "Door 7: onUse");
    CU_ASSERT(record.entries == 6 && strstr(record.last, "SystemExit: bye"));
    interpreter->log = NULL;
    interpreter->on_exception = NULL;
}

static void check_runaways(void) {
    run("import sys\n"
        "def spin():\n"
        "    while True: pass\n"
        "def careful():\n"
        "    try: spin()\n"
        "    except Exception: pass\n"
        "def stubborn():\n"
        "    while True:\n"
        "        try: spin()\n"
        "        except BaseException: pass\n"
        "def innocent():\n"
        "    for i in range(3): pass\n");
    cw_watchdog *watchdog = cw_host_main(host)->watchdog;
    cw_watchdog_set_limit(watchdog, 0.02);
    CU_ASSERT(times_out("careful"));
    CU_ASSERT(times_out("stubborn"));

    /* The interrupt arrives while no Python code runs, and so is still pending at the end. */
    cw_watchdog_arm(watchdog);
    while (!watchdog->has_fired) {
        cw_host_release_gil(host);
        uv_sleep(5);
        cw_host_acquire_gil(host);
    }
    cw_watchdog_disarm(watchdog);
    cw_watchdog_set_limit(watchdog, 0);
    run("innocent()");
    run("assert sys.gettrace() is None");
}

static void test_the_watchdog_stops_runaways_and_nothing_else(void) {
    check_runaways();
    in_sub_interpreter(check_runaways);
}

static void test_threads_run_while_the_gil_is_released(void) {
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0);
    char *code = cw_format("import os, threading\n"
                           "timer = threading.Timer(0.02, os.write, (%d, b'x'))\n"
                           "timer.start()\n",
                           ends[1]);
    run(code);
    cw_host_release_gil(host);
    char byte;
    CU_ASSERT(read(ends[0], &byte, 1) == 1);
    cw_host_acquire_gil(host);
    run("timer.join()");
    free(code);
    close(ends[0]);
    close(ends[1]);
}

static void test_a_busy_thread_starves_no_other_interpreter(void) {
    cw_interpreter *interpreter = cw_interpreter_create(host, NULL);
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    run("import threading\n"
        "def stubborn():\n"
        "    while True:\n"
        "        try:\n"
        "            while True: pass\n"
        "        except BaseException: pass\n"
        "threading.Thread(target=stubborn).start()\n");
    cw_interpreter_leave(previous);
    run("import time\n"
        "for i in range(3): time.sleep(0.01)\n");
    cw_interpreter_destroy(interpreter);
    CU_ASSERT(PyInterpreterState_Head() == PyInterpreterState_Main());
}

static void leave_a_blocked_thread(void) {
    run("import threading\n"
        "threading.Thread(target=threading.Event().wait).start()\n");
}

static void test_a_blocked_thread_is_left_behind(void) {
    in_sub_interpreter(leave_a_blocked_thread);
    CU_ASSERT(PyInterpreterState_Head() != PyInterpreterState_Main());
}

int main(int argc, char **argv) {
    host = cw_host_start(&(cw_host_config){.share_folder = CW_SHARE_FOLDER}, NULL);
    const cw_test tests[] = {
        CW_TEST(test_interpreters_are_isolated_and_repeatable),
        CW_TEST(test_handlers_get_as_many_arguments_as_they_take),
        CW_TEST(test_F37_exceptions_are_logged_without_flooding),
        CW_TEST(test_the_watchdog_stops_runaways_and_nothing_else),
        CW_TEST(test_threads_run_while_the_gil_is_released),
        CW_TEST(test_a_busy_thread_starves_no_other_interpreter),
        CW_TEST(test_a_blocked_thread_is_left_behind),
    };
    int status =
        !host || cw_run_tests(__FILE__, tests, CW_COUNT_OF(tests), argc > 1 ? argv[1] : NULL);
    cw_host_stop(host);
    return status;
}
