/* What the inspector's routes, in _cellwright_host/admin, need from the cell. Each is bounded. */
#include "server/admin/internal.h"

#include <float.h>

#include "common/script/helper.h"
#include "server/cell/survey.h"
#include "server/cluster/cluster.h"
#include "server/witness/holdings.h"

enum {
    MOST_LISTED = 500,
    MOST_PLANES = 4096, /* in one answer, but for the last brush's */
    MOST_IDS = 500,
};

/* client/web/pages/inspector/frame.ts reads these two. */
enum {
    IS_PLAYER = 1 << 0,
    IS_GHOST = 1 << 1,
    IS_AWAKE = 1 << 2,
    HAS_BOX = 1 << 3,
    IS_TRIGGER = 1 << 4,
    IS_SOLID = 1 << 5,
};

typedef struct row {
    uint32_t id;
    uint16_t type;
    uint8_t flags, progress; /* the second is a cw_progress */
    float x, z;              /* from the middle of the rectangle */
    float yaw;
    float think;  /* seconds from now, or NAN */
    float box[4]; /* from the entity: low X, low Z, high X, high Z */
} row;

static cw_cell *cell_of(PyObject *capsule) {
    const cw_admin *admin = cw_admin_of(capsule);
    if (admin && !admin->config.node->cell) {
        PyErr_SetString(PyExc_RuntimeError, "this process has no cell");
    }
    return admin ? admin->config.node->cell : NULL;
}

static PyObject *text_of(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace")
                : Py_NewRef(Py_None);
}

static row row_of(const cw_entity *entity, const cw_survey_request *request, double now) {
    cw_vec3 at = entity->pose.position;
    row made = {
        .id = entity->id,
        .type = (uint16_t)entity->replica->type->index,
        .flags = entity->is_player * IS_PLAYER | entity->is_ghost * IS_GHOST |
                 entity->is_running * IS_AWAKE,
        .x = (float)(at.x - (request->low_x + request->high_x) / 2),
        .z = (float)(at.z - (request->low_z + request->high_z) / 2),
        .yaw = (float)entity->pose.direction.yaw,
        .think = isnan(entity->next_think)
                     ? NAN
                     : (float)fmin(fmax(entity->next_think - now, 0), FLT_MAX),
    };
    if (request->watcher) {
        made.progress = cw_witness_sight_of(request->watcher->seat->witness, entity->id).progress;
    }
    const cw_body *body = cw_entity_body(entity);
    if (body && body->bounds.maxs.x > body->bounds.mins.x) {
        made.flags |= HAS_BOX | (body->traits.solid == CW_SOLID_TRIGGER) * IS_TRIGGER |
                      cw_body_is_solid(body) * IS_SOLID;
        made.box[0] = (float)(body->bounds.mins.x - at.x);
        made.box[1] = (float)(body->bounds.mins.z - at.z);
        made.box[2] = (float)(body->bounds.maxs.x - at.x);
        made.box[3] = (float)(body->bounds.maxs.z - at.z);
    }
    return made;
}

static void write_row(cw_buffer *out, const row *made) {
    cw_write_fixed(out, made->id, 4);
    cw_write_fixed(out, made->type, 2);
    cw_write_u8(out, made->flags);
    cw_write_u8(out, made->progress);
    const float numbers[] = {made->x,      made->z,      made->yaw,    made->think,
                             made->box[0], made->box[1], made->box[2], made->box[3]};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        uint32_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        cw_write_fixed(out, bits, 4);
    }
}

static PyObject *describe_client(const cw_entity *watcher) {
    if (!watcher) {
        Py_RETURN_NONE;
    }
    const cw_seat *seat = watcher->seat;
    cw_sight sight = cw_witness_sight_of(seat->witness, watcher->id);
    cw_holdings holdings = cw_witness_holdings(seat->witness);
    return Py_BuildValue("{sI sN sI sd sd sd sd sI sI sI sI}", "id", watcher->id, "name",
                         text_of(seat->name), "space", watcher->replica->space, "x",
                         watcher->pose.position.x, "z", watcher->pose.position.z, "radius",
                         seat->radius, "margin", seat->margin, "active", holdings.shown, "cached",
                         holdings.cached, "waiting", sight.waiting, "budget",
                         sight.bytes_per_second);
}

