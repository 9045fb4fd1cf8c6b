#include "common/script/settings_loader.h"

#include "common/script/internal.h"

typedef enum field_kind {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_COUNT,
    FIELD_SWITCH,
} field_kind;

typedef struct field {
    const char *name;
    field_kind kind;
    size_t offset, size;
} field;

#define MEMBER(name) (((cw_settings *)NULL)->name)
#define KIND_OF(member)                                                                            \
    _Generic((member), char * : FIELD_TEXT, double : FIELD_NUMBER, uint32_t : FIELD_COUNT, bool : FIELD_SWITCH)
#define FIELD(name)                                                                                \
    { #name, KIND_OF(MEMBER(name)), offsetof(cw_settings, name), sizeof MEMBER(name) }

static const field fields[] = {
    FIELD(player),
    FIELD(extends),
    FIELD(level),
    FIELD(game),
    FIELD(units_per_metre),
    FIELD(skill),
    FIELD(deathmatch),
    FIELD(assets),
    FIELD(tick_rate),
    FIELD(max_entities),
    FIELD(max_clients),
    FIELD(dormancy),
    FIELD(huge_pages),
    FIELD(interest.radius),
    FIELD(interest.margin),
    FIELD(interest.cache_entities),
    FIELD(interest.cache_seconds),
    FIELD(interest.vectorised),
    FIELD(movement.top_speed),
    FIELD(movement.tolerance),
    FIELD(movement.jump_speed),
    FIELD(movement.rewind_seconds),
    FIELD(movement.inputs_only),
    FIELD(net.bytes_per_second),
    FIELD(net.timeout_seconds),
    FIELD(net.calls_per_second),
    FIELD(net.thrifty_clients),
    FIELD(net.overload_levels),
    FIELD(net.allow_guests),
    FIELD(net.websocket),
    FIELD(net.origins),
    FIELD(net.trusted_proxies),
    FIELD(net.connections_per_address),
    FIELD(net.page),
    FIELD(admin.hosts),
    FIELD(log.format),
    FIELD(log.level),
    FIELD(accounts.allow_registering),
    FIELD(accounts.registrations_per_hour),
    FIELD(accounts.shortest_password),
    FIELD(accounts.hash_threads),
    FIELD(accounts.token_keys),
    FIELD(accounts.token_audience),
    FIELD(accounts.token_seconds),
    FIELD(script.time_limit),
    FIELD(script.call_timeout),
    FIELD(script.venv),
    FIELD(cluster.lease_seconds),
    FIELD(cluster.least_load),
    FIELD(cluster.first_border_x),
    FIELD(cluster.first_border_z),
    FIELD(cluster.margin),
    FIELD(cluster.ghost_distance),
    FIELD(cluster.handovers_per_tick),
    FIELD(cluster.drain_seconds),
    FIELD(cluster.name),
    FIELD(cluster.nats),
    FIELD(cluster.nats_credentials),
    FIELD(cluster.nats_ca),
    FIELD(cluster.nats_certificate),
    FIELD(cluster.nats_key),
    FIELD(store.url),
    FIELD(store.shutdown_seconds),
};

static void store_text(char *out, const field *entry, PyObject *value) {
    PyObject *bytes = PyUnicode_EncodeFSDefault(value);
    if (bytes && (size_t)PyBytes_GET_SIZE(bytes) >= entry->size) {
        PyErr_Format(PyExc_ValueError, "%s is longer than %zu bytes", entry->name, entry->size - 1);
    } else if (bytes) {
        memcpy(out, PyBytes_AS_STRING(bytes), (size_t)PyBytes_GET_SIZE(bytes) + 1);
    }
    Py_XDECREF(bytes);
}

static bool store(cw_settings *settings, const field *entry, PyObject *values) {
    PyObject *value = PyMapping_GetItemString(values, entry->name);
    if (!value) {
        return false;
    }
    void *out = (char *)settings + entry->offset;
    switch (entry->kind) {
    case FIELD_TEXT:
        store_text(out, entry, value);
        break;
    case FIELD_NUMBER:
        *(double *)out = PyFloat_AsDouble(value);
        break;
    case FIELD_COUNT:
        *(uint32_t *)out = (uint32_t)PyLong_AsUnsignedLong(value);
        break;
    case FIELD_SWITCH:
        *(bool *)out = value == Py_True;
        break;
    }
    Py_DECREF(value);
    return !PyErr_Occurred();
}

/* From each type's name to whether it can be a player: it has a client part, and another. */
static PyObject *describe_types(const cw_schema *schema) {
    PyObject *types = PyDict_New();
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        bool can_play = type->has_part[CW_ROLE_CLIENT] && !cw_is_client_only(type);
        if (PyDict_SetItemString(types, type->name, can_play ? Py_True : Py_False) < 0) {
            Py_CLEAR(types);
        }
    }
    return types;
}

/* From each text's name to the most bytes that it may have. */
static PyObject *describe_sizes(void) {
    PyObject *sizes = PyDict_New();
    for (size_t i = 0; sizes && i < CW_COUNT_OF(fields); i++) {
        if (fields[i].kind == FIELD_TEXT) {
            PyObject *size = PyLong_FromSize_t(fields[i].size - 1);
            if (!size || PyDict_SetItemString(sizes, fields[i].name, size) < 0) {
                Py_CLEAR(sizes);
            }
            Py_XDECREF(size);
        }
    }
    return sizes;
}

static PyObject *describe_assignments(cw_overrides overrides) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < overrides.assignment_count; i++) {
        PyObject *text = PyUnicode_DecodeFSDefault(overrides.assignments[i]);
        if (!text || PyList_Append(list, text) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(text);
    }
    return list;
}

bool cw_settings_load(cw_settings *settings, const cw_schema *schema, cw_overrides overrides,
                      cw_problems *problems) {
    *settings = (cw_settings){0};
    PyObject *values, *found;
    PyObject *result = cw_call_helper(
        "settings_reader", "read", "(NNNNONNN)", PyUnicode_DecodeFSDefault(schema->root),
        PyBool_FromLong(schema->dialect != CW_DIALECT_CELLWRIGHT), describe_types(schema),
        describe_assignments(overrides), overrides.values ? overrides.values : Py_None,
        PyBool_FromLong(schema->stock_scripts != NULL),
        PyBool_FromLong(schema->dialect == CW_DIALECT_KBENGINE), describe_sizes());
    bool ok =
        result && PyArg_ParseTuple(result, "O!O!", &PyDict_Type, &values, &PyList_Type, &found);
    assert(!ok || PyDict_GET_SIZE(values) == (Py_ssize_t)CW_COUNT_OF(fields));
    for (size_t i = 0; ok && i < CW_COUNT_OF(fields); i++) {
        ok = store(settings, &fields[i], values);
    }
    ok = ok ? cw_add_problems(problems, found) == 0 : cw_add_exception(problems, schema->root);
    Py_XDECREF(result);
    return ok;
}
