/* Proximity traps. A trap is looked at only when something near it has moved. Hooks run as it is
 * gone through, so traps and entities are held by id. */
#include "server/cell/packing.h"

/* One that was inside on the owner's last cell, and was not on this one when it came. */
typedef struct absentee {
    uint32_t id;
    const cw_entity_type *type;
} absentee;

typedef struct cw_trap {
    cw_entity *owner;
    uint32_t id;
    uint32_t own_id; /* what its owner calls it: `id`, unless that was taken when it was unpacked */
    double range, height;
    cw_value user_data;
    cw_id_map inside; /* entity ids, each with the `look` that last found it inside */
    CW_ARRAY(absentee) absent;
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

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* So that the order of hooks does not depend on how a table was filled, which a save leaves out. */
static void sort_ids(cw_u32_array *ids) {
    if (ids->count > 1) {
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    }
}

uint32_t cw_traps_restore(cw_cell *cell, cw_entity *owner, uint32_t id, double range, double height,
                          cw_value user_data) {
    cw_trap *trap = cw_alloc(1, sizeof *trap);
    *trap = (cw_trap){.owner = owner,
                      .id = find_trap(cell, id) ? cw_next_controller_id(cell) : id,
                      .own_id = id,
                      .range = range,
                      .height = height,
                      .user_data = user_data,
                      .is_stale = true};
    cw_id_map_set(&cell->trap_of_id, trap->id, cell->traps.count);
    cw_array_push(&cell->traps, trap);
    cw_extras *extras = cw_extras_of(owner);
    cw_array_push(&extras->traps, trap->id);
    return trap->id;
}

uint32_t cw_entity_add_trap(cw_cell *cell, cw_entity *entity, double range, double height,
                            cw_value user_data) {
    if (cw_extras_of(entity)->traps.count == CW_MAX_TRAPS) {
        cw_value_free(&user_data);
        return 0;
    }
    return cw_traps_restore(cell, entity, cw_next_controller_id(cell), range, height, user_data);
}

static void remove_trap(cw_cell *cell, cw_trap *trap) {
    uint32_t id = trap->id;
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
    remove_id(&trap->owner->extras->traps, id);
    cw_id_map_free(&trap->inside);
    cw_array_free(&trap->absent);
    cw_value_free(&trap->user_data);
    free(trap);
}

static cw_trap *find_own_trap(const cw_cell *cell, const cw_entity *entity, uint32_t own_id) {
    for (uint32_t i = 0; entity->extras && i < entity->extras->traps.count; i++) {
        cw_trap *trap = find_trap(cell, entity->extras->traps.items[i]);
        if (trap->own_id == own_id) {
            return trap;
        }
    }
    return NULL;
}

bool cw_entity_remove_trap(cw_cell *cell, cw_entity *entity, uint32_t id) {
    cw_trap *trap = find_own_trap(cell, entity, id);
    if (trap) {
        remove_trap(cell, trap);
    }
    return trap != NULL;
}

void cw_traps_remove_own(cw_cell *cell, cw_entity *entity) {
    while (entity->extras->traps.count) {
        remove_trap(cell, find_trap(cell, entity->extras->traps.items[0]));
    }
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

void cw_traps_hold(cw_cell *cell, uint32_t key, cw_entity *entity) {
    cw_trap *trap = find_trap(cell, key);
    if (entity != trap->owner && cw_id_map_get(&trap->inside, entity->id) == CW_NOT_FOUND) {
        set_inside(trap, entity, true);
    }
}

void cw_traps_describe(const cw_cell *cell, const cw_entity *entity, cw_packed_entity *packed) {
    for (uint32_t i = 0; entity->extras && i < entity->extras->traps.count; i++) {
        uint32_t place = cw_id_map_get(&cell->trap_of_id, entity->extras->traps.items[i]);
        const cw_trap *trap = cell->traps.items[place];
        cw_packed_trap described = {trap->own_id, place,           trap->range,
                                    trap->height, trap->user_data, {0}};
        for (uint32_t j = 0; j < trap->inside.capacity; j++) {
            if (trap->inside.entries[j].id) {
                cw_array_push(&described.inside, trap->inside.entries[j].id);
            }
        }
        sort_ids(&described.inside);
        cw_array_push(&packed->traps, described);
    }
}

void cw_traps_list_inside(const cw_cell *cell, const cw_entity *real, cw_u32_array *ids) {
    for (uint32_t i = 0; real->extras && i < real->extras->traps.count; i++) {
        const cw_trap *trap = find_trap(cell, real->extras->traps.items[i]);
        for (uint32_t k = 0; k < trap->inside.capacity; k++) {
            if (trap->inside.entries[k].id) {
                cw_array_push(ids, trap->inside.entries[k].id);
            }
        }
    }
}

static void write_member(absentee member, cw_buffer *out) {
    cw_write_varint(out, member.id);
    cw_write_varint(out, member.type->index);
}

void cw_traps_write_members(const cw_cell *cell, const cw_entity *real, cw_buffer *out) {
    for (uint32_t i = 0; real->extras && i < real->extras->traps.count; i++) {
        const cw_trap *trap = find_trap(cell, real->extras->traps.items[i]);
        cw_write_varint(out, trap->own_id);
        for (uint32_t k = 0; k < trap->inside.capacity; k++) {
            uint32_t id = trap->inside.entries[k].id;
            if (id) {
                write_member((absentee){id, cw_cell_find(cell, id)->replica->type}, out);
            }
        }
        for (uint32_t k = 0; k < trap->absent.count; k++) {
            write_member(trap->absent.items[k], out);
        }
        cw_write_varint(out, 0);
    }
}

void cw_traps_read_members(cw_cell *cell, cw_entity *real, cw_bytes bytes) {
    const cw_schema *schema = cell->config.schema;
    for (cw_reader reader = cw_reader_of(bytes); reader.left;) {
        cw_trap *trap = find_own_trap(cell, real, cw_read_bounded(&reader, UINT32_MAX));
        for (uint32_t id = 0; (id = cw_read_bounded(&reader, INT32_MAX));) {
            absentee member = {id,
                               &schema->types[cw_read_bounded(&reader, schema->type_count - 1)]};
            if (trap && cw_id_map_get(&trap->inside, id) == CW_NOT_FOUND) {
                cw_array_push(&trap->absent, member);
            }
        }
    }
}

static void announce(cw_cell *cell, const cw_trap *trap, cw_hook_call call) {
    cw_value user_data = cw_value_copy(&trap->user_data);
    call.id = trap->own_id;
    call.user_data = &user_data;
    call.range = trap->range;
    call.height = trap->height;
    cw_run_hook(cell, trap->owner, call);
    cw_value_free(&user_data);
}

static void cross(cw_cell *cell, cw_trap *trap, cw_entity *entity, bool is_inside) {
    set_inside(trap, entity, is_inside);
    announce(cell, trap,
             (cw_hook_call){.hook = is_inside ? CW_HOOK_ENTER_TRAP : CW_HOOK_LEAVE_TRAP,
                            .other = entity->script});
}

void cw_traps_release(cw_cell *cell, cw_entity *entity) {
    if (entity->extras) {
        sort_ids(&entity->extras->trapped_by);
    }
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
    cw_traps_remove_own(cell, entity);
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
    sort_ids(&cell->crossing);
    for (uint32_t i = 0; i < newcomers; i++) {
        cw_array_push(&cell->crossing, nearby->items[i]);
    }
}

/* Each has left, unless it has turned up here by now. Returns the trap, if it is still there. */
static cw_trap *settle_absent(cw_cell *cell, uint32_t id) {
    cw_trap *trap = NULL;
    while ((trap = find_trap(cell, id)) && trap->absent.count) {
        absentee member = cw_array_pop(&trap->absent);
        cw_entity *entity = cw_cell_find(cell, member.id);
        if (entity) {
            cw_traps_hold(cell, id, entity);
        } else {
            announce(cell, trap,
                     (cw_hook_call){.hook = CW_HOOK_LEAVE_TRAP,
                                    .absent_id = member.id,
                                    .absent_type = member.type});
        }
    }
    return trap;
}

static void run_trap(cw_cell *cell, uint32_t id) {
    cw_trap *trap = settle_absent(cell, id);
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

double cw_traps_longest_range(const cw_cell *cell, uint32_t space) {
    double longest = 0;
    for (uint32_t i = 0; i < cell->traps.count; i++) {
        const cw_trap *trap = cell->traps.items[i];
        longest =
            trap->range > longest && trap->owner->replica->space == space ? trap->range : longest;
    }
    return longest;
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
