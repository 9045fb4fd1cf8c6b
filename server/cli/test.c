#include "server/cli/world.h"

#include "common/script/report.h"
#include "server/cli/commands.h"
#include "server/cli/debugging.h"
#include "server/cli/progress_script.h"
#include "server/sim/module.h"

static PyObject *list_of(const cw_words *words) {
    PyObject *list = PyList_New((Py_ssize_t)words->count);
    for (size_t i = 0; list && i < words->count; i++) {
        PyObject *word = PyUnicode_DecodeFSDefault(words->items[i]);
        if (word) {
            PyList_SET_ITEM(list, (Py_ssize_t)i, word);
        } else {
            Py_CLEAR(list);
        }
    }
    return list;
}

static int run_tests(const char *path, const cw_words *files, const char *keyword, uint64_t seed,
                     uint64_t cells) {
    PyObject *runner = PyImport_ImportModule("cellwright.testing.runner");
    PyObject *result =
        runner ? PyObject_CallMethod(runner, "main", "NNNKKN", PyUnicode_DecodeFSDefault(path),
                                     list_of(files), PyUnicode_DecodeFSDefault(keyword),
                                     (unsigned long long)seed, (unsigned long long)cells,
                                     cw_progress_function())
               : NULL;
    int status = result ? (int)PyLong_AsLong(result) : -1;
    Py_XDECREF(result);
    Py_XDECREF(runner);
    return status;
}

int cw_command_test(int argc, char **argv) {
    const char *path = NULL;
    const char *keyword = "";
    uint64_t seed = 0;
    uint64_t cells = 1;
    cw_debug_options debug = {.waits = true};
    cw_words files = {0};
    cw_words assignments = {0};
    const cw_option options[] = {
        {"WORLD", .text = &path, .help = "the world's folder"},
        {"[FILE...]", .words = &files,
         .help = "test files or folders; default: the world's tests/"},
        {"-k", "TEXT", .text = &keyword, .help = "run only the tests with this in their names"},
        {"--seed", "N", .integer = &seed, .help = "the seed of each Sim that names none"},
        {"--cells", "N", .integer = &cells, .help = "the cells of each Sim that names none"},
        CW_OPTION_DEBUG(&debug, "wait for a debugger at this port of 127.0.0.1; 0 picks one"),
        CW_OPTION_SET(&assignments),
    };
    int status = CW_EXIT_OK;
    cw_world world;
    if (!cw_parse_options(argc, argv, "Runs a world's test_* functions on the simulator.", options,
                          CW_COUNT_OF(options), &status) ||
        (status = cw_world_open(&world, path, &assignments)) != CW_EXIT_OK) {
        return status;
    }
    cw_error error;
    cw_overrides overrides = {assignments.items, assignments.count, NULL};
    if (!cw_interpreter_prepare(cw_host_main(world.host), CW_ROLE_CELL, &error)) {
        status = cw_command_error(argv[0], "%s", error.message);
    } else if (cw_start_debugging(&world, debug, NULL, argv[0]) != CW_EXIT_OK) {
        status = CW_EXIT_FAILED;
    } else if (!cw_sim_module_set_world(world.schema, overrides) ||
               (status = run_tests(path, &files, keyword, seed, cells)) < 0) {
        cw_fail_with_exception(&error);
        status = cw_command_error(argv[0], "%s", error.message);
    }
    cw_world_close(&world);
    return status;
}
