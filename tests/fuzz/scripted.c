#include "tests/fuzz/scripted.h"

#include "common/script/report.h"
#include "common/script/settings_loader.h"
#include "tests/fuzz/fixtures.h"

static cw_time now;

static int count_line(PyObject *unused, PyFrameObject *frame, int event, PyObject *argument) {
    (void)unused, (void)argument;
    if (event == PyTrace_LINE) {
        PyCodeObject *code = PyFrame_GetCode(frame);
        fuzz_count_visit((size_t)PyObject_Hash(code->co_filename) +
                         (size_t)PyFrame_GetLineNumber(frame));
        Py_DECREF(code);
    }
    return 0;
}

void fuzz_count_lines(bool is_on) {
#ifndef CELLWRIGHT_FUZZ
    is_on = false;
#endif
    PyEval_SetTrace(is_on ? count_line : NULL, NULL);
}

/* The watchdog stays off, since it goes by the clock. */
cw_interpreter *fuzz_python(void) {
    static const cw_native_module modules[] = {{"_cellwright_cell", cw_cell_module_init},
                                               {"_cellwright_base", cw_base_module_init}};
    static cw_host *host;
    if (!host) {
        host =
            cw_host_start(&(cw_host_config){modules, CW_COUNT_OF(modules), CW_SHARE_FOLDER}, NULL);
        FUZZ_REQUIRE(host);
        cw_host_main(host)->log = &fuzz_quiet_log;
    }
    return cw_host_main(host);
}

PyObject *fuzz_require_object(PyObject *object) {
    if (!object) {
        fuzz_python()->log = NULL;
        fuzz_python()->on_exception = NULL;
        cw_report_exception(fuzz_python(), "the input");
    }
    FUZZ_REQUIRE(object);
    return object;
}

static const cw_settings *load_settings(void) {
    static cw_settings settings;
    if (!settings.max_entities) {
        cw_problems problems = {0};
        FUZZ_REQUIRE(cw_settings_load(&settings, fuzz_schema(), (cw_overrides){0}, &problems));
    }
    return &settings;
}

cw_node *fuzz_node_create(const cw_log *log) {
    static cw_random random;
    random.state = 1;
    now = 0;
    cw_node_config config = {.interpreter = fuzz_python(),
                             .schema = fuzz_schema(),
                             .log = log,
                             .key = *fuzz_server_key(),
                             .entropy = cw_entropy_seeded(&random),
                             .run = 1};
    config.settings = load_settings();
    config.store = cw_store_open(&(cw_store_config){.schema = config.schema, .log = log}, NULL);
    cw_problems problems = {0};
    cw_node *node = cw_node_create(&config, &problems);
    for (uint32_t i = 0; i < problems.list.count; i++) {
        fprintf(stderr, "%s\n", problems.list.items[i].message);
    }
    FUZZ_REQUIRE(node && !problems.warnings && cw_node_start(node, NULL));
    fuzz_count_lines(true);
    return node;
}

void fuzz_node_tick(cw_node *node) {
    cw_node_tick(node, now += FUZZ_TICK);
}

void fuzz_node_destroy(cw_node *node) {
    fuzz_count_lines(false);
    cw_store *store = node->store;
    cw_node_stop(node);
    cw_node_destroy(node);
    cw_store_close(store);
}
