/* What the loader gives C. tests/live/test_check.py covers the problems that it reports. */
#include "common/script/loader.h"

#include "common/script/settings_loader.h"
#include "tests/unit/support/suite.h"

static cw_host *host;
static cw_schema *schema;

static int execute_cell(PyObject *module) {
    PyObject *globals = PyModule_GetDict(module);
    PyObject *result =
        PyRun_String("class Entity: pass\n__all__ = ['Entity']", Py_file_input, globals, globals);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static PyObject *init_cell(void) {
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute_cell}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_cellwright_cell",
                                     .m_slots = slots};
    return PyModuleDef_Init(&definition);
}

static PyTypeObject *class_of(const cw_scripts *scripts, const char *name) {
    return (PyTypeObject *)scripts->classes[cw_find_type(schema, name)->index];
}

static cw_scripts load(void) {
    cw_scripts scripts;
    cw_problems problems = {0};
    CU_ASSERT(cw_scripts_load(&scripts, cw_host_main(host), schema, CW_ROLE_CELL, &problems));
    CU_ASSERT(problems.list.count == 0);
    cw_problems_free(&problems);
    return scripts;
}

static void test_every_type_with_the_part_gets_a_class(void) {
    cw_scripts scripts = load();
    CU_ASSERT(class_of(&scripts, "Gate")->tp_base == class_of(&scripts, "Door"));
    CU_ASSERT_STRING_EQUAL(class_of(&scripts, "Gate")->tp_name, "Gate");
    CU_ASSERT_STRING_EQUAL(class_of(&scripts, "Avatar")->tp_base->tp_name, "Entity");
    CU_ASSERT(!class_of(&scripts, "Prop") && !scripts.main);
    CU_ASSERT(scripts.modules[cw_find_type(schema, "Door")->index] != NULL);
    CU_ASSERT(scripts.modules[cw_find_type(schema, "Gate")->index] == NULL);
    cw_scripts_free(&scripts);
}

static void test_each_load_imports_the_world_anew(void) {
    for (int round = 0; round < 2; round++) {
        CU_ASSERT(PyRun_SimpleString("import sys; path = sys.path[:]") == 0);
        cw_scripts scripts = load();
        CU_ASSERT(PyRun_SimpleString("import shared.state\n"
                                     "assert shared.state.imports == ['Door']\n"
                                     "shared.state.imports.append('test')") == 0);
        cw_scripts_free(&scripts);
        CU_ASSERT(PyRun_SimpleString("assert sys.path == path and 'shared' not in sys.modules") ==
                  0);
    }
}

static void test_an_interpreter_keeps_its_role(void) {
    cw_error error;
    CU_ASSERT(cw_interpreter_prepare(cw_host_main(host), CW_ROLE_CELL, &error) != NULL);
    CU_ASSERT(!cw_interpreter_prepare(cw_host_main(host), CW_ROLE_CLIENT, &error));
    CU_ASSERT(strstr(error.message, "cannot run client scripts") != NULL);
}

static void test_settings_reach_the_struct(void) {
    cw_settings settings;
    cw_problems problems = {0};
    cw_overrides overrides = {(const char *[]){"max_entities=40", "net.allow_guests=true"}, 2,
                              Py_BuildValue("{sd}", "interest.radius", 12.5)};
    CU_ASSERT(cw_settings_load(&settings, schema, overrides, &problems));
    CU_ASSERT_STRING_EQUAL(settings.player, "Avatar");
    CU_ASSERT_STRING_EQUAL(settings.assets, "tests/unit/script/world/assets");
    CU_ASSERT(settings.max_entities == 40 && settings.max_clients == 20);
    CU_ASSERT(settings.interest.radius == 12.5 && settings.script.time_limit == 2);
    CU_ASSERT(settings.net.allow_guests && settings.dormancy);
    Py_DECREF(overrides.values);
    cw_problems_free(&problems);
}

int main(int argc, char **argv) {
    const cw_native_module cell = {"_cellwright_cell", init_cell};
    cw_problems problems = {0};
    schema = cw_schema_load("tests/unit/script/world", &problems);
    cw_problems_free(&problems);
    host = cw_host_start(&(cw_host_config){&cell, 1, CW_SHARE_FOLDER}, NULL);
    if (!schema || !host) {
        return 1;
    }
    const cw_test tests[] = {
        CW_TEST(test_every_type_with_the_part_gets_a_class),
        CW_TEST(test_each_load_imports_the_world_anew),
        CW_TEST(test_an_interpreter_keeps_its_role),
        CW_TEST(test_settings_reach_the_struct),
    };
    int status = cw_run_tests(__FILE__, tests, CW_COUNT_OF(tests), argc > 1 ? argv[1] : NULL);
    cw_host_stop(host);
    cw_schema_free(schema);
    return status;
}