/* Each is [cell, low X, low Z, high X, high Z]. */
static PyObject *list_regions(const cw_cluster *cluster) {
    PyObject *regions = PyList_New(0);
    const double far = 2 * CW_MAX_COORDINATE;
    for (uint32_t i = 0; cluster && i < cluster->plan.partition.count; i++) {
        const cw_partition_part *part = &cluster->plan.partition.items[i];
        const cw_area *area = &part->area;
        if (part->cell) {
            cw_list_take(&regions, Py_BuildValue("[Idddd]", part->cell, fmax(area->low[0], -far),
                                                 fmax(area->low[1], -far), fmin(area->high[0], far),
                                                 fmin(area->high[1], far)));
        }
    }
    return regions;
}

/* (space, (low X, low Z, high X, high Z), chosen id, watcher's id) gives a dict and the rows. */
static PyObject *survey(PyObject *capsule, PyObject *arguments) {
    cw_cell *cell = cell_of(capsule);
    cw_survey_request request = {0};
    unsigned chosen, watching;
    if (!cell ||
        !PyArg_ParseTuple(arguments, "I(dddd)II", &request.space, &request.low_x, &request.low_z,
                          &request.high_x, &request.high_z, &chosen, &watching)) {
        return NULL;
    }
    const cw_entity *watcher = watching ? cw_cell_find(cell, watching) : NULL;
    request.watcher = watcher && watcher->seat ? watcher : NULL;
    request.chosen = chosen ? cw_cell_find(cell, chosen) : NULL;
    cw_survey found = cw_cell_survey(cell, &request);
    cw_buffer rows = {0};
    double now = cw_cell_time(cell);
    for (uint32_t i = 0; i < found.slots.count; i++) {
        row made = row_of(cw_cell_entity_in(cell, found.slots.items[i]), &request, now);
        write_row(&rows, &made);
    }
    const cw_cluster *cluster = cw_admin_of(capsule)->config.node->member.cluster;
    PyObject *result =
        Py_BuildValue("{sd sI sN sN sN}y#", "time", now, "population", found.population, "isSample",
                      PyBool_FromLong(found.is_sample), "client", describe_client(request.watcher),
                      "regions", list_regions(request.space == CW_DEFAULT_SPACE ? cluster : NULL),
                      rows.size ? (const char *)rows.data : "", (Py_ssize_t)rows.size);
    cw_buffer_free(&rows);
    cw_array_free(&found.slots);
    return result;
}

static PyObject *list_spaces(const cw_cell *cell, uint32_t wanted) {
    cw_u32_array ids = {0};
    cw_cell_list_spaces(cell, MOST_LISTED, &ids);
    /* The caller drops those that come twice. */
    cw_array_push(&ids, CW_DEFAULT_SPACE);
    cw_array_push(&ids, wanted);
    PyObject *spaces = PyList_New(0);
    for (uint32_t i = 0; i < ids.count; i++) {
        if (ids.items[i] && cw_cell_has_space(cell, ids.items[i])) {
            const char *level = cw_cell_space_level_name(cell, ids.items[i]);
            cw_list_take(&spaces, Py_BuildValue("(IN)", ids.items[i], text_of(level)));
        }
    }
    cw_array_free(&ids);
    return spaces;
}

static PyObject *list_players(const cw_cell *cell) {
    cw_u32_array slots = {0};
    cw_cell_list_seated(cell, MOST_LISTED, &slots);
    PyObject *players = PyList_New(0);
    for (uint32_t i = 0; i < slots.count; i++) {
        const cw_entity *player = cw_cell_entity_in(cell, slots.items[i]);
        cw_list_take(&players, Py_BuildValue("(NI)", text_of(player->seat->name), player->id));
    }
    cw_array_free(&slots);
    return players;
}

