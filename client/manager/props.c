/* The level's client-only entities that are near the player. They are looked for only after it has
 * gone a step, so any other frame costs one comparison. */
#include "client/manager/internal.h"

#define STEP 1.0 /* metres */

static void destroy_by_id(cw_manager *manager, int32_t id) {
    cw_replica *replica = cw_manager_find(manager, id);
    if (replica && replica->placed) {
        cw_manager_destroy(manager, replica);
    }
}

void cw_props_clear(cw_manager *manager) {
    cw_props *props = &manager->props;
    while (props->near.count) {
        destroy_by_id(manager, cw_array_pop(&props->near).id);
    }
    cw_array_free(&props->near);
    cw_id_map_free(&props->is_near);
    props->is_surveyed = false;
}

/* 0 if the client is full. */
static int32_t create(cw_manager *manager, const cw_prop *prop) {
    const cw_entity_type *type = prop->type;
    cw_value *values = cw_alloc(cw_slot_count(type) + 1, sizeof *values);
    for (uint32_t i = 0; i < cw_slot_count(type); i++) {
        const cw_property *property = cw_slot_property(type, i);
        if (!cw_placed_property(manager->level->level, prop->placed, property, &values[i], NULL)) {
            values[i] = cw_value_copy(&property->default_value);
        }
    }
    cw_motion motion = {.position = prop->placed->origin, .direction = prop->placed->direction};
    cw_replica *replica = cw_local_add(manager, type, &motion, values, NULL);
    free(values);
    if (!replica) {
        return 0;
    }
    replica->placed = prop->placed;
    return cw_local_start(manager, replica);
}

static void remove_far(cw_manager *manager, const cw_scenery *scenery, cw_vec3 eye) {
    cw_props *props = &manager->props;
    double range = manager->whereabouts.radius + manager->whereabouts.margin;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < props->near.count; i++) {
        cw_near_prop each = props->near.items[i];
        if (cw_prop_is_within(&scenery->props.items[each.index], eye, range)) {
            props->near.items[kept++] = each;
        } else {
            cw_id_map_remove(&props->is_near, each.index + 1);
            destroy_by_id(manager, each.id);
        }
    }
    props->near.count = kept;
}

static void add_near(cw_manager *manager, const cw_scenery *scenery, cw_vec3 eye) {
    cw_props *props = &manager->props;
    cw_u32_array found = {0};
    cw_scenery_query(scenery, eye, manager->whereabouts.radius, &found);
    for (uint32_t i = 0; i < found.count && !manager->is_halted; i++) {
        uint32_t index = found.items[i];
        if (cw_id_map_get(&props->is_near, index + 1) != CW_NOT_FOUND) {
            continue;
        }
        int32_t id = create(manager, &scenery->props.items[index]);
        if (id) {
            cw_id_map_set(&props->is_near, index + 1, 0);
            cw_array_push(&props->near, (cw_near_prop){index, id});
        }
    }
    cw_array_free(&found);
}

void cw_props_update(cw_manager *manager) {
    cw_props *props = &manager->props;
    cw_vec3 eye;
    if (!manager->whereabouts.has_client_only || !cw_whereabouts_eye(manager, &eye) ||
        !cw_manager_load_level(manager)) {
        return;
    }
    cw_vec3 moved = cw_vec3_subtract(eye, props->surveyed_from);
    if (props->is_surveyed && moved.x * moved.x + moved.z * moved.z < STEP * STEP) {
        return;
    }
    props->is_surveyed = true;
    props->surveyed_from = eye;
    remove_far(manager, &manager->level->scenery, eye);
    add_near(manager, &manager->level->scenery, eye);
}
