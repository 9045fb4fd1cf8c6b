/* `cellData`: the dict in which a base entity keeps its cell part while that does not exist. */
#include "server/base_script/internal.h"

#include "common/script/vector.h"
#include "common/wire/motion.h"

static bool is_place(const char *name) {
    return !strcmp(name, "position") || !strcmp(name, "direction") || !strcmp(name, "spaceID");
}

static const cw_property *cell_property(const cw_entity_type *type, const char *name) {
    const cw_property *property = cw_find_property(type, name);
    return property && property->flags & CW_ON_CELL ? property : NULL;
}

bool cw_is_cell_data(const cw_entity_type *type, const char *name) {
    return type->has_part[CW_ROLE_CELL] &&
           (cw_find_property(type, name) ? cell_property(type, name) != NULL : is_place(name));
}

/* A component's property `slot.name` is `data["slot"]["name"]`. Takes the value. */
static bool put(PyObject *data, const char *name, PyObject *value) {
    const char *dot = strchr(name, '.');
    PyObject *slot = value && dot ? PyUnicode_FromStringAndSize(name, dot - name) : NULL;
    PyObject *empty = slot ? PyDict_New() : NULL;
    PyObject *inner = !dot ? data : empty ? PyDict_SetDefault(data, slot, empty) : NULL;
    bool is_ok = value && inner && PyMapping_SetItemString(inner, dot ? dot + 1 : name, value) == 0;
    Py_XDECREF(empty);
    Py_XDECREF(slot);
    Py_XDECREF(value);
    return is_ok;
}

bool cw_cell_data_set(cw_base_object *self, const char *name, PyObject *value) {
    return !self->cell_data || put(self->cell_data, name, Py_NewRef(value));
}

static bool put_place(const cw_base_runtime *runtime, PyObject *data, const cw_cell_state *state) {
    const cw_interpreter *interpreter = runtime->interpreter;
    cw_vec3 angles = {state->direction.roll, state->direction.pitch, state->direction.yaw};
    /* In our own dialect, a part that has no place yet starts where players do. */
    bool starts = cw_is_own_dialect(runtime);
    return put(data, "position",
               starts && !state->has_position ? Py_NewRef(Py_None)
                                              : cw_vector3_new(interpreter, state->position)) &&
           put(data, "direction",
               starts && !state->has_direction ? Py_NewRef(Py_None)
                                               : cw_vector3_new(interpreter, angles)) &&
           put(data, "spaceID", PyLong_FromUnsignedLong(state->space));
}

bool cw_cell_data_fill(cw_base_object *self, const cw_cell_state *state) {
    static const cw_cell_state defaults;
    const cw_entity_type *type = self->type;
    const cw_converter *converter = &self->runtime->binding.converter;
    self->has_had_cell |= state != NULL;
    self->is_cell_data_loaded = false;
    state = state ? state : &defaults;
    const cw_value **given = (const cw_value **)cw_alloc(type->property_count, sizeof(cw_value *));
    for (uint32_t i = 0; i < state->values.count; i++) {
        given[state->values.items[i].index] = &state->values.items[i].value;
    }
    PyObject *data = PyDict_New();
    bool is_ok = data && put_place(self->runtime, data, state);
    for (uint32_t i = 0; is_ok && i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        const cw_value *value = given[i] ? given[i] : &property->default_value;
        is_ok = !(property->flags & CW_ON_CELL) ||
                put(data, property->name, cw_value_to_python(converter, property->type, value));
    }
    free((void *)given);
    if (is_ok && self->entity) {
        Py_XSETREF(self->cell_data, Py_NewRef(data));
    }
    Py_XDECREF(data);
    return is_ok;
}

