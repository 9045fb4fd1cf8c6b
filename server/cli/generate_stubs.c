/* Describes the schema to common/python/_cellwright_stubs, whose schema.py names the fields. */
#include "server/cli/generate_stubs.h"

#include "common/script/helper.h"
#include "server/cli/commands.h"

#define OWN_FOLDER ".stubs"

static const char *const kinds[] = {
    [CW_TYPE_INT] = "int",           [CW_TYPE_UINT] = "int",       [CW_TYPE_FLOAT] = "float",
    [CW_TYPE_STRING] = "text",       [CW_TYPE_UNICODE] = "text",   [CW_TYPE_BLOB] = "bytes",
    [CW_TYPE_VECTOR] = "vector",     [CW_TYPE_PYTHON] = "any",     [CW_TYPE_PY_DICT] = "dict",
    [CW_TYPE_PY_LIST] = "list",      [CW_TYPE_PY_TUPLE] = "tuple", [CW_TYPE_MAILBOX] = "mailbox",
    [CW_TYPE_ARRAY] = "array",       [CW_TYPE_USER] = "any",       [CW_TYPE_TUPLE] = "fixed array",
    [CW_TYPE_FIXED_DICT] = "record", [CW_TYPE_UDO_REF] = "any",
};

/* Aliases can name a type of any size in a few lines, so a stub stops at this many members. */
enum {
    MOST_NESTED_TYPES = 1000
};

static PyObject *describe_nested(const cw_type *type, int *budget) {
    bool is_opaque = type->implemented_by || --*budget < 0;
    PyObject *fields = PyList_New(0);
    for (uint32_t i = 0; fields && !is_opaque && i < type->field_count; i++) {
        const cw_field *field = &type->fields[i];
        cw_list_take(&fields,
                     Py_BuildValue("sN", field->name, describe_nested(field->type, budget)));
    }
    PyObject *name = type->kind == CW_TYPE_VECTOR ? PyUnicode_FromFormat("Vector%u", type->size)
                                                  : PyUnicode_FromString(type->name);
    PyObject *element =
        type->element && !is_opaque ? describe_nested(type->element, budget) : Py_NewRef(Py_None);
    return Py_BuildValue("sNNNN", is_opaque ? "any" : kinds[type->kind], name, element, fields,
                         PyBool_FromLong(type->allows_none));
}

static PyObject *describe_named(const char *name, const cw_type *type) {
    int budget = MOST_NESTED_TYPES;
    return Py_BuildValue("zN", name, describe_nested(type, &budget));
}

static PyObject *describe_method(const cw_method *method) {
    PyObject *arguments = PyList_New(0);
    for (uint32_t i = 0; arguments && i < method->argument_count; i++) {
        const cw_argument *argument = &method->arguments[i];
        cw_list_take(&arguments, describe_named(argument->name, argument->type));
    }
    return Py_BuildValue("sNNN", method->name, arguments,
                         PyBool_FromLong(method->exposure != CW_NOT_EXPOSED),
                         PyBool_FromLong(method->result_count));
}

static PyObject *describe_part(const cw_entity_type *type, cw_role role) {
    static const unsigned flags[] = {[CW_ROLE_CLIENT] = CW_TO_ANY_CLIENT,
                                     [CW_ROLE_CELL] = CW_ON_CELL,
                                     [CW_ROLE_BASE] = CW_ON_BASE};
    PyObject *properties = PyList_New(0);
    for (uint32_t i = 0; properties && i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (!property->is_of_component && property->flags & flags[role]) {
            cw_list_take(&properties, describe_named(property->name, property->type));
        }
    }
    PyObject *methods = PyList_New(0);
    for (uint32_t i = 0; methods && i < type->method_count[role]; i++) {
        if (!type->methods[role][i].is_of_component) {
            cw_list_take(&methods, describe_method(&type->methods[role][i]));
        }
    }
    return Py_BuildValue("NNN", PyBool_FromLong(type->has_part[role]), properties, methods);
}

static PyObject *describe_type(const cw_entity_type *type) {
    PyObject *lineage = Py_BuildValue("[(sN)]", type->name, PyBool_FromLong(type->is_stock));
    for (uint32_t i = 0; lineage && i < type->ancestor_count; i++) {
        cw_list_take(&lineage, Py_BuildValue("sN", type->ancestors[i],
                                             PyBool_FromLong(i >= type->own_ancestor_count)));
    }
    PyObject *components = PyList_New(0);
    for (uint32_t i = 0; components && i < type->component_count; i++) {
        const cw_component *slot = &type->components[i];
        cw_list_take(&components, Py_BuildValue("sN", slot->name, describe_type(slot->type)));
    }
    return Py_BuildValue("N(NNN)N", lineage, describe_part(type, CW_ROLE_CLIENT),
                         describe_part(type, CW_ROLE_CELL), describe_part(type, CW_ROLE_BASE),
                         components);
}

static PyObject *path_or_none(const char *path) {
    return path ? PyUnicode_DecodeFSDefault(path) : Py_NewRef(Py_None);
}

static PyObject *describe_world(const cw_schema *schema) {
    static const char *const dialects[] = {[CW_DIALECT_CELLWRIGHT] = "cellwright",
                                           [CW_DIALECT_BIGWORLD] = "bigworld",
                                           [CW_DIALECT_KBENGINE] = "kbengine"};
    PyObject *types = PyList_New(0);
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        cw_list_take(&types, describe_type(&schema->types[i]));
    }
    const char *const *folders = schema->script_folder;
    return Py_BuildValue("NsN(NNN)NN", path_or_none(schema->root), dialects[schema->dialect],
                         path_or_none(schema->scripts), path_or_none(folders[CW_ROLE_CLIENT]),
                         path_or_none(folders[CW_ROLE_CELL]), path_or_none(folders[CW_ROLE_BASE]),
                         path_or_none(schema->stock_scripts), types);
}

static int call(const char *module_name, const char *function, const cw_world *world,
                const char *folder, const char *command) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *refusal =
        module ? PyObject_CallMethod(module, function, "NN", describe_world(world->schema),
                                     PyUnicode_DecodeFSDefault(folder))
               : NULL;
    Py_XDECREF(module);
    return cw_status_of_refusal(NULL, command, refusal);
}

static int call_on_own_folder(const char *module_name, const char *function, const cw_world *world,
                              const char *command) {
    char *folder = cw_format("%s/" OWN_FOLDER, world->schema->root);
    int status = call(module_name, function, world, folder, command);
    free(folder);
    return status;
}

int cw_generate_stubs(const cw_world *world, const char *folder) {
    int status = call("_cellwright_stubs.writing", "write", world, folder, "generate");
    if (status == CW_EXIT_OK) {
        printf("%s/cell\n%s/base\n%s/client\n", folder, folder, folder);
    }
    return status;
}

int cw_refresh_stubs(const cw_world *world, const char *command) {
    return call_on_own_folder("_cellwright_stubs.writing", "write", world, command);
}

int cw_check_types(const cw_world *world, const char *command) {
    int status = cw_refresh_stubs(world, command);
    return status == CW_EXIT_OK
               ? call_on_own_folder("_cellwright_stubs.checking", "run_mypy", world, command)
               : status;
}
