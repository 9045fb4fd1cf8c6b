/* The bytes of a packed entity. Saves hold them, so a change here needs a new VERSION in
 * cellwright/saves/spaces.py, and the old one must still be read. */
#include "server/cell/packing.h"

#include "server/cell/legend.h"
#include "server/witness/tape.h"

#define MOST_FACTOR 1000.0
#define MOST_EXTENT (4 * CW_MAX_COORDINATE)

static void tape_goal(cw_tape tape, cw_packed_entity *packed) {
    cw_goal *goal = &packed->goal;
    cw_tape_id(tape, &goal->id);
    if (goal->id) {
        bool *flags[] = {&goal->faces_it, &goal->climbs, &goal->follows};
        cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
        cw_tape_vec3(tape, &goal->point, MOST_EXTENT);
        cw_tape_real(tape, &goal->speed, 0, CW_MAX_SPEED);
        cw_tape_real(tape, &goal->stop_distance, 0, CW_MAX_COORDINATE);
        cw_tape_value(tape, &goal->user_data);
    }
    if (goal->id && goal->follows) {
        cw_tape_id(tape, &packed->quarry_id);
        cw_tape_vec3(tape, &packed->quarry_offset, MOST_EXTENT);
    }
}

void cw_tape_traits(cw_tape tape, cw_body_traits *traits) {
    uint32_t solid = traits->solid;
    uint32_t move_type = traits->move_type;
    cw_tape_u32(tape, &solid, CW_SOLID_COUNT - 1);
    cw_tape_u32(tape, &move_type, CW_MOVE_TYPE_COUNT - 1);
    traits->solid = (cw_solid)solid;
    traits->move_type = (cw_move_type)move_type;
    cw_tape_bounds(tape, &traits->box, MOST_EXTENT);
    cw_tape_optional(tape, &traits->model);
    cw_tape_optional(tape, &traits->contents);
    cw_tape_optional(tape, &traits->clip_mask);
    cw_tape_id(tape, &traits->owner_id);
    cw_tape_real(tape, &traits->gravity, -MOST_FACTOR, MOST_FACTOR);
    cw_tape_real(tape, &traits->bounce, 1, 2);
    cw_tape_vec3(tape, &traits->launch, CW_MAX_SPEED);
}

static void tape_body(cw_tape tape, cw_body_state *body) {
    bool *flags[] = {&body->traits.is_linked, &body->traits.avoids_ledges, &body->is_at_rest,
                     &body->is_on_ground,     &body->is_newly_placed,      &body->has_target};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    cw_tape_traits(tape, &body->traits);
    cw_tape_vec3(tape, &body->probed_from, MOST_EXTENT);
    cw_tape_vec3(tape, &body->input.wish_velocity, CW_MOST_TAPED_SPEED);
    cw_tape_real(tape, &body->input.jump_speed, 0, CW_MAX_SPEED);
    cw_tape_vec3(tape, &body->drive, CW_MOST_TAPED_SPEED);
    cw_tape_vec3(tape, &body->target, CW_MAX_COORDINATE);
    cw_tape_real(tape, &body->speed, 0, CW_MAX_SPEED);
    cw_tape_id(tape, &body->ground_id);
    cw_tape_id(tape, &body->leader_id);
    const cw_body_list lists[] = {CW_LIST_AWAKE, CW_LIST_PROBING, CW_LIST_SCENE,
                                  CW_LIST_LARGE, CW_LIST_RIDERS,  CW_LIST_TEAM};
    for (size_t i = 0; i < CW_COUNT_OF(lists); i++) {
        cw_tape_u32(tape, &body->places[lists[i]], UINT32_MAX);
    }
    cw_tape_u32(tape, &body->grid_place, UINT32_MAX);
    if (body->grid_place) {
        cw_tape_u32(tape, &body->grid_age, UINT32_MAX);
        cw_tape_bounds(tape, &body->grid_bounds, 2 * MOST_EXTENT);
    }
}

static void tape_timers(cw_tape tape, cw_packed_entity *packed) {
    cw_tape_array(tape, &packed->timers, CW_MAX_TIMERS + 1);
    uint32_t thinks = 0;
    for (uint32_t i = 0; i < packed->timers.count; i++) {
        cw_packed_timer *timer = &packed->timers.items[i];
        cw_tape_id(tape, &timer->id);
        cw_tape_u32(tape, &timer->age, UINT32_MAX);
        cw_tape_real(tape, &timer->due, -INFINITY, INFINITY);
        if (timer->id) {
            cw_tape_real(tape, &timer->repeat, 0, 1e12);
            cw_tape_value(tape, &timer->user_data);
        }
        thinks += !timer->id;
    }
    cw_tape_require(tape, thinks <= 1 && packed->timers.count - thinks <= CW_MAX_TIMERS &&
                              (thinks || !packed->owes_think));
}