/* (a space to list, however many there are) */
static PyObject *overview(PyObject *capsule, PyObject *arguments) {
    const cw_cell *cell = cell_of(capsule);
    unsigned space;
    if (!cell || !PyArg_ParseTuple(arguments, "I", &space)) {
        return NULL;
    }
    const cw_admin *admin = cw_admin_of(capsule);
    const cw_node *node = admin->config.node;
    PyObject *types = PyList_New(0);
    for (uint32_t i = 0; i < node->schema->type_count; i++) {
        cw_list_take(&types, text_of(node->schema->types[i].name));
    }
    cw_cell_stats stats = cw_cell_get_stats(cell);
    return Py_BuildValue("{sN sN sN sI sI sI sI sd sK sd}", "types", types, "spaces",
                         list_spaces(cell, space), "players", list_players(cell), "entityCount",
                         stats.entities, "ghostCount", stats.ghosts, "playerCount", stats.players,
                         "cell", node->member.cluster ? node->member.cluster->self : 0, "tickRate",
                         node->settings->tick_rate, "ticks", (unsigned long long)stats.ticks,
                         "busySeconds", cw_time_to_seconds(admin->times.ticks.sum));
}

static void write_number(cw_buffer *out, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

/* (space, first) gives doubles for some of the level's own brushes, and none after the last. Each
 * has its contents, its number of faces, and a normal and a distance for each. */
static PyObject *read_brushes(PyObject *capsule, PyObject *arguments) {
    const cw_cell *cell = cell_of(capsule);
    unsigned space, first;
    if (!cell || !PyArg_ParseTuple(arguments, "II", &space, &first)) {
        return NULL;
    }
    const cw_level *level = cw_cell_space_level(cell, space);
    cw_buffer out = {0};
    uint32_t written = 0;
    for (uint32_t i = first; level && i < level->models[0].brush_count && written < MOST_PLANES;
         i++) {
        const cw_brush *brush = &level->brushes[level->models[0].first_brush + i];
        const cw_plane *planes = &level->planes[brush->first_plane];
        uint32_t faces = 0;
        bool is_sky = false;
        for (; faces < brush->plane_count && !planes[faces].is_bevel; faces++) {
            is_sky |= planes[faces].is_sky;
        }
        write_number(&out, is_sky ? 0 : brush->contents);
        write_number(&out, faces);
        for (uint32_t face = 0; face < faces; face++) {
            write_number(&out, planes[face].normal.x);
            write_number(&out, planes[face].normal.y);
            write_number(&out, planes[face].normal.z);
            write_number(&out, planes[face].distance);
        }
        written += faces + 1;
    }
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)out.data, (Py_ssize_t)out.size);
    cw_buffer_free(&out);
    return bytes;
}

/* (slot) gives some ids from there on, and the slot to go on from, or None after the last. */
static PyObject *list_ids(PyObject *capsule, PyObject *arguments) {
    const cw_cell *cell = cell_of(capsule);
    unsigned slot;
    if (!cell || !PyArg_ParseTuple(arguments, "I", &slot)) {
        return NULL;
    }
    PyObject *ids = PyList_New(0);
    const cw_entity *entity = NULL;
    for (int i = 0; i < MOST_IDS && (entity = cw_cell_next(cell, &slot)); i++) {
        cw_list_take(&ids, PyLong_FromUnsignedLong(entity->id));
    }
    return Py_BuildValue("NN", ids, entity ? PyLong_FromUnsignedLong(slot) : Py_NewRef(Py_None));
}

