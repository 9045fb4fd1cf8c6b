/* Turning a change to a mirror's object into a cw_edit.
 *
 * Converting items can run scripts, which can edit or detach the mirror and so free any node. An
 * edit therefore copies what it needs from its node first, and goes back to the node only if the
 * mirror's version is still the same. */
#include "common/script/mirror_node.h"

#define NOT_MOVED UINT32_MAX

typedef struct pending_edit {
    cw_mirror *mirror;
    uint64_t version;
    const cw_type *type; /* the container's */
    cw_value_kind kind;
    cw_conversion conversion;
    cw_edit edit;
} pending_edit;

static bool raise_destroyed(PyObject *object) {
    const cw_core_state *core = PyType_GetModuleState(Py_TYPE(object));
    PyErr_SetString(core->destroyed_error, "this value belongs to an entity that is destroyed");
    return false;
}

bool cw_require_alive(const cw_link *link, PyObject *object) {
    return link->node || raise_destroyed(object);
}

bool cw_mirror_holds(const cw_mirror_node *node, uint32_t index, PyObject *old_item,
                     PyObject *item) {
    return item == old_item && index < node->children.count && node->children.items[index] &&
           !node->mirror->has_user_objects;
}

/* Searches outwards from where the node last was, which costs only as much as it has shifted. */
static uint32_t index_in_parent(cw_mirror_node *node) {
    cw_mirror_node *const *siblings = node->parent->children.items;
    uint32_t count = node->parent->children.count;
    uint32_t hint = node->index_hint < count ? node->index_hint : count - 1;
    for (uint32_t distance = 0;; distance++) {
        assert(distance < count);
        if (distance <= hint && siblings[hint - distance] == node) {
            return node->index_hint = hint - distance;
        }
        if (distance < count - hint && siblings[hint + distance] == node) {
            return node->index_hint = hint + distance;
        }
    }
}

static cw_step step_to(const cw_type *type, cw_value_kind kind, uint32_t index, PyObject *key) {
    return (cw_step){.field = kind == CW_VALUE_RECORD ? type->fields[index].name : NULL,
                     .key = kind == CW_VALUE_DICT ? key : NULL,
                     .index = index};
}

static void trace_path(pending_edit *pending, cw_mirror_node *node) {
    const cw_mirror_node *parent = node->parent;
    if (parent) {
        trace_path(pending, node->parent);
        uint32_t index = index_in_parent(node);
        pending->edit.path[pending->edit.depth++] = index;
        pending->conversion.steps[pending->conversion.depth++] =
            step_to(parent->type, parent->kind, index, Py_Ellipsis);
    }
}

static void begin(pending_edit *pending, cw_mirror_node *node, const cw_splice *splice) {
    cw_mirror *mirror = node->mirror;
    mirror->users++;
    pending->mirror = mirror;
    pending->version = mirror->version;
    pending->type = node->type;
    pending->kind = node->kind;
    pending->edit = (cw_edit){.start = splice->start,
                              .end = splice->end,
                              .is_slice = splice->is_slice,
                              .items = cw_value_of_items(CW_VALUE_LIST, splice->count)};
    cw_conversion_start(&pending->conversion, mirror->converter, mirror->owner.property_name);
    trace_path(pending, node);
}

static void end(pending_edit *pending) {
    cw_value_free(&pending->edit.items);
    cw_mirror_release(pending->mirror);
}

static bool convert_items(pending_edit *pending, const cw_splice *splice) {
    cw_conversion *conversion = &pending->conversion;
    bool ok = true;
    for (uint32_t i = 0; ok && i < splice->count; i++) {
        uint32_t index = splice->start + i;
        cw_value *out = &pending->edit.items.items[i];
        if (pending->kind == CW_VALUE_DICT && index % 2 == 0) {
            ok = cw_convert_key(conversion, pending->type, splice->items[i], out);
            continue;
        }
        conversion->steps[conversion->depth++] =
            step_to(pending->type, pending->kind, index, splice->key);
        ok = cw_convert(conversion, cw_item_type(pending->type, index), splice->items[i], out);
        conversion->depth--;
    }
    return ok;
}

static bool is_undisturbed(const pending_edit *pending, PyObject *object) {
    if (pending->mirror->version == pending->version) {
        return true;
    }
    if (pending->mirror->is_destroyed) {
        return raise_destroyed(object);
    }
    PyErr_Format(PyExc_RuntimeError, "%s was changed in the midst of another change",
                 pending->conversion.what);
    return false;
}

static bool store(pending_edit *pending, PyObject *object) {
    const cw_mirror_owner *owner = &pending->mirror->owner;
    if (!is_undisturbed(pending, object) ||
        !owner->on_edit(owner->object, owner->property_index, &pending->edit)) {
        return false;
    }
    pending->mirror->version++;
    return true;
}

/* What becomes of one of a splice's items. */
typedef struct arrival {
    uint32_t moved_from; /* the index that this very object had, or NOT_MOVED */
    cw_mirror_node *node;
} arrival;

typedef struct departure {
    uintptr_t address;
    uint32_t index;
} departure;

static int compare_departures(const void *a, const void *b) {
    uintptr_t left = ((const departure *)a)->address, right = ((const departure *)b)->address;
    return (left > right) - (left < right);
}

