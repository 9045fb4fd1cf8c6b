/* Runs the Python tests beside this file, each in a sub-interpreter that has `probe`. */
#include "tests/unit/script/probe.h"

#include "tests/unit/support/suite.h"

static cw_host *host;

static void run_python_tests(const char *module) {
    cw_interpreter *interpreter = cw_interpreter_create(host, NULL);
    cw_interpreter *previous = cw_interpreter_enter(interpreter);
    char *code = cw_format("import sys, unittest\n"
                           "sys.path.append('tests/unit/script')\n"
                           "result = unittest.main('%s', argv=['test'], exit=False).result\n"
                           "assert result.wasSuccessful() and result.testsRun\n",
                           module);
    CU_ASSERT(PyRun_SimpleString(code) == 0);
    free(code);
    cw_interpreter_leave(previous);
    cw_interpreter_destroy(interpreter);
}

static void test_vectors(void) {
    run_python_tests("test_vectors");
}

static void test_conversions(void) {
    run_python_tests("test_convert");
}

static void test_mirrors(void) {
    run_python_tests("test_mirrors");
}

static void test_settings(void) {
    run_python_tests("test_settings");
}

int main(int argc, char **argv) {
    const cw_native_module probe = {"probe", probe_module_init};
    host = cw_host_start(&(cw_host_config){&probe, 1, CW_SHARE_FOLDER}, NULL);
    const cw_test tests[] = {CW_TEST(test_vectors), CW_TEST(test_conversions),
                             CW_TEST(test_mirrors), CW_TEST(test_settings)};
    int status =
        !host || cw_run_tests(__FILE__, tests, CW_COUNT_OF(tests), argc > 1 ? argv[1] : NULL);
    cw_host_stop(host);
    return status;
}
