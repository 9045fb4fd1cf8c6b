/* `createEntity`, `spawn` and `destroyEntity`. */
#include "client/script/internal.h"

#include "common/script/core.h"

/* Borrowed. All but the type may be NULL. */
typedef struct order {
    const char *type;
    int vehicle;
    PyObject *position, *direction, *properties;
} order;

/* Moves the declared properties out of `given`, and leaves what become plain attributes. */
static bool take_properties(const cw_client_scripts *scripts, const cw_entity_type *type,
                            PyObject *given, cw_value *values) {
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        PyObject *object = Py_XNewRef(PyDict_GetItemString(given, property->name));
        if (!object) {
            values[i] = cw_value_copy(&property->default_value);
            continue;
        }
        bool ok = PyDict_DelItemString(given, property->name) == 0 &&
                  cw_value_from_python(&scripts->converter, property->type, object, property->name,
                                       &values[i]);
        Py_DECREF(object);
        if (!ok) {
            return false;
        }
    }
    return true;
}

static int32_t create_with(cw_scripted_client *scripted, const cw_entity_type *type,
                           const cw_pose *pose, PyObject *given) {
    cw_value values = cw_value_of_items(CW_VALUE_LIST, type->property_count);
    int32_t id = 0;
    cw_visual visual = {0};
    int is_visual = take_properties(scripted->scripts, type, given, values.items)
                        ? cw_visual_take_keywords(scripted->scripts->interpreter, given, &visual)
                        : -1;
    if (is_visual >= 0) {
        scripted->new_attributes = given;
        id = cw_client_create_from_values(scripted->client, type, pose, is_visual ? &visual : NULL,
                                          values.items);
        scripted->new_attributes = NULL;
        values.count = 0;
        if (!id) {
            PyErr_Format(scripted->scripts->interpreter->core->spawn_error, "%s",
                         cw_client_error(scripted->client));
        }
    }
    cw_value_free(&values);
    return id;
}

/* 0 with an exception set. */
static int32_t create(cw_client_module *module, const order *wanted) {
    cw_scripted_client *scripted = cw_current_client(module);
    cw_pose pose = {.vehicle = wanted->vehicle};
    if (!scripted ||
        (wanted->position && !cw_pose_read_position(module, wanted->position, &pose)) ||
        (wanted->direction && !cw_pose_read_direction(module, wanted->direction, &pose))) {
        return 0;
    }
    const cw_entity_type *type = cw_client_only_type(scripted->client, wanted->type);
    if (!type) {
        PyErr_Format(PyExc_ValueError, "%s", cw_client_error(scripted->client));
        return 0;
    }
    PyObject *given = PyDict_New();
    bool has_properties = wanted->properties && wanted->properties != Py_None;
    int32_t id = given && (!has_properties || PyDict_Update(given, wanted->properties) == 0)
                     ? create_with(scripted, type, &pose, given)
                     : 0;
    Py_XDECREF(given);
    return id;
}

static void take_keyword(PyObject *keywords, PyObject *rest, const char *name, PyObject **out) {
    PyObject *value = PyDict_GetItemString(keywords, name);
    if (value && !*out) {
        *out = value;
        PyDict_DelItemString(rest, name);
    }
}

/* (type, position=(0, 0, 0), direction=(0, 0, 0), **properties) */
static int32_t create_from_keywords(PyObject *module, PyObject *arguments, PyObject *keywords) {
    order wanted = {0};
    if (!PyArg_ParseTuple(arguments, "s|OO", &wanted.type, &wanted.position, &wanted.direction)) {
        return 0;
    }
    if (keywords) {
        wanted.properties = PyDict_Copy(keywords);
        if (!wanted.properties) {
            return 0;
        }
        take_keyword(keywords, wanted.properties, "position", &wanted.position);
        take_keyword(keywords, wanted.properties, "direction", &wanted.direction);
    }
    int32_t id = create(PyModule_GetState(module), &wanted);
    Py_XDECREF(wanted.properties);
    return id;
}

/* BigWorld's form. A client is in one space at a time, so `spaceID` says nothing. */
static int32_t create_in_space(PyObject *module, PyObject *arguments, PyObject *keywords) {
    char *names[] = {"type", "spaceID", "vehicleID", "position", "direction", "properties", NULL};
    order wanted = {0};
    long long space;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "sLiOO|O:createEntity", names,
                                     &wanted.type, &space, &wanted.vehicle, &wanted.position,
                                     &wanted.direction, &wanted.properties)) {
        return 0;
    }
    return create(PyModule_GetState(module), &wanted);
}

PyObject *cw_py_create_entity(PyObject *module, PyObject *arguments, PyObject *keywords) {
    bool has_space =
        PyTuple_GET_SIZE(arguments) > 1 && PyLong_Check(PyTuple_GET_ITEM(arguments, 1));
    int32_t id = (has_space ? create_in_space : create_from_keywords)(module, arguments, keywords);
    return id ? PyLong_FromLong(id) : NULL;
}

PyObject *cw_py_spawn_client_only(PyObject *module, PyObject *arguments, PyObject *keywords) {
    int32_t id = create_from_keywords(module, arguments, keywords);
    return id ? cw_entity_object(cw_current_client(PyModule_GetState(module)), id) : NULL;
}

PyObject *cw_destroy_client_only(cw_scripted_client *scripted, int32_t id) {
    if (!cw_client_destroy_entity(scripted->client, id)) {
        return PyErr_Format(PyExc_ValueError, "%s", cw_client_error(scripted->client));
    }
    Py_RETURN_NONE;
}

PyObject *cw_py_destroy_entity(PyObject *module, PyObject *entity) {
    cw_client_module *state = PyModule_GetState(module);
    if (PyObject_TypeCheck(entity, state->entity_type)) {
        cw_client_entity *object = (cw_client_entity *)entity;
        return cw_client_entity_replica(object) ? cw_destroy_client_only(object->owner, object->id)
                                                : NULL;
    }
    int id;
    cw_scripted_client *scripted = PyArg_Parse(entity, "i", &id) ? cw_current_client(state) : NULL;
    return scripted ? cw_destroy_client_only(scripted, id) : NULL;
}