static void tape_traps(cw_tape tape, cw_packed_entity *packed) {
    cw_tape_array(tape, &packed->traps, CW_MAX_TRAPS);
    for (uint32_t i = 0; i < packed->traps.count; i++) {
        cw_packed_trap *trap = &packed->traps.items[i];
        cw_tape_id(tape, &trap->id);
        cw_tape_require(tape, trap->id);
        cw_tape_u32(tape, &trap->place, UINT32_MAX);
        cw_tape_real(tape, &trap->range, 0, MOST_EXTENT);
        cw_tape_real(tape, &trap->height, 0, MOST_EXTENT);
        cw_tape_value(tape, &trap->user_data);
        cw_tape_array(tape, &trap->inside, INT32_MAX);
        for (uint32_t j = 0; j < trap->inside.count; j++) {
            cw_tape_id(tape, &trap->inside.items[j]);
            cw_tape_require(tape, trap->inside.items[j]);
        }
    }
}

static void tape_state(cw_tape tape, cw_packed_entity *packed) {
    cw_tape_id(tape, &packed->id);
    cw_tape_require(tape, packed->id);
    bool *flags[] = {&packed->is_always_active, &packed->is_always_relevant, &packed->was_witnessed,
                     &packed->owes_think,       &packed->has_body,           &packed->is_player,
                     &packed->has_base};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    cw_tape_motion(tape, &packed->pose);
    cw_tape_vec3(tape, &packed->acceleration, CW_MOST_TAPED_ACCELERATION);
    cw_tape_direction(tape, &packed->angular_velocity, CW_MOST_TAPED_ANGLE);
    tape_goal(tape, packed);
    cw_tape_float(tape, &packed->top_speed, 0, CW_MAX_COORDINATE);
    cw_tape_float(tape, &packed->top_speed_y, 0, CW_MAX_COORDINATE);
    cw_tape_real(tape, &packed->appeal_radius, 0, CW_MAX_INTEREST_RADIUS);
    cw_tape_id(tape, &packed->last_controller);
    uint32_t *counts[] = {&packed->layers,       &packed->chunk_place, &packed->mover_place,
                          &packed->ticker_place, &packed->version,     &packed->last_call};
    for (size_t i = 0; i < CW_COUNT_OF(counts); i++) {
        cw_tape_u32(tape, counts[i], UINT32_MAX);
    }
    cw_tape_id(tape, &packed->vehicle_id);
    if (packed->vehicle_id) {
        cw_tape_u32(tape, &packed->rider_place, UINT32_MAX);
        cw_tape_motion(tape, &packed->ride);
    }
    if (packed->has_body) {
        tape_body(tape, &packed->body);
    }
    tape_timers(tape, packed);
    tape_traps(tape, packed);
}

/* It borrows the entity's values, and has no properties. */
static cw_packed_entity view_of(const cw_cell *cell, const cw_entity *entity) {
    const cw_entity *vehicle = cw_entity_vehicle(entity);
    cw_packed_entity packed = {
        .id = entity->id,
        .pose = entity->pose,
        .acceleration = entity->acceleration,
        .angular_velocity = entity->angular_velocity,
        .goal = entity->goal,
        .top_speed = cw_entity_top_speed(cell, entity),
        .top_speed_y = cw_entity_top_speed_y(entity),
        .appeal_radius = cw_entity_appeal_radius(entity),
        .layers = entity->replica->layers,
        .is_always_active = entity->is_always_active,
        .is_always_relevant = cw_entity_is_always_relevant(entity),
        .was_witnessed = entity->was_witnessed,
        .owes_think = entity->owes_think,
        .has_body = entity->has_body,
        .is_player = entity->is_player,
        .has_base = entity->has_base,
        .last_controller = cell->last_controller,
        .chunk_place = cw_interest_place(cell->interest, entity->slot),
        .mover_place = entity->mover_place + 1,
        .ticker_place = entity->ticker_place + 1,
        .version = entity->replica->version,
        .last_call = entity->replica->last_call,
    };
    if (entity->goal.follows) {
        packed.quarry_id = entity->extras->quarry;
        packed.quarry_offset = entity->extras->quarry_offset;
    }
    if (vehicle) {
        packed.vehicle_id = vehicle->id;
        packed.ride = entity->extras->ride;
        packed.rider_place = entity->extras->rider_place;
    }
    if (entity->has_body) {
        packed.body = cw_body_get_state(entity->extras->body);
    }
    cw_timers_describe(cell, entity, &packed);
    cw_traps_describe(cell, entity, &packed);
    return packed;
}

static void free_arrays(cw_packed_entity *packed) {
    for (uint32_t i = 0; i < packed->traps.count; i++) {
        cw_array_free(&packed->traps.items[i].inside);
    }
    cw_array_free(&packed->traps);
    cw_array_free(&packed->timers);
}

