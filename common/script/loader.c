/* Describes the schema to _cellwright_host/loader.py, which does the work. */
#include "common/script/loader.h"

#include "common/script/core.h"
#include "common/script/internal.h"
#include "common/script/reload.h"

/* A running world stands still meanwhile, and its clients must not time out. */
#define RELOAD_SECONDS 5.0

static PyObject *path_or_none(const char *path) {
    return path ? PyUnicode_DecodeFSDefault(path) : Py_NewRef(Py_None);
}

static PyObject *describe_methods(const cw_entity_type *type, cw_role role) {
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < type->method_count[role]; i++) {
        const cw_method *method = &type->methods[role][i];
        if (method->is_of_component) {
            continue;
        }
        bool gets_caller = role == CW_ROLE_CELL && method->exposure != CW_NOT_EXPOSED;
        cw_list_take(&list, Py_BuildValue("sINNI", method->name, method->argument_count,
                                          PyBool_FromLong(gets_caller),
                                          path_or_none(method->source.file), method->source.line));
    }
    return list;
}

static PyObject *describe_lineage(const cw_entity_type *type) {
    PyObject *lineage = Py_BuildValue("[(sN)]", type->name, PyBool_FromLong(type->is_stock));
    for (uint32_t i = 0; lineage && i < type->ancestor_count; i++) {
        cw_list_take(&lineage, Py_BuildValue("sN", type->ancestors[i],
                                             PyBool_FromLong(i >= type->own_ancestor_count)));
    }
    return lineage;
}

/* Those that the role holds, each with the fields of loader.py's Property. */
static PyObject *describe_properties(const cw_entity_type *type, cw_role role) {
    static const unsigned held[CW_ROLE_COUNT] = {CW_TO_ANY_CLIENT, CW_ON_CELL, CW_ON_BASE};
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->flags & held[role]) {
            cw_list_take(&list,
                         Py_BuildValue("s(ii)", property->name, (property->flags & CW_ON_BASE) != 0,
                                       (property->flags & CW_TO_OTHER_CLIENTS) != 0));
        }
    }
    return list;
}

/* NOLINTNEXTLINE(misc-no-recursion): a component has no components */
static PyObject *describe_type(const cw_entity_type *type, cw_role role) {
    PyObject *components = PyList_New(0);
    for (uint32_t i = 0; components && i < type->component_count; i++) {
        const cw_component *slot = &type->components[i];
        cw_list_take(&components, Py_BuildValue("sN", slot->name, describe_type(slot->type, role)));
    }
    PyObject *classnames = PyList_New(0);
    for (uint32_t i = 0; classnames && i < type->classname_count; i++) {
        cw_list_take(&classnames, PyUnicode_FromString(type->classnames[i]));
    }
    return Py_BuildValue("NNNNNNNN", describe_lineage(type), PyBool_FromLong(type->has_part[role]),
                         PyBool_FromLong(cw_is_client_only(type)), path_or_none(type->script[role]),
                         describe_methods(type, role), classnames, describe_properties(type, role),
                         components);
}

static PyObject *describe_world(const cw_schema *schema, cw_role role) {
    static const char *const dialects[] = {[CW_DIALECT_CELLWRIGHT] = "cellwright",
                                           [CW_DIALECT_BIGWORLD] = "bigworld",
                                           [CW_DIALECT_KBENGINE] = "kbengine"};
    PyObject *types = PyList_New(0);
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        cw_list_take(&types, describe_type(&schema->types[i], role));
    }
    return Py_BuildValue("ssNNNN", cw_script_role_name(role), dialects[schema->dialect],
                         path_or_none(schema->scripts), path_or_none(schema->script_folder[role]),
                         path_or_none(schema->stock_scripts), types);
}

static PyObject *call_loader(cw_interpreter *interpreter, const char *function,
                             const cw_schema *schema, cw_role role) {
    cw_watchdog *watchdog = interpreter->watchdog;
    double limit = cw_watchdog_set_limit(watchdog, 0);
    double least = strcmp(function, "stage") ? CW_START_UP_SECONDS : RELOAD_SECONDS;
    cw_watchdog_set_limit(watchdog, limit > 0 ? fmax(limit, least) : 0);
    cw_watchdog_arm(watchdog);
    PyObject *result = cw_call_helper("loader", function, "(N)", describe_world(schema, role));
    cw_watchdog_disarm(watchdog);
    cw_watchdog_set_limit(watchdog, limit);
    return result;
}

