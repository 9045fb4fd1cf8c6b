/* A survey visits the pool's slots in a fixed, scattered order, so that wherever it stops it has an
 * even sample. If that shows the rectangle to hold few, the grid gives them all. */
#include "server/cell/survey.h"

#include "server/cell/internal.h"
#include "server/witness/holdings.h"

#define GOLDEN_RATIO 0.6180339887

enum {
    MOST_VISITS = 16384,
    MOST_QUERIED = 16384,
    MOST_KNOWN = CW_MAX_SURVEYED / 2,
    MOST_PLAYERS = CW_MAX_SURVEYED / 4,
    LOOK_AHEAD = 16,
};

typedef struct surveyor {
    cw_cell *cell;
    const cw_survey_request *request;
    cw_vec3 centre;
    double radius;       /* of the circle around the rectangle */
    uint32_t size, step; /* visit `n` is to slot `n * step % size`, and size is a power of two */
    cw_id_map favoured;  /* the ids that were taken before the sample */
    cw_survey survey;
} surveyor;

static bool holds(const cw_survey_request *request, cw_vec3 low, cw_vec3 high) {
    return high.x >= request->low_x && low.x <= request->high_x && high.z >= request->low_z &&
           low.z <= request->high_z;
}

static bool holds_origin(const cw_survey_request *request, const cw_entity *entity) {
    return holds(request, entity->pose.position, entity->pose.position);
}

static bool is_in_space(const surveyor *self, const cw_entity *entity) {
    return entity && entity->id && entity->replica->space == self->request->space;
}

static bool is_in_view(const surveyor *self, const cw_entity *entity) {
    if (!is_in_space(self, entity)) {
        return false;
    }
    if (holds_origin(self->request, entity)) {
        return true;
    }
    const cw_body *body = cw_entity_body(entity);
    return body && holds(self->request, body->bounds.mins, body->bounds.maxs);
}

static void take(surveyor *self, const cw_entity *entity) {
    if (cw_id_map_get(&self->favoured, entity->id) != CW_NOT_FOUND) {
        return;
    }
    if (self->survey.slots.count < CW_MAX_SURVEYED) {
        cw_array_push(&self->survey.slots, entity->slot);
    } else {
        self->survey.is_sample = true;
    }
}

static void favour(surveyor *self, const cw_entity *entity) {
    take(self, entity);
    cw_id_map_set(&self->favoured, entity->id, 0);
}

static void take_favoured(surveyor *self) {
    const cw_entity *named[] = {self->request->chosen, self->request->watcher};
    for (size_t i = 0; i < CW_COUNT_OF(named); i++) {
        if (is_in_space(self, named[i])) {
            favour(self, named[i]);
        }
    }
    cw_u32_array list = {0};
    if (self->request->watcher && self->request->watcher->seat) {
        cw_witness_list_known(self->request->watcher->seat->witness, MOST_VISITS, &list);
    }
    for (uint32_t i = 0; i < list.count && self->favoured.count < MOST_KNOWN; i++) {
        const cw_entity *entity = cw_cell_find(self->cell, list.items[i]);
        if (is_in_view(self, entity)) {
            favour(self, entity);
        }
    }
    list.count = 0;
    cw_cell_list_seated(self->cell, MOST_VISITS, &list);
    uint32_t most = self->favoured.count + MOST_PLAYERS;
    for (uint32_t i = 0; i < list.count && self->favoured.count < most; i++) {
        const cw_entity *player = cw_cell_entity_in(self->cell, list.items[i]);
        if (is_in_view(self, player)) {
            favour(self, player);
        }
    }
    cw_array_free(&list);
}

static const cw_entity *visited_at(const surveyor *self, uint32_t turn) {
    uint32_t slot = turn * self->step & (self->size - 1);
    return slot < self->cell->pool.used ? &self->cell->pool.entities[slot] : NULL;
}

/* The grid knows only origins, so those that are plainly elsewhere need no closer look. */
static bool is_in_circle(const surveyor *self, const cw_entity *entity) {
    double x = entity->pose.position.x - self->centre.x;
    double z = entity->pose.position.z - self->centre.z;
    return x * x + z * z <= self->radius * self->radius;
}

