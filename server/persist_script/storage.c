/* The storage's life, and its calls into `cellwright.storage.host`. */
#include "server/persist_script/internal.h"

#include "common/script/watchdog.h"

#define START_UP_PATIENCE (60 * CW_SECOND)

cw_storage *cw_storage_of(PyObject *native) {
    cw_storage *storage = ((cw_native_storage *)native)->storage;
    if (!storage) {
        PyErr_SetString(PyExc_RuntimeError, "this world has ended");
    }
    return storage;
}

const cw_entity_type *cw_storage_type(const cw_storage *storage, unsigned index) {
    const cw_schema *schema = storage->config.schema;
    if (index >= schema->type_count) {
        PyErr_Format(PyExc_IndexError, "there is no type %u", index);
        return NULL;
    }
    return &schema->types[index];
}

static PyObject *create_native(cw_storage *storage) {
    PyType_Slot slots[] = {{0, NULL}};
    PyType_Spec spec = {"cellwright.NativeStorage", sizeof(cw_native_storage), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);
    const PyMethodDef *subjects[] = {cw_storage_entity_methods, cw_storage_request_methods,
                                     cw_storage_undo_methods};
    for (size_t i = 0; i < CW_COUNT_OF(subjects); i++) {
        for (const PyMethodDef *each = subjects[i]; type && each->ml_name; each++) {
            PyObject *method = PyDescr_NewMethod(type, (PyMethodDef *)each);
            if (!method || PyObject_SetAttrString((PyObject *)type, each->ml_name, method) < 0) {
                Py_CLEAR(type);
            }
            Py_XDECREF(method);
        }
    }
    cw_native_storage *native = type ? PyObject_New(cw_native_storage, type) : NULL;
    Py_XDECREF(type);
    if (native) {
        native->storage = storage;
    }
    return (PyObject *)native;
}

static bool is_persistent(const cw_entity_type *type) {
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (type->properties[i].is_persistent) {
            return true;
        }
    }
    return false;
}

static bool is_held_by_base(const cw_storage *storage, const cw_entity_type *type) {
    return storage->config.world_has_base && type->has_part[CW_ROLE_BASE];
}

/* The fields of state.py's StoredType. */
static PyObject *describe_type(const cw_storage *storage, const cw_entity_type *type) {
    PyObject *indexed = PyList_New(0);
    const char *identifier = NULL;
    bool has_unique = false;
    for (uint32_t i = 0; indexed && i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->is_persistent && property->is_indexed) {
            cw_list_take(&indexed, PyUnicode_FromString(property->name));
            identifier = property->is_identifier ? property->name : identifier;
            has_unique |= property->is_unique;
        }
    }
    return Py_BuildValue(
        "(IssNNzN)", type->index, type->name, is_held_by_base(storage, type) ? "base" : "cell",
        PyBool_FromLong(is_persistent(type)), PyBool_FromLong(has_unique), identifier, indexed);
}

static bool start_host(cw_storage *storage) {
    const cw_schema *schema = storage->config.schema;
    storage->native = create_native(storage);
    storage->host = storage->native ? PyImport_ImportModule("cellwright.storage.host") : NULL;
    PyObject *types = storage->host ? PyList_New(0) : NULL;
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        cw_list_take(&types, describe_type(storage, &schema->types[i]));
        storage->has_persistent_types |= is_persistent(&schema->types[i]);
    }
    const cw_settings *settings = storage->config.settings;
    PyObject *result = types ? PyObject_CallMethod(storage->host, "start", "ONsd", storage->native,
                                                   types, settings->player, settings->tick_rate)
                             : NULL;
    Py_XDECREF(result);
    return result != NULL;
}

cw_storage *cw_storage_create(const cw_storage_config *config, cw_problems *problems) {
    cw_storage *storage = cw_alloc(1, sizeof *storage);
    storage->config = *config;
    storage->interpreter = config->converter->interpreter;
    storage->keeper = cw_keeper_create(&config->keeper);
    if (!start_host(storage)) {
        cw_add_exception(problems, config->schema->root);
        cw_storage_destroy(storage);
        return NULL;
    }
    const cw_entity_type *player = cw_find_type(config->schema, config->settings->player);
    storage->stores_players = player && is_persistent(player);
    storage->answer = cw_handler_find(storage->interpreter, storage->host, "answer");
    storage->tend = cw_handler_find(storage->interpreter, storage->host, "tend");
    storage->fetch_player = cw_handler_find(storage->interpreter, storage->host, "fetch_player");
    return storage;
}

void cw_storage_destroy(cw_storage *storage) {
    if (!storage) {
        return;
    }
    if (storage->native) {
        ((cw_native_storage *)storage->native)->storage = NULL;
    }
    cw_keeper_destroy(storage->keeper);
    cw_storage_drop_undos(storage);
    cw_storage_stop_watching(storage);
    if (storage->host) {
        Py_XDECREF(PyObject_CallMethod(storage->host, "stop", NULL));
        PyErr_Clear();
    }
    cw_array_free(&storage->undos);
    cw_handler_free(&storage->answer);
    cw_handler_free(&storage->tend);
    cw_handler_free(&storage->fetch_player);
    Py_XDECREF(storage->host);
    Py_XDECREF(storage->native);
    free(storage);
}

cw_keeper *cw_storage_keeper(const cw_storage *storage) {
    return storage->keeper;
}

/* Takes the argument, which may be NULL with an exception set. */
static PyObject *call_host(cw_storage *storage, const cw_handler *handler, PyObject *argument) {
    PyObject *result = cw_handler_call(storage->interpreter, handler, NULL, &argument, 1);
    if (!result) {
        cw_report_exception(storage->interpreter, "the store's reply");
    }
    Py_XDECREF(argument);
    return result;
}

