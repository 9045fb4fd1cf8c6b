/* An entity has one object for as long as any script holds it, whether it is real, a ghost, or out
 * of reach. */
#include "server/script/borders.h"

enum {
    IDS_PER_PAGE = 4096,
    /* A cursor is a member's index above these bits, and a slot within them. */
    SLOT_BITS = 25,
};

static cw_entity *find_on(const cw_entity_object *object, cw_runtime *runtime) {
    const cw_cell *cell = runtime->cell;
    if (!cell) {
        return NULL; /* it is starting or ending */
    }
    cw_entity *entity = runtime == object->runtime ? cw_cell_resolve(cell, object->handle) : NULL;
    entity = entity ? entity : cw_cell_find(cell, object->id);
    return entity && entity->script == object ? entity : NULL;
}

cw_entity *cw_troupe_locate(const cw_entity_object *object, cw_runtime **runtime) {
    const cw_troupe *troupe = object->troupe;
    if (!cw_is_test_acting(troupe)) {
        *runtime = troupe->acting ? troupe->acting : troupe->members.items[0];
        return find_on(object, *runtime);
    }
    if (cw_troupe_has_ended(troupe, object->id)) {
        return NULL;
    }
    /* While it is on its way, that is the ghost which its last owner kept. */
    cw_entity *entity = object->runtime ? find_on(object, *runtime = object->runtime) : NULL;
    for (uint32_t i = 0; !entity && i < troupe->members.count; i++) {
        entity = find_on(object, *runtime = troupe->members.items[i]);
    }
    return entity;
}

cw_entity_object *cw_troupe_object(const cw_troupe *troupe, uint32_t id) {
    uint32_t place = id ? cw_id_map_get(&troupe->place_of_object, id) : CW_NOT_FOUND;
    cw_entity_object *object = place == CW_NOT_FOUND ? NULL : troupe->objects.items[place];
    return object && Py_REFCNT(object) > 0 ? object : NULL; /* or it is being freed */
}

void cw_troupe_forget(cw_entity_object *object) {
    cw_troupe *troupe = object->troupe;
    uint32_t place = cw_id_map_get(&troupe->place_of_object, object->id);
    cw_entity_object *last = troupe->objects.items[place] = cw_array_pop(&troupe->objects);
    cw_id_map_set(&troupe->place_of_object, last->id, place);
    cw_id_map_remove(&troupe->place_of_object, object->id);
    object->troupe = NULL;
}

static void add(cw_troupe *troupe, cw_entity_object *object) {
    uint32_t place = cw_id_map_get(&troupe->place_of_object, object->id);
    if (place != CW_NOT_FOUND) {
        cw_troupe_forget(troupe->objects.items[place]);
    }
    object->troupe = troupe;
    object->travel = object->travel ? object->travel : cw_alloc(1, sizeof *object->travel);
    cw_id_map_set(&troupe->place_of_object, object->id, troupe->objects.count);
    cw_array_push(&troupe->objects, object);
}

void cw_troupe_enrol(cw_troupe *troupe, cw_entity_object *object) {
    add(troupe, object);
    cw_note_change(troupe);
    object->travel->is_native = object->travel->is_touched = true;
    cw_troupe_set_ended(troupe, object->id, false);
}

cw_entity_object *cw_troupe_need_object(cw_runtime *runtime, uint32_t id,
                                        const cw_entity_type *type) {
    cw_entity_object *object = cw_troupe_object(runtime->troupe, id);
    if (object && object->type == type) {
        return (cw_entity_object *)Py_NewRef(object);
    }
    PyObject *class = runtime->classes[type->index].object;
    PyTypeObject *kind = class ? (PyTypeObject *)class : runtime->module->entity_type;
    if ((object = (cw_entity_object *)kind->tp_alloc(kind, 0))) {
        object->id = id;
        object->type = type;
        add(runtime->troupe, object);
    }
    return object;
}

static uint32_t place_of_page(const cw_troupe *troupe, uint32_t id) {
    return cw_id_map_get(&troupe->place_of_page, id / IDS_PER_PAGE + 1);
}

bool cw_troupe_has_ended(const cw_troupe *troupe, uint32_t id) {
    uint32_t place = place_of_page(troupe, id);
    return place != CW_NOT_FOUND &&
           (troupe->ended.items[place][id % IDS_PER_PAGE / 64] >> (id % 64) & 1);
}

