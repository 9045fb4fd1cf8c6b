#include "server/cli/pack_sources.h"

#include "common/schema/load/loader.h"
#include "common/script/helper.h"

static PyObject *path_or_none(const char *path) {
    return path ? PyUnicode_DecodeFSDefault(path) : Py_NewRef(Py_None);
}

static PyObject *describe_element(const cw_xml *element) {
    PyObject *children = PyList_New(0);
    for (const cw_xml *child = element->children; children && child; child = child->next) {
        cw_list_take(&children, describe_element(child));
    }
    return Py_BuildValue("ssN", element->name, element->text, children);
}

/* A definition's address names it. */
static PyObject *key_of(const cw_definition *definition) {
    return PyLong_FromVoidPtr((void *)definition);
}

/* The section and name of each member that this file itself shows to clients. */
static PyObject *describe_visible(const cw_definition *definition) {
    static const char *const sections[] = {"ClientMethods", "CellMethods", "BaseMethods"};
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < definition->properties.count; i++) {
        const cw_property *property = &definition->properties.items[i].property;
        if (property->flags & CW_TO_ANY_CLIENT) {
            cw_list_take(&list, Py_BuildValue("ss", "Properties", property->name));
        }
    }
    for (uint32_t i = 0; list && i < definition->methods.count; i++) {
        const cw_method *method = &definition->methods.items[i];
        if (method->role == CW_ROLE_CLIENT || method->exposure != CW_NOT_EXPOSED) {
            cw_list_take(&list, Py_BuildValue("ss", sections[method->role], method->name));
        }
    }
    return list;
}

static PyObject *describe_definition(const cw_definition *definition) {
    PyObject *interfaces = PyList_New(0);
    for (uint32_t i = 0; interfaces && i < definition->interfaces.count; i++) {
        cw_list_take(&interfaces, key_of(definition->interfaces.items[i]));
    }
    PyObject *slots = PyList_New(0);
    for (uint32_t i = 0; slots && i < definition->components.count; i++) {
        const cw_component_slot *slot = &definition->components.items[i];
        const cw_entity_type *type = slot->definition->component_type;
        cw_list_take(&slots, Py_BuildValue("sNi", slot->name, key_of(slot->definition),
                                           type && type->has_part[CW_ROLE_CLIENT]));
    }
    return Py_BuildValue("NsNNNNNN", key_of(definition), definition->name,
                         path_or_none(definition->root->source.file),
                         describe_element(definition->root), describe_visible(definition),
                         key_of(definition->parent), interfaces, slots);
}

static PyObject *describe_type(const cw_loader *loader, const cw_entity_type *type) {
    const bool *parts = type->has_part;
    return Py_BuildValue("sNi(iii)s", type->name,
                         key_of(loader->listed.items[type->index].definition), type->is_stock,
                         parts[CW_ROLE_CLIENT], parts[CW_ROLE_CELL], parts[CW_ROLE_BASE],
                         type->client_type->name);
}

static void add_list(cw_loader *loader, PyObject **lists, const char *folder, const char *name) {
    const char *path = cw_join_path(&loader->scratch, folder, name);
    const cw_xml *root = *lists && cw_path_exists(path) ? cw_read_xml(loader, path) : NULL;
    if (root) {
        cw_list_take(lists, Py_BuildValue("NN", path_or_none(path), describe_element(root)));
    }
}

/* The files of aliases, stock's list of types, and BigWorld's of components. */
static PyObject *describe_lists(cw_loader *loader) {
    static const char *const names[] = {"alias.xml", "alias_ext.xml", "types.xml"};
    PyObject *lists = PyList_New(0);
    for (uint32_t folder = 0; folder < loader->def_folders.count; folder++) {
        for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
            add_list(loader, &lists, loader->def_folders.items[folder], names[i]);
        }
    }
    if (loader->stock_defs) {
        add_list(loader, &lists, loader->stock_defs, "entities.xml");
    }
    if (loader->schema->dialect == CW_DIALECT_BIGWORLD) {
        add_list(loader, &lists, loader->schema->scripts, "components.xml");
    }
    return lists;
}

static void describe(void *result, cw_loader *loader) {
    static const char *const dialects[] = {[CW_DIALECT_CELLWRIGHT] = "cellwright",
                                           [CW_DIALECT_BIGWORLD] = "bigworld",
                                           [CW_DIALECT_KBENGINE] = "kbengine"};
    const cw_schema *schema = loader->schema;
    PyObject *definitions = PyList_New(0);
    for (uint32_t i = 0; definitions && i < loader->definitions.count; i++) {
        cw_list_take(&definitions, describe_definition(loader->definitions.items[i]));
    }
    PyObject *types = PyList_New(0);
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        cw_list_take(&types, describe_type(loader, &schema->types[i]));
    }
    *(PyObject **)result = Py_BuildValue(
        "siNNNNNNN", dialects[schema->dialect], loader->puts_own_members_first,
        path_or_none(schema->root), path_or_none(schema->scripts),
        path_or_none(schema->script_folder[CW_ROLE_CLIENT]), path_or_none(schema->stock_scripts),
        definitions, types, describe_lists(loader));
}

PyObject *cw_describe_sources(const cw_schema *schema) {
    PyObject *result = NULL;
    cw_problems problems = {0};
    cw_schema_options options = {
        .extends = schema->stock_scripts ? "stock" : "", .inspect = describe, .context = &result};
    cw_schema_free(cw_schema_load_with(schema->root, options, &problems));
    cw_problems_free(&problems);
    if (!result && !PyErr_Occurred()) {
        PyErr_SetString(PyExc_RuntimeError, "the definitions changed while they were being read");
    }
    return result;
}