void cw_entity_pack_state(const cw_cell *cell, const cw_entity *entity, cw_buffer *out) {
    cw_packed_entity packed = view_of(cell, entity);
    tape_state((cw_tape){.out = out}, &packed);
    free_arrays(&packed);
}

bool cw_packed_state_read(const cw_entity_type *type, cw_reader *reader, cw_packed_entity *packed) {
    *packed = (cw_packed_entity){.type = type};
    tape_state((cw_tape){.in = reader}, packed);
    return !reader->failed;
}

void cw_entity_pack(const cw_cell *cell, const cw_entity *entity, cw_buffer *out) {
    const cw_replica *replica = entity->replica;
    cw_write_varint(out, replica->type->index);
    cw_entity_pack_state(cell, entity, out);
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        const cw_stored_value *stored = &replica->properties[i];
        cw_write_varint(out, replica->version - stored->changed);
        cw_write_carried(out, replica->type->properties[i].type, &stored->value);
    }
}

static bool fail_as_damaged(cw_error *error) {
    return cw_fail(error, "an entity's bytes are damaged");
}

static void read_properties(cw_reader *reader, cw_packed_entity *packed) {
    packed->has_stamps = true;
    for (uint32_t i = 0; i < packed->type->property_count && !reader->failed; i++) {
        packed->properties[i].changed = packed->version - cw_read_bounded(reader, UINT32_MAX);
        packed->properties[i].value = cw_read_carried(reader, packed->type->properties[i].type);
    }
}

static bool migrate_properties(const cw_legend_type *old, cw_reader *reader,
                               cw_packed_entity *packed, cw_error *error) {
    for (uint32_t i = 0; i < packed->type->property_count; i++) {
        packed->properties[i].value = cw_value_copy(&packed->type->properties[i].default_value);
    }
    for (uint32_t i = 0; i < old->layout.count && !reader->failed; i++) {
        const cw_type *type = old->layout.properties[i].type;
        const cw_property *heir = old->heirs[i];
        cw_read_bounded(reader, UINT32_MAX);
        cw_value value = cw_read_carried(reader, type);
        cw_value migrated = {0};
        cw_error cause;
        bool is_ok =
            !heir || reader->failed ||
            cw_value_migrate((cw_typed_value){type, &value}, heir->type, NULL, &migrated, &cause);
        cw_value_free(&value);
        if (!is_ok) {
            return cw_fail(error, "%s.%s of entity %u would lose data: %s", packed->type->name,
                           heir->name, packed->id, cause.message);
        }
        if (heir) {
            cw_value_free(&packed->properties[heir->index].value);
            packed->properties[heir->index].value = migrated;
        }
    }
    return true;
}

static bool check_sizes(const cw_packed_entity *packed, cw_error *error) {
    size_t visible = 0;
    for (uint32_t i = 0; i < packed->type->property_count; i++) {
        const cw_property *property = &packed->type->properties[i];
        size_t size = cw_value_encoded_size(property->type, &packed->properties[i].value);
        visible += property->wire_index != CW_NOT_ON_WIRE ? size : 0;
        if (size > CW_MAX_VALUE_SIZE || visible > CW_MAX_VISIBLE_SIZE) {
            return cw_fail(error, "%s.%s of entity %u is too large", packed->type->name,
                           property->name, packed->id);
        }
    }
    return true;
}

bool cw_packed_entity_read(const cw_schema *schema, const cw_legend *legend, cw_reader *reader,
                           cw_packed_entity *packed, cw_error *error) {
    *packed = (cw_packed_entity){0};
    uint32_t index = cw_read_bounded(reader, INT32_MAX);
    const cw_legend_type *old = legend ? cw_legend_find(legend, index) : NULL;
    if (legend ? !old : index >= schema->type_count) {
        return fail_as_damaged(error);
    }
    packed->type = old ? old->type : &schema->types[index];
    packed->properties = cw_alloc(packed->type->property_count + 1, sizeof *packed->properties);
    tape_state((cw_tape){.in = reader}, packed);
    if (!old) {
        read_properties(reader, packed);
    } else if (!migrate_properties(old, reader, packed, error)) {
        return false;
    }
    if (reader->failed || !packed->type->has_part[CW_ROLE_CELL]) {
        return fail_as_damaged(error);
    }
    return check_sizes(packed, error);
}

void cw_packed_entity_free(cw_packed_entity *packed) {
    cw_value_free(&packed->goal.user_data);
    for (uint32_t i = 0; i < packed->timers.count; i++) {
        cw_value_free(&packed->timers.items[i].user_data);
    }
    for (uint32_t i = 0; i < packed->traps.count; i++) {
        cw_value_free(&packed->traps.items[i].user_data);
    }
    free_arrays(packed);
    for (uint32_t i = 0; packed->properties && i < packed->type->property_count; i++) {
        cw_value_free(&packed->properties[i].value);
    }
    free(packed->properties);
    *packed = (cw_packed_entity){0};
}