/* Returns whether the grid would do better, at a cost that is still bounded. */
static bool take_sample(surveyor *self) {
    bool visits_all = self->cell->pool.used <= MOST_VISITS;
    uint32_t turn = 0, visits = 0, in_circle = 0, in_view = 0;
    for (; turn < self->size && (visits_all || visits < MOST_VISITS) && !self->survey.is_sample;
         turn++) {
        const cw_entity *entity = visited_at(self, turn);
        const cw_entity *ahead = visited_at(self, turn + LOOK_AHEAD);
        if (ahead) {
            __builtin_prefetch(&ahead->pose);
            __builtin_prefetch(&ahead->replica);
        }
        if (!entity) {
            continue;
        }
        visits++;
        bool is_near = is_in_circle(self, entity);
        in_circle += is_near && is_in_space(self, entity);
        if ((is_near || visits_all) && is_in_view(self, entity)) {
            in_view++;
            take(self, entity);
        }
    }
    double weight = (double)self->size / turn;
    bool is_full = self->survey.is_sample;
    self->survey.population = (uint32_t)(in_view * weight);
    self->survey.is_sample |= turn < self->size;
    return !is_full && turn < self->size && in_circle * weight <= MOST_QUERIED;
}

/* The slots of all that is in view, each once. */
static void query(const surveyor *self, cw_u32_array *slots) {
    const cw_survey_request *request = self->request;
    cw_cell_query(self->cell, request->space, self->centre, self->radius, slots);
    uint32_t by_origin = slots->count, kept = 0;
    if (self->cell->physics && cw_cell_has_space(self->cell, request->space)) {
        cw_bounds box = {{request->low_x, -CW_MAX_COORDINATE, request->low_z},
                         {request->high_x, CW_MAX_COORDINATE, request->high_z}};
        cw_cell_query_box(self->cell, request->space, box, slots);
    }
    for (uint32_t i = 0; i < slots->count; i++) {
        const cw_entity *entity = cw_cell_entity_in(self->cell, slots->items[i]);
        if (holds_origin(request, entity) == (i < by_origin)) {
            slots->items[kept++] = entity->slot;
        }
    }
    slots->count = kept;
}

/* Modulo 2^32, by Newton's method. */
static uint32_t inverse_of(uint32_t odd) {
    uint32_t inverse = odd;
    for (int i = 0; i < 4; i++) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

/* If they are too many, it keeps those that the sample would have come to first. */
static void take_from_grid(surveyor *self) {
    cw_u32_array slots = {0};
    query(self, &slots);
    cw_survey *survey = &self->survey;
    survey->slots.count = self->favoured.count;
    survey->population = slots.count;
    survey->is_sample = slots.count > CW_MAX_SURVEYED;
    double room = CW_MAX_SURVEYED - survey->slots.count;
    double turns = self->size * (survey->is_sample ? room / slots.count : 1);
    uint32_t inverse = inverse_of(self->step);
    for (uint32_t i = 0; i < slots.count; i++) {
        if ((slots.items[i] * inverse & (self->size - 1)) < turns) {
            take(self, cw_cell_entity_in(self->cell, slots.items[i]));
        }
    }
    cw_array_free(&slots);
}

cw_survey cw_cell_survey(cw_cell *cell, const cw_survey_request *request) {
    double width = request->high_x - request->low_x, depth = request->high_z - request->low_z;
    surveyor self = {
        .cell = cell,
        .request = request,
        .centre = {request->low_x + width / 2, 0, request->low_z + depth / 2},
        .radius = hypot(width, depth) / 2 + 1,
        .size = 1,
    };
    while (self.size < cell->pool.used) {
        self.size *= 2;
    }
    self.step = (uint32_t)(self.size * GOLDEN_RATIO) | 1;
    take_favoured(&self);
    if (take_sample(&self)) {
        take_from_grid(&self);
    }
    cw_id_map_free(&self.favoured);
    return self.survey;
}

void cw_cell_list_spaces(const cw_cell *cell, uint32_t most, cw_u32_array *spaces) {
    for (uint32_t i = 0; most && i < cell->spaces.capacity; i++) {
        if (cell->spaces.entries[i].id) {
            cw_array_push(spaces, cell->spaces.entries[i].id);
            most--;
        }
    }
}

void cw_cell_list_seated(const cw_cell *cell, uint32_t most, cw_u32_array *slots) {
    for (uint32_t i = 0; i < most && i < cell->seats.count; i++) {
        if (cell->seats.items[i]->player) {
            cw_array_push(slots, cell->seats.items[i]->player->slot);
        }
    }
}

cw_replicator *cw_cell_replicator(const cw_cell *cell) {
    return cell->replicator;
}
