#include "server/cell/saves.h"

#include "server/cell/legend.h"
#include "server/cell/packing.h"
#include "server/witness/tape.h"

#define MOST_SECONDS 1e11
#define MOST_GRAVITY 1e5
#define MOST_REACH (16 * CW_MAX_COORDINATE)
/* In ticks. */
#define ROUNDING_SLACK 1e-3

static void tape_space(cw_tape tape, cw_saved_space *saved) {
    cw_tape_id(tape, &saved->space);
    cw_tape_id(tape, &saved->last_id);
    cw_tape_id(tape, &saved->last_controller);
    cw_tape_real(tape, &saved->time, 0, MOST_SECONDS);
    cw_tape_flags(tape, (bool *[]){&saved->has_scene}, 1);
    if (saved->has_scene) {
        cw_tape_real(tape, &saved->gravity, -MOST_GRAVITY, MOST_GRAVITY);
        cw_tape_id(tape, &saved->world_entity);
        for (size_t layer = 0; layer < CW_LAYER_COUNT; layer++) {
            for (size_t tier = 0; tier < CW_BROAD_TIERS; tier++) {
                cw_tape_real(tape, &saved->reaches[layer][tier], 0, MOST_REACH);
            }
        }
    }
    cw_tape_array(tape, &saved->slots, INT32_MAX);
    for (uint32_t i = 0; i < saved->slots.count; i++) {
        cw_tape_id(tape, &saved->slots.items[i]);
    }
}

static void describe_scene(const cw_cell *cell, cw_saved_space *saved) {
    const cw_scene *scene =
        cell->physics ? cw_physics_find_scene(cell->physics, saved->space) : NULL;
    if (!scene) {
        return;
    }
    saved->has_scene = true;
    saved->gravity = scene->gravity;
    saved->world_entity = scene->world_entity;
    for (size_t layer = 0; layer < CW_LAYER_COUNT; layer++) {
        for (size_t tier = 0; tier < CW_BROAD_TIERS; tier++) {
            saved->reaches[layer][tier] = scene->grids[layer].tiers[tier].reach;
        }
    }
}

void cw_space_save(const cw_cell *cell, uint32_t space, const cw_entity *const *entities,
                   uint32_t count, cw_buffer *out) {
    cw_saved_space saved = {.space = space,
                            .last_id = cell->pool.last_id,
                            .last_controller = cell->last_controller,
                            .time = cw_cell_time(cell)};
    describe_scene(cell, &saved);
    for (uint32_t i = 0; i < count; i++) {
        cw_array_push(&saved.slots, entities[i]->slot);
    }
    /* The save of a small instance must not grow with the world around it. */
    for (uint32_t i = cell->pool.free_slots.count; cell->spaces.count == 1 && i-- > 0;) {
        cw_array_push(&saved.slots, cell->pool.free_slots.items[i]);
    }
    tape_space((cw_tape){.out = out}, &saved);
    cw_array_free(&saved.slots);
    cw_legend_write(cell->config.schema, entities, count, out);
    cw_write_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        cw_entity_pack(cell, entities[i], out);
    }
}

static bool read_entities(const cw_cell *cell, const cw_legend *legend, cw_reader *reader,
                          const cw_level *level, cw_saved_space *saved, cw_error *error) {
    uint32_t count = cw_read_bounded(reader, INT32_MAX);
    if (count > cell->settings->max_entities) {
        return cw_fail(error, "it holds %u entities, and max_entities is %u", count,
                       cell->settings->max_entities);
    }
    cw_id_map ids = {0};
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < count; i++) {
        cw_array_push(&saved->entities, (cw_packed_entity){0});
        cw_packed_entity *packed = &saved->entities.items[i];
        is_ok = cw_packed_entity_read(cell->config.schema, legend, reader, packed, error) &&
                (!(packed->is_player || packed->has_base) || cw_fail(error, "it is damaged")) &&
                cw_check_packed_model(packed, level, error) &&
                (cw_id_map_get(&ids, packed->id) == CW_NOT_FOUND ||
                 cw_fail(error, "it holds entity %u twice", packed->id));
        if (is_ok) {
            cw_id_map_set(&ids, packed->id, 0);
        }
    }
    cw_id_map_free(&ids);
    return is_ok;
}

bool cw_saved_space_read(const cw_cell *cell, cw_bytes bytes, const cw_level *level,
                         cw_saved_space *saved, cw_error *error) {
    *saved = (cw_saved_space){0};
    cw_reader reader = cw_reader_of(bytes);
    cw_legend legend;
    tape_space((cw_tape){.in = &reader}, saved);
    bool is_ok = cw_legend_read(cell->config.schema, &reader, &legend, error) &&
                 read_entities(cell, &legend, &reader, level, saved, error) &&
                 ((!reader.failed && !reader.left) || cw_fail(error, "it is damaged"));
    cw_legend_free(&legend);
    return is_ok;
}

void cw_saved_space_free(cw_saved_space *saved) {
    for (uint32_t i = 0; i < saved->entities.count; i++) {
        cw_packed_entity_free(&saved->entities.items[i]);
    }
    cw_array_free(&saved->entities);
    cw_array_free(&saved->slots);
}

