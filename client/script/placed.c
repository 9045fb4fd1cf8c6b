/* What the script of an entity from a level gets beside its properties. */
#include "client/script/internal.h"

/* Takes `value`, which may be NULL. */
static bool put(PyObject *dict, const char *name, PyObject *value) {
    bool is_put = value && PyDict_SetItemString(dict, name, value) == 0;
    Py_XDECREF(value);
    return is_put;
}

static PyObject *keys_of(const cw_level *level, const cw_level_entity *placed) {
    PyObject *keys = PyDict_New();
    for (uint32_t i = 0; keys && i < placed->key_count; i++) {
        char *name = cw_copy_string(placed->keys[i].name);
        for (char *c = name; *c; c++) {
            *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
        }
        char *text = cw_placed_text(level, placed->keys[i].value);
        if (!put(keys, name, PyUnicode_FromString(text))) {
            Py_CLEAR(keys);
        }
        free(text);
        free(name);
    }
    return keys;
}

/* They go straight into the object's dict, where a declared property of the same name hides them.
 */
bool cw_set_placed_attributes(cw_client_entity *entity, const cw_level_entity *placed) {
    const cw_level *level = entity->owner->client->manager.level->level;
    PyObject *dict = PyObject_GenericGetDict((PyObject *)entity, NULL);
    bool is_set = dict && put(dict, "classname", PyUnicode_FromString(placed->classname)) &&
                  put(dict, "spawnflags", PyLong_FromUnsignedLong(cw_placed_spawnflags(placed))) &&
                  put(dict, "keys", keys_of(level, placed));
    Py_XDECREF(dict);
    return is_set;
}
