/* Shows a level to _cellwright_host/levels.py. Nothing here needs a running world. */
#include "server/script/internal.h"

#include "common/schema/placement/placement.h"
#include "common/script/helper.h"

static void free_level(PyObject *capsule) {
    cw_level_free(PyCapsule_GetPointer(capsule, CW_LEVEL_CAPSULE));
}

/* Takes over `value`. Releases the dict, and makes it NULL, on failure. */
static void put(PyObject **dict, const char *name, PyObject *value) {
    if (!value || PyDict_SetItemString(*dict, name, value) < 0) {
        Py_CLEAR(*dict);
    }
    Py_XDECREF(value);
}

static PyObject *lenient_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *point(cw_vec3 value) {
    return Py_BuildValue("ddd", value.x, value.y, value.z);
}

static PyObject *describe_problems(const cw_problems *problems) {
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < problems->list.count; i++) {
        const cw_problem *problem = &problems->list.items[i];
        cw_list_take(&list,
                     Py_BuildValue("NNIN", PyBool_FromLong(problem->severity == CW_SEVERITY_ERROR),
                                   PyUnicode_DecodeFSDefault(problem->file), problem->line,
                                   lenient_text(problem->message)));
    }
    return list;
}

static PyObject *describe_level(cw_level *level) {
    const cw_bounds *bounds = &level->models[0].bounds;
    return Py_BuildValue("{sN ss ss sN sN sN}", "native",
                         PyCapsule_New(level, CW_LEVEL_CAPSULE, free_level), "format",
                         cw_level_format_name(level->format), "game", cw_game_name(level->game),
                         "guess", lenient_text(level->is_game_guessed ? level->game_reason : ""),
                         "mins", point(bounds->mins), "maxs", point(bounds->maxs));
}

/* (path, game, unitsPerMetre) gives the level's facts or None, and its problems. */
static PyObject *read_level(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *path = NULL;
    const char *game = NULL;
    cw_level_options options = {0};
    if (!PyArg_ParseTuple(arguments, "O&sd", PyUnicode_FSConverter, &path, &game,
                          &options.units_per_metre)) {
        return NULL;
    }
    options.game = cw_game_from_name(game);
    cw_problems problems = {0};
    cw_level *level = cw_level_load(PyBytes_AS_STRING(path), &options, &problems);
    PyObject *result = Py_BuildValue("NN", level ? describe_level(level) : Py_NewRef(Py_None),
                                     describe_problems(&problems));
    cw_problems_free(&problems);
    Py_DECREF(path);
    return result;
}

typedef struct planner {
    const cw_schema *schema;
    const cw_level *level;
    cw_placement_rules rules;
    cw_converter converter;
} planner;

static PyObject *describe_keys(const cw_level_entity *entity) {
    PyObject *keys = PyDict_New();
    for (uint32_t i = 0; keys && i < entity->key_count; i++) {
        char *name = cw_fold_case(cw_copy_string(entity->keys[i].name));
        put(&keys, name, lenient_text(entity->keys[i].value));
        free(name);
    }
    return keys;
}

/* Adds the key's value to `values`, or why it has none to `faults`. */
static void convert(const planner *self, const cw_level_entity *entity, const cw_property *property,
                    PyObject **values, PyObject **faults) {
    cw_value value;
    cw_error error;
    if (!*values || !*faults) {
        return;
    }
    if (cw_placed_property(self->level, entity, property, &value, &error)) {
        put(values, property->name, cw_value_to_python(&self->converter, property->type, &value));
        cw_value_free(&value);
    } else if (*error.message) {
        put(faults, property->name, lenient_text(error.message));
    }
}

static PyObject *convert_keys(const planner *self, const cw_level_entity *entity,
                              const cw_entity_type *type, cw_fate fate) {
    static const cw_type text = {.kind = CW_TYPE_UNICODE, .name = "UNICODE"};
    static const cw_type number = {.kind = CW_TYPE_FLOAT, .name = "FLOAT64", .size = 8};
    static const cw_property attributes[] = {
        {.name = "targetname", .type = &text}, {.name = "target", .type = &text},
        {.name = "killtarget", .type = &text}, {.name = "message", .type = &text},
        {.name = "delay", .type = &number},
    };
    PyObject *values = PyDict_New();
    PyObject *faults = PyDict_New();
    bool is_created = type && fate != CW_FATE_FILTERED;
    for (uint32_t i = 0; is_created && i < type->property_count; i++) {
        if (fate == CW_FATE_CLIENT || type->properties[i].flags & CW_ON_CELL) {
            convert(self, entity, &type->properties[i], &values, &faults);
        }
    }
    for (size_t i = 0; is_created && fate == CW_FATE_SERVER && i < CW_COUNT_OF(attributes); i++) {
        const cw_property *declared = cw_find_property(type, attributes[i].name);
        if (!declared || !(declared->flags & CW_ON_CELL)) {
            convert(self, entity, &attributes[i], &values, &faults);
        }
    }
    return Py_BuildValue("NN", values, faults);
}

static PyObject *describe_entity(const planner *self, const cw_level_entity *entity) {
    static const char *const fates[] = {[CW_FATE_SERVER] = "server",
                                        [CW_FATE_CLIENT] = "client",
                                        [CW_FATE_FILTERED] = "filtered",
                                        [CW_FATE_UNKNOWN] = "unknown"};
    const cw_entity_type *type = cw_type_of_classname(self->schema, entity->classname);
    cw_fate fate = cw_placed_fate(self->level, entity, type, self->rules);
    bool clients_know = type && type->has_part[CW_ROLE_CLIENT] &&
                        type == cw_find_class(self->schema, entity->classname);
    cw_direction direction = entity->direction;
    return Py_BuildValue("NIszNN(fff)iINN", lenient_text(entity->classname), entity->line,
                         fates[fate], type ? type->name : NULL, PyBool_FromLong(clients_know),
                         point(entity->origin), direction.roll, direction.pitch, direction.yaw,
                         entity->model, cw_placed_spawnflags(entity), describe_keys(entity),
                         convert_keys(self, entity, type, fate));
}

/* (schema, level, skill, deathmatch) gives the arguments of a `Placed` for each entity. */
static PyObject *plan_level(PyObject *module, PyObject *arguments) {
    const cw_module_state *state = PyModule_GetState(module);
    planner self = {.converter = {.interpreter = state->interpreter, .skips_converters = true}};
    PyObject *schema = NULL;
    PyObject *level = NULL;
    int deathmatch = 0;
    if (!PyArg_ParseTuple(arguments, "OOIp", &schema, &level, &self.rules.skill, &deathmatch) ||
        !(self.schema = PyCapsule_GetPointer(schema, CW_SCHEMA_CAPSULE)) ||
        !(self.level = PyCapsule_GetPointer(level, CW_LEVEL_CAPSULE))) {
        return NULL;
    }
    self.rules.deathmatch = deathmatch;
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < self.level->entity_count; i++) {
        cw_list_take(&list, describe_entity(&self, &self.level->entities[i]));
    }
    return list;
}

int cw_level_reader_add_functions(PyObject *module) {
    static const PyMethodDef functions[] = {
        {"_readLevel", read_level, METH_VARARGS, NULL},
        {"_planLevel", plan_level, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, (PyMethodDef *)functions);
}