void cw_troupe_set_ended(cw_troupe *troupe, uint32_t id, bool has_ended) {
    if (cw_troupe_has_ended(troupe, id) == has_ended) {
        return;
    }
    if (place_of_page(troupe, id) == CW_NOT_FOUND) {
        cw_id_map_set(&troupe->place_of_page, id / IDS_PER_PAGE + 1, troupe->ended.count);
        cw_array_push(&troupe->ended, cw_alloc(IDS_PER_PAGE / 64, sizeof(uint64_t)));
    }
    uint64_t *page = troupe->ended.items[place_of_page(troupe, id)];
    page[id % IDS_PER_PAGE / 64] ^= UINT64_C(1) << (id % 64);
}

void cw_troupe_free_objects(cw_troupe *troupe) {
    while (troupe->objects.count) {
        cw_entity_object *object = troupe->objects.items[troupe->objects.count - 1];
        cw_troupe_forget(object);
        Py_INCREF(object);
        cw_entity_object_clear(object);
        Py_DECREF(object);
    }
    for (uint32_t i = 0; i < troupe->ended.count; i++) {
        free(troupe->ended.items[i]);
    }
    cw_array_free(&troupe->objects);
    cw_array_free(&troupe->ended);
    cw_id_map_free(&troupe->place_of_object);
    cw_id_map_free(&troupe->place_of_page);
}

const cw_entity *cw_runtime_next(const cw_runtime *runtime, uint32_t *cursor) {
    const cw_troupe *troupe = runtime->troupe;
    if (!cw_is_test_acting(troupe)) {
        return cw_cell_next(runtime->cell, cursor);
    }
    uint32_t slot = *cursor & ((1U << SLOT_BITS) - 1);
    for (uint32_t i = *cursor >> SLOT_BITS; i < troupe->members.count; i++, slot = 0) {
        const cw_cell *cell = troupe->members.items[i]->cell;
        for (const cw_entity *entity; cell && (entity = cw_cell_next(cell, &slot));) {
            if (entity->script && cw_entity_of(entity->script) == entity) {
                *cursor = i << SLOT_BITS | slot;
                return entity;
            }
        }
    }
    return NULL;
}

const cw_entity *cw_runtime_find(const cw_runtime *runtime, uint32_t id) {
    if (!cw_is_test_acting(runtime->troupe)) {
        return runtime->cell ? cw_cell_find(runtime->cell, id) : NULL;
    }
    cw_entity_object *object = cw_troupe_object(runtime->troupe, id);
    return object ? cw_entity_of((PyObject *)object) : NULL;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = (*(const cw_entity_object *const *)left)->id;
    uint32_t b = (*(const cw_entity_object *const *)right)->id;
    return (a > b) - (a < b);
}

static PyObject *list_on(const cw_runtime *runtime, cw_query *query, const void *question,
                         const cw_entity *except, const char *kind) {
    cw_u32_array slots = {0};
    query(runtime->cell, question, &slots);
    PyObject *list = cw_list_entities(runtime->cell, &slots, except, kind);
    cw_array_free(&slots);
    return list;
}

PyObject *cw_list_found(const cw_runtime *runtime, cw_query *query, const void *question,
                        const cw_entity *except, const char *kind) {
    const cw_troupe *troupe = runtime->troupe;
    if (!cw_is_test_acting(troupe)) {
        return list_on(runtime, query, question, except, kind);
    }
    PyObject *all = PyList_New(0);
    uint32_t contributors = 0;
    for (uint32_t i = 0; all && i < troupe->members.count; i++) {
        PyObject *some = list_on(troupe->members.items[i], query, question, except, kind);
        Py_ssize_t before = PyList_GET_SIZE(all);
        for (Py_ssize_t k = 0; some && all && k < PyList_GET_SIZE(some); k++) {
            cw_runtime *place = NULL;
            PyObject *each = PyList_GET_ITEM(some, k);
            if (cw_troupe_locate((cw_entity_object *)each, &place) &&
                place == troupe->members.items[i]) {
                cw_list_take(&all, Py_NewRef(each));
            }
        }
        if (!some) {
            Py_CLEAR(all);
        }
        Py_XDECREF(some);
        contributors += all && PyList_GET_SIZE(all) > before;
    }
    if (all && contributors > 1) {
        qsort((void *)PySequence_Fast_ITEMS(all), (size_t)PyList_GET_SIZE(all), sizeof(PyObject *),
              compare_ids);
    }
    return all;
}

typedef struct circle {
    uint32_t space;
    cw_vec3 centre;
    double radius;
} circle;

static void query_circle(cw_cell *cell, const void *question, cw_u32_array *slots) {
    const circle *area = question;
    cw_cell_query(cell, area->space, area->centre, area->radius, slots);
}

PyObject *cw_list_nearby(const cw_runtime *runtime, uint32_t space, cw_vec3 centre, double radius,
                         const cw_entity *except, const char *kind) {
    return cw_list_found(runtime, query_circle, &(circle){space, centre, radius}, except, kind);
}
