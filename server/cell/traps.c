/* Proximity traps. A trap is looked at only when something near it has moved. Hooks run as it is
 * gone through, so traps and entities are held by id. */
#include "server/cell/internal.h"

typedef struct cw_trap {
    cw_entity *owner;
    uint32_t id;
    double range, height;
    cw_value user_data;
    cw_id_map inside; /* entity ids, each with the `look` that last found it inside */
    uint32_t look;
    bool is_stale;
} cw_trap;

static cw_trap *find_trap(const cw_cell *cell, uint32_t id) {
    uint32_t place = cw_id_map_get(&cell->trap_of_id, id);
    return place == CW_NOT_FOUND ? NULL : cell->traps.items[place];
}

static void remove_id(cw_u32_array *ids, uint32_t id) {
    for (uint32_t i = ids->count; i-- > 0;) {
        if (ids->items[i] == id) {
            ids->items[i] = ids->items[ids->count - 1];
            ids->count--;
            return;
        }
    }
}

uint32_t cw_entity_add_trap(cw_cell *cell, cw_entity *entity, double range, double height,
                            cw_value user_data) {
    cw_extras *extras = cw_extras_of(entity);
    if (extras->traps.count == CW_MAX_TRAPS) {
        cw_value_free(&user_data);
        return 0;
    }
    cw_trap *trap = cw_alloc(1, sizeof *trap);
    *trap = (cw_trap){entity, cw_next_controller_id(cell), range, height, user_data, {0}, 0, true};
    cw_id_map_set(&cell->trap_of_id, trap->id, cell->traps.count);
    cw_array_push(&cell->traps, trap);
    cw_array_push(&extras->traps, trap->id);
    return trap->id;
}

bool cw_entity_remove_trap(cw_cell *cell, cw_entity *entity, uint32_t id) {
    cw_trap *trap = find_trap(cell, id);
    if (!trap || trap->owner != entity) {
        return false;
    }
    for (uint32_t i = 0; i < trap->inside.capacity; i++) {
        if (trap->inside.entries[i].id) {
            remove_id(&cw_cell_find(cell, trap->inside.entries[i].id)->extras->trapped_by, id);
        }
    }
    uint32_t place = cw_id_map_get(&cell->trap_of_id, id);
    cw_trap *last = cw_array_pop(&cell->traps);
    cell->traps.items[place] = last;
    cw_id_map_set(&cell->trap_of_id, last->id, place);
    cw_id_map_remove(&cell->trap_of_id, id);
    remove_id(&entity->extras->traps, id);
    cw_id_map_free(&trap->inside);
    cw_value_free(&trap->user_data);
    free(trap);
    return true;
}

static void set_inside(cw_trap *trap, cw_entity *entity, bool is_inside) {
    if (is_inside) {
        cw_id_map_set(&trap->inside, entity->id, trap->look);
        cw_array_push(&cw_extras_of(entity)->trapped_by, trap->id);
    } else {
        cw_id_map_remove(&trap->inside, entity->id);
        remove_id(&entity->extras->trapped_by, trap->id);
    }
}

static void cross(cw_cell *cell, cw_trap *trap, cw_entity *entity, bool is_inside) {
    set_inside(trap, entity, is_inside);
    cw_value user_data = cw_value_copy(&trap->user_data);
    cw_run_hook(cell, trap->owner,
                (cw_hook_call){.hook = is_inside ? CW_HOOK_ENTER_TRAP : CW_HOOK_LEAVE_TRAP,
                               .id = trap->id,
                               .user_data = &user_data,
                               .other = entity->script,
                               .range = trap->range,
                               .height = trap->height});
    cw_value_free(&user_data);
}

void cw_traps_release(cw_cell *cell, cw_entity *entity) {
    while (entity->extras && entity->extras->trapped_by.count) {
        const cw_u32_array *ids = &entity->extras->trapped_by;
        cross(cell, find_trap(cell, ids->items[ids->count - 1]), entity, false);
    }
}

