/* The level, its entities and visual entities, through the public header. */
#include "client/api/client.h"

const char *cw_client_level(const cw_client *client) {
    return client->manager.level_name;
}

double cw_client_view_radius(const cw_client *client) {
    return client->manager.whereabouts.radius;
}

static bool next_datum(cw_reader *reader, cw_space_datum *datum) {
    cw_bytes key = {0}, value = {0};
    bool is_there = cw_space_data_next(reader, &key, &value);
    *datum =
        (cw_space_datum){(const char *)key.data, (const char *)value.data, key.size, value.size};
    return is_there;
}

bool cw_client_space_data(const cw_client *client, const char *key, cw_space_datum *datum) {
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&client->manager.space_data));
    size_t size = strlen(key);
    while (next_datum(&reader, datum)) {
        if (datum->key_size == size && (!size || memcmp(datum->key, key, size) == 0)) {
            return true;
        }
    }
    return false;
}

bool cw_client_space_data_at(const cw_client *client, uint32_t index, cw_space_datum *datum) {
    cw_reader reader = cw_reader_of(cw_buffer_bytes(&client->manager.space_data));
    while (next_datum(&reader, datum)) {
        if (index-- == 0) {
            return true;
        }
    }
    return false;
}

static const cw_level_entity *placed_as(const cw_client *client, int32_t id) {
    const cw_replica *replica = cw_manager_find(&client->manager, id);
    return replica ? replica->placed : NULL;
}

const char *cw_client_key(const cw_client *client, int32_t id, const char *name) {
    const cw_level_entity *placed = placed_as(client, id);
    return placed ? cw_level_value(placed, name) : NULL;
}

const char *cw_client_key_name(const cw_client *client, int32_t id, uint32_t index) {
    const cw_level_entity *placed = placed_as(client, id);
    return placed && index < placed->key_count ? placed->keys[index].name : NULL;
}

static cw_vec3 vec3_of(const double *components) {
    return (cw_vec3){components[0], components[1], components[2]};
}

bool cw_visual_check(const cw_visual *visual, cw_error *error) {
    if (!cw_vec3_is_within(vec3_of(visual->velocity), CW_MAX_SPEED) ||
        !cw_vec3_is_within(vec3_of(visual->acceleration), CW_MAX_SPEED) ||
        !cw_vec3_is_within(vec3_of(visual->angular_velocity), CW_MAX_SPEED)) {
        return cw_fail(error, "a velocity or acceleration must be from -%.0f to %.0f on each axis",
                       CW_MAX_SPEED, CW_MAX_SPEED);
    }
    return !visual->has_lifetime ||
           (visual->lifetime >= 0 && visual->lifetime <= CW_MAX_LIFETIME) ||
           cw_fail(error, "a lifetime must be from 0 to %.0f seconds", CW_MAX_LIFETIME);
}

void cw_visual_apply(cw_manager *manager, cw_replica *replica, const cw_visual *visual) {
    cw_visual_state *state = cw_visual_start(manager, replica);
    cw_motion motion = cw_visual_motion(manager, replica);
    motion.velocity = vec3_of(visual->velocity);
    cw_visual_restart(manager, replica, motion);
    state->flight =
        (cw_free_flight){vec3_of(visual->acceleration), vec3_of(visual->angular_velocity)};
    state->wants_updates = visual->wants_updates;
    cw_visual_set_lifetime(
        manager, replica, visual->has_lifetime ? cw_time_from_seconds(visual->lifetime) : CW_NEVER);
}

bool cw_client_set_visual(cw_client *client, int32_t id, const cw_visual *visual) {
    cw_replica *replica = id < 0 ? cw_manager_find(&client->manager, id) : NULL;
    if (!replica) {
        return cw_fail(&client->error, "there is no client-only entity %d", id);
    }
    if (!cw_visual_check(visual, &client->error)) {
        return false;
    }
    cw_visual_apply(&client->manager, replica, visual);
    return true;
}

bool cw_client_get_visual(const cw_client *client, int32_t id, cw_visual *visual) {
    const cw_replica *replica = cw_manager_find(&client->manager, id);
    *visual = (cw_visual){0};
    if (!replica || !replica->visual) {
        return false;
    }
    cw_vec3 velocity = cw_visual_motion(&client->manager, replica).velocity;
    cw_vec3 acceleration = replica->visual->flight.acceleration;
    cw_vec3 spin = replica->visual->flight.angular_velocity;
    cw_time left = cw_visual_time_left(&client->manager, replica);
    *visual = (cw_visual){.velocity = {velocity.x, velocity.y, velocity.z},
                          .acceleration = {acceleration.x, acceleration.y, acceleration.z},
                          .angular_velocity = {spin.x, spin.y, spin.z},
                          .lifetime = left == CW_NEVER ? 0 : cw_time_to_seconds(left),
                          .has_lifetime = left != CW_NEVER,
                          .wants_updates = replica->visual->wants_updates};
    return true;
}