static PyObject *bytes_to_python(cw_bytes bytes) {
    return PyBytes_FromStringAndSize((const char *)bytes.data, (Py_ssize_t)bytes.size);
}

static PyObject *found_ids(const cw_store_message *reply) {
    PyObject *ids = PyList_New(0);
    cw_reader reader = cw_reader_of(reply->kind == CW_STORE_LOOK_UP ? reply->data : (cw_bytes){0});
    while (ids && reader.left) {
        cw_list_take(&ids, PyLong_FromUnsignedLongLong(cw_read_varint(&reader)));
    }
    return ids;
}

static const char *subject_of(const cw_store_message *reply) {
    switch (reply->kind) {
    case CW_STORE_HEALTH:
        return "health";
    case CW_STORE_LOAD:
        return "load";
    case CW_STORE_CREATE:
        return "create";
    case CW_STORE_WRITE:
    case CW_STORE_PATCH:
        return "write";
    default:
        return "other";
    }
}

/* The fields of state.py's Reply. */
static PyObject *reply_to_python(const cw_store_message *reply) {
    static const char *const statuses[] = {
        [CW_STORE_OK] = "ok",           [CW_STORE_NOT_FOUND] = "not found",
        [CW_STORE_BUSY] = "busy",       [CW_STORE_DUPLICATE] = "duplicate",
        [CW_STORE_STALE] = "stale",     [CW_STORE_INVALID] = "invalid",
        [CW_STORE_ABORTED] = "aborted", [CW_STORE_UNAVAILABLE] = "unavailable",
    };
    const char *text = reply->text.size ? (const char *)reply->text.data : "";
    return Py_BuildValue("(KssNILLNNN)", (unsigned long long)reply->ticket, subject_of(reply),
                         statuses[reply->status],
                         PyUnicode_DecodeUTF8(text, (Py_ssize_t)reply->text.size, "replace"),
                         reply->type, (long long)reply->id, (long long)reply->epoch,
                         bytes_to_python(reply->parts[CW_ROLE_CELL]),
                         bytes_to_python(reply->parts[CW_ROLE_BASE]), found_ids(reply));
}

void cw_storage_receive(cw_storage *storage) {
    cw_store_port port = cw_keeper_port(storage->keeper);
    storage->has_flushed = false;
    for (cw_store_message reply; cw_store_receive(storage->config.keeper.store, port, &reply);) {
        Py_XDECREF(call_host(storage, &storage->answer, reply_to_python(&reply)));
    }
}

bool cw_storage_load_at_start(cw_storage *storage, cw_error *error) {
    if (!storage->has_persistent_types) {
        return true;
    }
    /* Filling a large world may rightly take longer than a callback. */
    cw_watchdog *watchdog = storage->interpreter->watchdog;
    double limit = cw_watchdog_set_limit(watchdog, 0);
    if (limit != 0) {
        cw_watchdog_set_limit(watchdog, fmax(limit, CW_START_UP_SECONDS));
    }
    PyObject *result = PyObject_CallMethod(storage->host, "load_at_start", NULL);
    bool is_ok = result || cw_fail_with_exception(error);
    Py_XDECREF(result);
    /* A script that makes these entities itself asks for each again. */
    for (int round = 0; is_ok && round < 2; round++) {
        cw_storage_flush(storage, false);
        is_ok = cw_store_drain(storage->config.keeper.store, START_UP_PATIENCE, error);
        if (is_ok) {
            cw_storage_receive(storage);
        }
    }
    cw_watchdog_set_limit(watchdog, limit);
    return is_ok;
}

void cw_storage_flush(cw_storage *storage, bool is_last) {
    if (storage->needs_tending) {
        storage->needs_tending = false;
        Py_XDECREF(call_host(storage, &storage->tend, Py_NewRef(Py_None)));
    }
    cw_storage_look(storage, is_last);
    if (storage->has_flushed && !is_last) {
        cw_keeper_flush_again(storage->keeper);
    } else {
        cw_keeper_flush(storage->keeper, is_last);
    }
    storage->has_flushed = true;
}

bool cw_storage_before_destroy(cw_storage *storage, PyObject *object, PyObject *deletes,
                               PyObject *writes) {
    if (deletes == Py_False && writes == Py_None) {
        return true;
    }
    PyObject *skips =
        PyObject_CallMethod(storage->host, "before_destroy", "OOO", object, deletes, writes);
    const cw_replica *replica = skips ? cw_storage_resolve(storage, object) : NULL;
    if (replica && skips == Py_True) {
        cw_keeper_skip_last_write(storage->keeper, replica);
    }
    Py_XDECREF(skips);
    return replica != NULL;
}

cw_fetch_status cw_storage_fetch_player(cw_storage *storage, const char *name, cw_error *refusal) {
    if (!storage->stores_players) {
        return CW_FETCH_READY;
    }
    PyObject *answer = call_host(storage, &storage->fetch_player, PyUnicode_FromString(name));
    cw_fetch_status status = answer == Py_True    ? CW_FETCH_READY
                             : answer == Py_False ? CW_FETCH_WAITING
                                                  : CW_FETCH_REFUSED;
    if (status == CW_FETCH_REFUSED) {
        char *reason = answer ? cw_copy_text(answer) : NULL;
        cw_fail(refusal, "%s", reason ? reason : "the server could not load this player");
        free(reason);
    }
    Py_XDECREF(answer);
    return status;
}

bool cw_storage_bind_player(cw_storage *storage, PyObject *object, const char *name) {
    if (!storage->stores_players) {
        return true;
    }
    PyObject *result = PyObject_CallMethod(storage->host, "bind_player", "Os", object, name);
    Py_XDECREF(result);
    return result != NULL;
}