void cw_traps_remove(cw_cell *cell, cw_entity *entity) {
    cw_extras *extras = entity->extras;
    while (extras->trapped_by.count) {
        set_inside(find_trap(cell, extras->trapped_by.items[extras->trapped_by.count - 1]), entity,
                   false);
    }
    while (extras->traps.count) {
        cw_entity_remove_trap(cell, entity, extras->traps.items[0]);
    }
}

static bool holds(const cw_trap *trap, const cw_entity *entity) {
    cw_vec3 offset = cw_vec3_subtract(entity->pose.position, trap->owner->pose.position);
    return entity != trap->owner && entity->replica->space == trap->owner->replica->space &&
           offset.x * offset.x + offset.z * offset.z <= trap->range * trap->range &&
           (trap->height == 0 || fabs(offset.y) <= trap->height);
}

/* Lists the ids of those that have left, then of those that have come. */
static void find_crossings(cw_cell *cell, cw_trap *trap) {
    cw_u32_array *nearby = &cell->nearby;
    nearby->count = cell->crossing.count = 0;
    cw_cell_query(cell, trap->owner->replica->space, trap->owner->pose.position, trap->range,
                  nearby);
    /* Interest knows nothing of height, so it cannot say when such a trap is undisturbed. */
    trap->is_stale = trap->height > 0 && nearby->count > 1;
    trap->look = (trap->look + 1) & INT32_MAX;

    uint32_t newcomers = 0;
    for (uint32_t i = 0; i < nearby->count; i++) {
        const cw_entity *entity = cw_cell_entity_in(cell, nearby->items[i]);
        if (!holds(trap, entity)) {
            continue;
        }
        if (cw_id_map_get(&trap->inside, entity->id) == CW_NOT_FOUND) {
            nearby->items[newcomers++] = entity->id;
        } else {
            cw_id_map_set(&trap->inside, entity->id, trap->look);
        }
    }
    for (uint32_t i = 0; i < trap->inside.capacity; i++) {
        if (trap->inside.entries[i].id && trap->inside.entries[i].value != trap->look) {
            cw_array_push(&cell->crossing, trap->inside.entries[i].id);
        }
    }
    for (uint32_t i = 0; i < newcomers; i++) {
        cw_array_push(&cell->crossing, nearby->items[i]);
    }
}

static void run_trap(cw_cell *cell, uint32_t id) {
    cw_trap *trap = find_trap(cell, id);
    if (!trap) {
        return;
    }
    find_crossings(cell, trap);
    for (uint32_t i = 0; i < cell->crossing.count && (trap = find_trap(cell, id)); i++) {
        cw_entity *entity = cw_cell_find(cell, cell->crossing.items[i]);
        if (entity) {
            bool is_inside = holds(trap, entity);
            if (is_inside != (cw_id_map_get(&trap->inside, entity->id) != CW_NOT_FOUND)) {
                cross(cell, trap, entity, is_inside);
            }
        }
    }
}

static void mark_disturbed(cw_cell *cell) {
    for (uint32_t i = 0; i < cell->traps.count; i++) {
        cw_trap *trap = cell->traps.items[i];
        const cw_entity *owner = trap->owner;
        trap->is_stale =
            trap->is_stale || cw_interest_may_have_changed(cell->interest, owner->replica->space,
                                                           owner->pose.position.x,
                                                           owner->pose.position.z, trap->range);
    }
}

void cw_run_traps(cw_cell *cell) {
    mark_disturbed(cell);
    cell->trap_ids.count = 0;
    for (uint32_t i = 0; i < cell->traps.count; i++) {
        if (cell->traps.items[i]->is_stale) {
            cw_array_push(&cell->trap_ids, cell->traps.items[i]->id);
        }
    }
    for (uint32_t i = 0; i < cell->trap_ids.count; i++) {
        run_trap(cell, cell->trap_ids.items[i]);
    }
    /* The interest update is about to forget what those hooks moved. */
    if (cell->trap_ids.count) {
        mark_disturbed(cell);
    }
}