bool cw_cell_is_ticking(const cw_cell *cell) {
    return cell->is_ticking;
}

uint32_t cw_cell_claim_id(cw_cell *cell, uint32_t wanted) {
    /* Where ids come in blocks, any other may be a base entity's, or another cell's. */
    if (!wanted || cell->config.ids.take_block) {
        return cw_pool_next_id(cell);
    }
    cell->pool.last_id = wanted > cell->pool.last_id ? wanted : cell->pool.last_id;
    return wanted;
}

uint32_t cw_cell_room(const cw_cell *cell) {
    uint32_t most = cell->settings->max_entities - cell->settings->max_clients;
    uint32_t taken = cell->pool.count - cell->pool.player_count;
    uint32_t free_slots = cell->settings->max_entities - cell->pool.count;
    return most <= taken ? 0 : most - taken < free_slots ? most - taken : free_slots;
}

bool cw_cell_is_empty_but_for(const cw_cell *cell, uint32_t count) {
    return !cell->config.is_clustered && cell->pool.count == count && !cell->seats.count &&
           !cw_replicator_lingering_ids(cell->replicator)->count;
}

void cw_cell_clear(cw_cell *cell, const cw_u32_array *ids) {
    for (uint32_t i = 0; i < ids->count; i++) {
        cw_entity *entity = cw_cell_find(cell, ids->items[i]);
        if (entity && entity->extras) {
            cw_traps_remove_own(cell, entity);
        }
    }
    for (uint32_t i = 0; i < ids->count; i++) {
        cw_entity *entity = cw_cell_find(cell, ids->items[i]);
        if (entity) {
            cw_entity_discard(cell, entity);
        }
    }
}

/* Slots decide the order of `entities`. Those that the save does not mention are taken last. */
static void deal_slots(cw_cell *cell, const cw_u32_array *wanted) {
    cw_pool *pool = &cell->pool;
    for (uint32_t i = 0; i < wanted->count; i++) {
        if (wanted->items[i] < cell->settings->max_entities && wanted->items[i] >= pool->used) {
            pool->used = wanted->items[i] + 1;
        }
    }
    bool *is_dealt = cw_alloc(pool->used + 1, sizeof *is_dealt);
    uint32_t place = pool->free_slots.count = pool->used;
    cw_array_reserve(&pool->free_slots, place);
    for (uint32_t i = 0; i < wanted->count + pool->used; i++) {
        uint32_t slot = i < wanted->count ? wanted->items[i] : i - wanted->count;
        if (slot < pool->used && !is_dealt[slot]) {
            is_dealt[slot] = true;
            pool->free_slots.items[--place] = slot;
        }
    }
    free(is_dealt);
}

void cw_cell_resume_from(cw_cell *cell, const cw_saved_space *saved) {
    if (cell->pool.count) {
        return;
    }
    deal_slots(cell, &saved->slots);
    if (!cell->config.post && saved->last_id > cell->pool.last_id) {
        cell->pool.last_id = saved->last_id;
    }
    if (saved->last_controller > cell->last_controller) {
        cell->last_controller = saved->last_controller;
    }
    uint64_t tick =
        (uint64_t)fmax(0, ceil(saved->time * cell->settings->tick_rate - ROUNDING_SLACK));
    if (tick > cell->tick) {
        cw_jump_to_tick(cell, tick);
        if (cell->physics) {
            cw_close_history(cell);
        }
    }
}

static void restore_scene(cw_cell *cell, const cw_saved_space *saved, const cw_unpacking *terms) {
    cw_scene *scene = cw_cell_scene(cell, terms->space);
    scene->world_entity = cw_unpacked_id(terms, saved->world_entity);
    for (size_t layer = 0; layer < CW_LAYER_COUNT; layer++) {
        for (size_t i = 0; i < CW_BROAD_TIERS; i++) {
            cw_broad_tier *tier = &scene->grids[layer].tiers[i];
            tier->reach = tier->entries.count ? fmax(tier->reach, saved->reaches[layer][i]) : 0;
        }
    }
}

bool cw_space_restore(cw_cell *cell, cw_saved_space *saved, const cw_unpacking *terms,
                      cw_error *error) {
    cw_packed_entity *packs = saved->entities.items;
    for (uint32_t i = 0; i < saved->entities.count; i++) {
        if (!cw_entity_unpack(cell, &packs[i], terms, error)) {
            while (i-- > 0) {
                cw_entity_withdraw(cell, packs[i].entity);
                packs[i].entity = NULL;
            }
            return false;
        }
    }
    bool has_scene =
        saved->has_scene || (cell->physics && cw_physics_find_scene(cell->physics, terms->space));
    if (has_scene) {
        cw_cell_set_gravity(cell, terms->space, saved->gravity);
    }
    cw_entities_join(cell, packs, saved->entities.count, terms);
    if (has_scene) {
        restore_scene(cell, saved, terms);
    }
    return true;
}