static bool prepare(cw_interpreter *interpreter, const cw_schema *schema, cw_role role,
                    cw_problems *problems) {
    cw_error error;
    bool ok = cw_interpreter_prepare(interpreter, role, &error) != NULL;
    if (!ok) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, schema->root, 0, "%s", error.message);
    }
    return ok;
}

static PyObject *kept_unless_none(PyObject *object) {
    return object == Py_None ? NULL : Py_NewRef(object);
}

static bool import_with(const char *function, cw_scripts *scripts, cw_interpreter *interpreter,
                        const cw_schema *schema, cw_role role, cw_problems *problems) {
    *scripts = (cw_scripts){.interpreter = interpreter,
                            .type_count = schema->type_count,
                            .classes = cw_alloc(schema->type_count + 1, sizeof(PyObject *)),
                            .modules = cw_alloc(schema->type_count + 1, sizeof(PyObject *))};
    if (!prepare(interpreter, schema, role, problems)) {
        return false;
    }
    PyObject *classes, *modules, *main_module, *found;
    PyObject *result = call_loader(interpreter, function, schema, role);
    if (!result || !PyArg_ParseTuple(result, "O!O!OO!", &PyList_Type, &classes, &PyList_Type,
                                     &modules, &main_module, &PyList_Type, &found)) {
        Py_XDECREF(result);
        return cw_add_exception(problems, schema->root);
    }
    for (uint32_t i = 0; i < schema->type_count; i++) {
        scripts->classes[i] = kept_unless_none(PyList_GET_ITEM(classes, i));
        scripts->modules[i] = kept_unless_none(PyList_GET_ITEM(modules, i));
    }
    scripts->main = kept_unless_none(main_module);
    bool ok = cw_add_problems(problems, found) == 0;
    Py_DECREF(result);
    return ok;
}

bool cw_scripts_load(cw_scripts *scripts, cw_interpreter *interpreter, const cw_schema *schema,
                     cw_role role, cw_problems *problems) {
    return import_with("load", scripts, interpreter, schema, role, problems);
}

bool cw_scripts_stage(cw_scripts *staged, cw_interpreter *interpreter, const cw_schema *schema,
                      cw_role role, cw_problems *problems) {
    return import_with("stage", staged, interpreter, schema, role, problems);
}

void cw_scripts_release(cw_scripts *scripts) {
    for (uint32_t i = 0; i < scripts->type_count; i++) {
        Py_CLEAR(scripts->classes[i]);
        Py_CLEAR(scripts->modules[i]);
    }
    Py_CLEAR(scripts->main);
    free(scripts->classes);
    free(scripts->modules);
    *scripts = (cw_scripts){0};
}

void cw_scripts_free(cw_scripts *scripts) {
    cw_interpreter *interpreter = scripts->interpreter;
    if (!interpreter) {
        return;
    }
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    cw_watchdog_arm(interpreter->watchdog);
    cw_scripts_release(scripts);
    PyDict_Clear(interpreter->core->converters);
    PyDict_Clear(interpreter->core->repeats);
    Py_XDECREF(cw_call_helper("importer", "forget", "()"));
    cw_watchdog_disarm(interpreter->watchdog);
    PyErr_Restore(type, value, traceback);
}

bool cw_scripts_make_importable(cw_interpreter *interpreter, const cw_schema *schema,
                                cw_role role) {
    PyObject *result = call_loader(interpreter, "make_importable", schema, role);
    Py_XDECREF(result);
    return result != NULL;
}

static uint32_t examine(cw_interpreter *interpreter, const char *function, const cw_schema *schema,
                        cw_role role, cw_problems *problems) {
    unsigned count = 0;
    PyObject *found;
    PyObject *result = call_loader(interpreter, function, schema, role);
    if (result && PyArg_ParseTuple(result, "IO!", &count, &PyList_Type, &found)) {
        cw_add_problems(problems, found);
    } else {
        cw_add_exception(problems, schema->root);
    }
    Py_XDECREF(result);
    return count;
}

uint32_t cw_scripts_compile(cw_interpreter *interpreter, const cw_schema *schema, cw_role role,
                            cw_problems *problems) {
    return examine(interpreter, "compile_all", schema, role, problems);
}

uint32_t cw_scripts_check(cw_interpreter *interpreter, const cw_schema *schema, cw_role role,
                          cw_problems *problems) {
    return prepare(interpreter, schema, role, problems)
               ? examine(interpreter, "check", schema, role, problems)
               : 0;
}