/* (id) gives whether it is a ghost, whether it is awake, and its client's name or None. */
static PyObject *get_standing(PyObject *capsule, PyObject *arguments) {
    const cw_cell *cell = cell_of(capsule);
    unsigned id;
    if (!cell || !PyArg_ParseTuple(arguments, "I", &id)) {
        return NULL;
    }
    const cw_entity *entity = id ? cw_cell_find(cell, id) : NULL;
    if (!entity) {
        return PyErr_Format(PyExc_KeyError, "there is no entity %u", id);
    }
    return Py_BuildValue("NNN", PyBool_FromLong(entity->is_ghost),
                         PyBool_FromLong(entity->is_running),
                         text_of(entity->seat ? entity->seat->name : NULL));
}

void cw_admin_stop_counting(cw_admin *admin) {
    if (admin->traffic) {
        cw_replicator_count_traffic(cw_cell_replicator(admin->config.node->cell), NULL);
        cw_traffic_destroy(admin->traffic);
        admin->traffic = NULL;
    }
}

/* (whether to) */
static PyObject *count_traffic(PyObject *capsule, PyObject *is_wanted) {
    const cw_cell *cell = cell_of(capsule);
    if (!cell) {
        return NULL;
    }
    cw_admin *admin = cw_admin_of(capsule);
    cw_admin_stop_counting(admin);
    if (is_wanted == Py_True) {
        admin->traffic = cw_traffic_create(admin->config.node->schema);
        cw_replicator_count_traffic(cw_cell_replicator(cell), admin->traffic);
    }
    Py_RETURN_NONE;
}

static void add_tally(PyObject **list, const cw_entity_type *type, const char *kind,
                      const char *name, cw_tally tally) {
    if (tally.count) {
        cw_list_take(list, Py_BuildValue("(sssKK)", type->name, kind, name,
                                         (unsigned long long)tally.count,
                                         (unsigned long long)tally.bytes));
    }
}

/* Gives (type, kind, member, count, bytes) for all that has been sent since the counting began. */
static PyObject *read_traffic(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    PyObject *list = admin ? PyList_New(0) : NULL;
    for (uint32_t i = 0; list && admin->traffic && i < admin->traffic->schema->type_count; i++) {
        const cw_entity_type *type = &admin->traffic->schema->types[i];
        const cw_type_traffic *traffic = &admin->traffic->types[i];
        add_tally(&list, type, "records", "", traffic->records);
        add_tally(&list, type, "motion", "", traffic->motions);
        add_tally(&list, type, "temporary", "", traffic->temporaries);
        for (uint32_t at = 0; at < type->property_count; at++) {
            add_tally(&list, type, "property", type->properties[at].name, traffic->properties[at]);
        }
        for (uint32_t at = 0; at < type->method_count[CW_ROLE_CLIENT]; at++) {
            add_tally(&list, type, "call", type->methods[CW_ROLE_CLIENT][at].name,
                      traffic->methods[at]);
        }
    }
    return list;
}

/* Gives why the page cannot be opened, or None. */
static PyObject *get_absence(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    return admin ? text_of(cw_admin_inspector_absence(admin)) : NULL;
}

static PyObject *has_cell(PyObject *capsule, PyObject *unused) {
    (void)unused;
    const cw_admin *admin = cw_admin_of(capsule);
    return admin ? PyBool_FromLong(admin->config.node->cell != NULL) : NULL;
}

const PyMethodDef cw_inspector_functions[] = {
    {"hasCell", has_cell, METH_NOARGS, NULL},
    {"survey", survey, METH_VARARGS, NULL},
    {"overview", overview, METH_VARARGS, NULL},
    {"brushes", read_brushes, METH_VARARGS, NULL},
    {"idsFrom", list_ids, METH_VARARGS, NULL},
    {"standing", get_standing, METH_VARARGS, NULL},
    {"countTraffic", count_traffic, METH_O, NULL},
    {"traffic", read_traffic, METH_NOARGS, NULL},
    {"inspectorAbsence", get_absence, METH_NOARGS, NULL},
    {0},
};