static void find_moves(const cw_mirror_node *node, const cw_splice *splice, arrival *arrivals) {
    CW_ARRAY(departure) departures = {0};
    for (uint32_t i = splice->start; splice->old_items && splice->count && i < splice->end; i++) {
        if (node->children.items[i]) {
            cw_array_push(&departures,
                          (departure){(uintptr_t)splice->old_items[i - splice->start], i});
        }
    }
    if (departures.count) {
        qsort(departures.items, departures.count, sizeof(departure), compare_departures);
    }
    for (uint32_t i = 0; i < splice->count; i++) {
        departure wanted = {.address = (uintptr_t)splice->items[i]};
        departure *found = departures.count ? bsearch(&wanted, departures.items, departures.count,
                                                      sizeof wanted, compare_departures)
                                            : NULL;
        arrivals[i].moved_from = found ? found->index : NOT_MOVED;
        if (found) {
            found->index = NOT_MOVED; /* a second mention of it is a copy */
        }
    }
    cw_array_free(&departures);
}

static PyObject *build_items(pending_edit *pending, const cw_splice *splice, arrival *arrivals) {
    PyObject *objects = PyTuple_New(splice->count);
    for (uint32_t i = 0; objects && i < splice->count; i++) {
        PyObject *item =
            arrivals[i].moved_from != NOT_MOVED
                ? Py_NewRef(splice->items[i])
                : cw_mirror_build(pending->mirror, cw_item_type(pending->type, splice->start + i),
                                  &pending->edit.items.items[i], &arrivals[i].node);
        if (item) {
            PyTuple_SET_ITEM(objects, i, item);
        } else {
            Py_CLEAR(objects);
        }
    }
    return objects;
}

static void splice_children(cw_mirror_node *node, const cw_splice *splice, arrival *arrivals) {
    for (uint32_t i = 0; i < splice->count; i++) {
        if (arrivals[i].moved_from != NOT_MOVED) {
            arrivals[i].node = node->children.items[arrivals[i].moved_from];
            node->children.items[arrivals[i].moved_from] = NULL;
        }
    }
    for (uint32_t i = splice->start; i < splice->end; i++) {
        cw_mirror_node_free(node->children.items[i]);
    }
    uint32_t after = node->children.count - splice->end, new_end = splice->start + splice->count;
    cw_array_reserve(&node->children, new_end + after);
    cw_mirror_node **children = node->children.items;
    if (new_end != splice->end) {
        memmove(children + new_end, children + splice->end, after * sizeof *children);
    }
    node->children.count = new_end + after;
    for (uint32_t i = 0; i < splice->count; i++) {
        cw_mirror_node *child = children[splice->start + i] = arrivals[i].node;
        if (child) {
            child->parent = node;
            child->index_hint = splice->start + i;
        }
    }
}

static bool check_length(const pending_edit *pending, const cw_splice *splice) {
    uint32_t size = pending->kind == CW_VALUE_LIST ? pending->type->size : 0;
    uint32_t removed = splice->end - splice->start;
    return !size || splice->count == removed ||
           cw_raise_range_error(&pending->conversion, "must have %u items (%s), not %u", size,
                                pending->type->name, size - removed + splice->count);
}

PyObject *cw_mirror_splice(const cw_link *link, PyObject *object, const cw_splice *splice) {
    if (!cw_require_alive(link, object)) {
        return NULL;
    }
    cw_mirror_node *node = link->node;
    arrival *arrivals = cw_alloc(splice->count + 1, sizeof *arrivals);
    find_moves(node, splice, arrivals);
    pending_edit pending;
    begin(&pending, node, splice);
    PyObject *objects = check_length(&pending, splice) && convert_items(&pending, splice)
                            ? build_items(&pending, splice, arrivals)
                            : NULL;
    if (objects && store(&pending, object)) {
        splice_children(node, splice, arrivals);
    } else {
        for (uint32_t i = 0; i < splice->count; i++) {
            cw_mirror_node_free(arrivals[i].node);
        }
        Py_CLEAR(objects);
    }
    end(&pending);
    free(arrivals);
    return objects;
}

bool cw_mirror_check(const cw_link *link, PyObject *object, const cw_splice *splice) {
    if (!cw_require_alive(link, object)) {
        return false;
    }
    pending_edit pending;
    begin(&pending, link->node, splice);
    bool ok = convert_items(&pending, splice) && is_undisturbed(&pending, object);
    end(&pending);
    return ok;
}

bool cw_mirror_store_vector(cw_vector_object *vector, double *components) {
    PyObject *object = (PyObject *)vector;
    cw_vector_object *wanted = (cw_vector_object *)PyObject_CallNoArgs((PyObject *)Py_TYPE(vector));
    if (!wanted || !cw_require_alive(&vector->link, object)) {
        Py_XDECREF(wanted);
        return false;
    }
    memcpy(wanted->components, components, vector->size * sizeof *components);
    cw_mirror_node *node = vector->link.node;
    uint32_t index = index_in_parent(node);
    cw_splice splice = {.start = index,
                        .end = index + 1,
                        .items = (PyObject *[]){(PyObject *)wanted},
                        .count = 1,
                        .key = Py_Ellipsis};
    pending_edit pending;
    begin(&pending, node->parent, &splice);
    bool ok = convert_items(&pending, &splice);
    for (unsigned i = 0; ok && i < vector->size; i++) {
        components[i] = pending.edit.items.items[0].vector[i];
    }
    ok = ok && store(&pending, object);
    end(&pending);
    Py_DECREF(wanted);
    return ok;
}
