/* `spawnTemporary`. No entity or script object is made: the properties go straight to the wire. */
#include "server/script/internal.h"

#include "server/witness/temporary.h"

static const cw_type layers_type = {.kind = CW_TYPE_UINT, .size = 4, .name = "UINT32"};

static const cw_property *sent_property(const cw_entity_type *type, PyObject *name) {
    const char *text = PyUnicode_AsUTF8(name);
    const cw_property *property = text ? cw_find_property(type, text) : NULL;
    bool is_sent =
        property && property->flags & CW_TO_OTHER_CLIENTS && property->wire_index != CW_NOT_ON_WIRE;
    return is_sent ? property : NULL;
}

static bool is_layers(const cw_entity_type *type, PyObject *name) {
    return !PyUnicode_CompareWithASCIIString(name, "layers") && !cw_find_property(type, "layers");
}

/* `values` has one for each property, and then the layers. */
static bool read_values(const cw_runtime *runtime, const cw_entity_type *type, PyObject *given,
                        bool is_strict, cw_value *values) {
    PyObject *name = NULL;
    PyObject *object = NULL;
    for (Py_ssize_t at = 0; given && PyDict_Next(given, &at, &name, &object);) {
        const cw_property *property = sent_property(type, name);
        if (property || is_layers(type, name)) {
            cw_value *value = &values[property ? property->index : type->property_count];
            cw_value_free(value);
            if (!cw_value_from_python(&runtime->converter, property ? property->type : &layers_type,
                                      object, property ? property->name : "layers", value)) {
                return false;
            }
        } else if (is_strict) {
            PyErr_Format(PyExc_TypeError, "%s has no property %R that other clients see",
                         type->name, name);
            return false;
        }
    }
    return true;
}

static bool send(cw_runtime *runtime, const cw_spawn_request *request, const cw_value *values) {
    cw_motion pose = {.position = request->position, .direction = request->direction};
    uint32_t layers = (uint32_t)values[request->type->property_count].integer;
    cw_error error;
    cw_temporary *temporary = cw_temporary_create(request->type, &pose, values, &error);
    if (!temporary) {
        PyErr_SetString(runtime->interpreter->core->range_error, error.message);
        return false;
    }
    if (!cw_cell_spawn_temporary(runtime->cell, temporary, request->space, request->position,
                                 layers, &error)) {
        PyErr_SetString(runtime->interpreter->core->spawn_error, error.message);
        return false;
    }
    return true;
}

static bool spawn(cw_runtime *runtime, const cw_spawn_request *request, PyObject *given) {
    const cw_entity_type *type = request->type;
    if (!type->has_part[CW_ROLE_CLIENT]) {
        PyErr_Format(runtime->interpreter->core->spawn_error,
                     "%s is server-only, so no client would hear of a temporary one", type->name);
        return false;
    }
    cw_value values = cw_value_of_items(CW_VALUE_LIST, type->property_count + 1);
    for (uint32_t i = 0; i < type->property_count; i++) {
        values.items[i] = cw_value_copy(&type->properties[i].default_value);
    }
    values.items[type->property_count] = (cw_value){.kind = CW_VALUE_INT, .integer = 1};
    PyObject *class_defaults = runtime->classes[type->index].defaults;
    bool is_ok = read_values(runtime, type, class_defaults, false, values.items) &&
                 read_values(runtime, type, given, true, values.items) &&
                 send(runtime, request, values.items);
    cw_value_free(&values);
    return is_ok;
}

PyObject *cw_py_spawn_temporary(PyObject *module, PyObject *arguments, PyObject *keywords) {
    cw_runtime *runtime = cw_running(PyModule_GetState(module));
    PyObject *given = !runtime ? NULL : keywords ? PyDict_Copy(keywords) : PyDict_New();
    cw_spawn_request request;
    bool is_ok = given &&
                 cw_read_spawn(runtime, "OO|OO:spawnTemporary", arguments, given, &request) &&
                 spawn(runtime, &request, given);
    Py_XDECREF(given);
    return is_ok ? Py_NewRef(Py_None) : NULL;
}