static bool read_place(const cw_base_runtime *runtime, const char *name, PyObject *value,
                       cw_cell_state *state) {
    const cw_interpreter *interpreter = runtime->interpreter;
    if (value == Py_None) {
        return true;
    }
    if (!strcmp(name, "position")) {
        state->has_position = true;
        return cw_vec3_from_python_within(interpreter, value, "cellData['position']",
                                          CW_MAX_COORDINATE, &state->position);
    }
    if (!strcmp(name, "spaceID")) {
        double space = 0;
        bool is_ok =
            cw_number_from_python(interpreter, value, "cellData['spaceID']", 0, INT32_MAX, &space);
        state->space = is_ok ? (uint32_t)space : 0;
        return is_ok;
    }
    cw_vec3 angles;
    state->has_direction = cw_vec3_from_python_within(interpreter, value, "cellData['direction']",
                                                      CW_MAX_COORDINATE, &angles);
    if (state->has_direction) {
        state->direction =
            (cw_direction){(float)cw_wrap_angle(angles.x), (float)cw_wrap_angle(angles.y),
                           (float)cw_wrap_angle(angles.z)};
    }
    return state->has_direction;
}

static bool read_property(const cw_base_object *self, const cw_property *property, PyObject *object,
                          cw_cell_state *state) {
    char what[160];
    snprintf(what, sizeof what, "cellData['%s']", property->name);
    cw_value value;
    if (!cw_value_from_python(&self->runtime->binding.converter, property->type, object, what,
                              &value)) {
        return false;
    }
    bool is_its_own = self->has_had_cell && (property->is_persistent || !self->is_cell_data_loaded);
    if (is_its_own || !cw_value_equals(&value, &property->default_value)) {
        cw_array_push(&state->values, (cw_indexed_value){property->index, value});
    } else {
        cw_value_free(&value);
    }
    return true;
}

static bool read_items(const cw_base_object *self, PyObject *data, const char *prefix,
                       cw_cell_state *state);

static bool read_item(const cw_base_object *self, const char *name, PyObject *value,
                      cw_cell_state *state) {
    const cw_property *property = cell_property(self->type, name);
    if (property) {
        return read_property(self, property, value, state);
    }
    if (is_place(name)) {
        return read_place(self->runtime, name, value, state);
    }
    if (cw_find_component(self->type, name)) {
        char *prefix = cw_format("%s.", name);
        bool is_ok = read_items(self, value, prefix, state);
        free(prefix);
        return is_ok;
    }
    /* Other engines' scripts keep notes of their own here. */
    if (cw_is_own_dialect(self->runtime)) {
        PyErr_Format(PyExc_TypeError, "cellData has '%s', which is no cell property of %s", name,
                     self->type->name);
    }
    return !PyErr_Occurred();
}

static bool read_items(const cw_base_object *self, PyObject *data, const char *prefix,
                       cw_cell_state *state) {
    PyObject *items = PyMapping_Items(data);
    bool is_ok = items != NULL;
    for (Py_ssize_t i = 0; is_ok && i < PyList_GET_SIZE(items); i++) {
        const char *key = NULL;
        PyObject *value = NULL;
        is_ok = PyArg_Parse(PyList_GET_ITEM(items, i), "(sO);cellData's keys must be str", &key,
                            &value);
        char *name = is_ok ? cw_format("%s%s", prefix, key) : NULL;
        is_ok = is_ok && read_item(self, name, value, state);
        free(name);
    }
    Py_XDECREF(items);
    return is_ok;
}

bool cw_cell_data_read(cw_base_object *self, cw_cell_state *state) {
    return !self->cell_data || read_items(self, self->cell_data, "", state);
}

bool cw_create_cell_part(PyObject *object, cw_cell_state state) {
    cw_base_object *self = (cw_base_object *)object;
    cw_error error;
    bool is_ok =
        cw_base_resolve(object) && cw_cell_data_read(self, &state) && cw_base_resolve(object);
    if (is_ok) {
        state.is_proxy = self->entity->is_proxy;
        cw_base_lend_row(self, &state);
        is_ok = (self->type->has_part[CW_ROLE_CELL]
                     ? cw_base_create_cell(self->entity, &state, &error)
                     : cw_fail(&error, "%s has no cell script or cell member", self->type->name)) ||
                cw_raise_error(&error);
    }
    cw_cell_state_free(&state);
    return is_ok;
}
