/* What a client asks of the server: calls and moves. */
#include "client/api/arguments.h"
#include "client/api/client.h"
#include "common/schema/codec.h"
#include "common/wire/record.h"

const cw_method *cw_find_exposed_method(const cw_entity_type *type, const char *name) {
    for (cw_role role = CW_ROLE_CELL; role < CW_ROLE_COUNT; role++) {
        const cw_method *method = cw_find_method(type, role, name);
        if (method && method->wire_index != CW_NOT_ON_WIRE) {
            return method;
        }
    }
    return NULL;
}

static bool has_connection(cw_client *client) {
    return (client->is_in_session && client->connection) ||
           cw_fail(&client->error, "the client is not connected");
}

bool cw_client_send_call(cw_client *client, int32_t id, uint32_t wire_index,
                         const cw_method *method, const cw_value *values) {
    cw_buffer encoded = {0};
    for (uint32_t i = 0; i < method->argument_count; i++) {
        cw_value_encode(method->arguments[i].type, &values[i], &encoded);
    }
    bool is_sent = (encoded.size <= CW_MAX_CALL_SIZE ||
                    cw_fail(&client->error, "the arguments of %s take %zu bytes; the limit is %d",
                            method->name, encoded.size, CW_MAX_CALL_SIZE)) &&
                   has_connection(client);
    if (is_sent) {
        cw_client_date_calls(client);
        is_sent = cw_connection_call(client->connection, (uint32_t)id, wire_index,
                                     cw_buffer_bytes(&encoded), &client->error);
    }
    cw_buffer_free(&encoded);
    return is_sent;
}

static bool convert_and_call(cw_client *client, int32_t id, uint32_t wire_index,
                             const cw_method *method, const cw_arguments *arguments) {
    const cw_value *given = cw_arguments_list(arguments, &client->error);
    if (!given) {
        return false;
    }
    if (given->count != method->argument_count) {
        return cw_fail(&client->error, "%s takes %u argument%s, not %u", method->name,
                       method->argument_count, method->argument_count == 1 ? "" : "s",
                       given->count);
    }
    cw_value values = cw_value_of_items(CW_VALUE_LIST, given->count);
    bool is_sound = true;
    for (uint32_t i = 0; i < given->count && is_sound; i++) {
        cw_error error;
        is_sound =
            cw_argument_convert(method->arguments[i].type, &given->items[i], &values.items[i],
                                &error) ||
            cw_fail(&client->error, "argument %u of %s: %s", i + 1, method->name, error.message);
    }
    is_sound = is_sound && cw_client_send_call(client, id, wire_index, method, values.items);
    cw_value_free(&values);
    return is_sound;
}

bool cw_client_call(cw_client *client, int32_t id, const char *method,
                    const cw_arguments *arguments) {
    const cw_replica *replica = cw_manager_find(&client->manager, id);
    if (!replica || replica->list == CW_LIST_CACHED || id < 0) {
        return cw_fail(&client->error, "the server has no entity %d in this client's view", id);
    }
    const cw_method *found = cw_find_exposed_method(replica->type, method);
    if (!found) {
        return cw_fail(&client->error, "%s has no exposed method %s", replica->type->name, method);
    }
    return convert_and_call(client, id, found->wire_index, found, arguments);
}

bool cw_client_call_unchecked(cw_client *client, int32_t id, const char *type, const char *method,
                              const cw_arguments *arguments) {
    const cw_entity_type *owner = cw_find_type(client->manager.schema, type);
    if (!owner) {
        return cw_fail(&client->error, "there is no entity type %s", type);
    }
    const cw_method *found = cw_find_exposed_method(owner, method);
    found = found ? found : cw_find_method(owner, CW_ROLE_CELL, method);
    found = found ? found : cw_find_method(owner, CW_ROLE_BASE, method);
    if (!found) {
        return cw_fail(&client->error, "%s has no cell or base method %s", type, method);
    }
    return convert_and_call(client, id, found->wire_index, found, arguments);
}

static bool read_pose(cw_client *client, const cw_pose *pose, cw_motion *motion) {
    *motion = (cw_motion){.position = {pose->position[0], pose->position[1], pose->position[2]},
                          .direction = {pose->roll, pose->pitch, pose->yaw},
                          .vehicle = (uint32_t)pose->vehicle};
    if (!cw_vec3_is_within(motion->position, CW_MAX_COORDINATE)) {
        return cw_fail(&client->error, "a position must be finite, and within %.0f m of the origin",
                       CW_MAX_COORDINATE);
    }
    return (isfinite(pose->roll) && isfinite(pose->pitch) && isfinite(pose->yaw)) ||
           cw_fail(&client->error, "a direction must be finite");
}

static void send_move(cw_client *client, const cw_motion *motion) {
    Cw__Move move = CW__MOVE__INIT;
    move.x = motion->position.x;
    move.y = motion->position.y;
    move.z = motion->position.z;
    move.roll = motion->direction.roll;
    move.pitch = motion->direction.pitch;
    move.yaw = motion->direction.yaw;
    move.vehicle = motion->vehicle;
    move.correction = client->manager.player.correction;
    cw_connection_move(client->connection, &move);
}

bool cw_client_move(cw_client *client, int32_t id, const cw_pose *pose) {
    cw_replica *replica = cw_manager_find(&client->manager, id);
    bool is_player = id == client->manager.player.id;
    if (!replica || (id > 0 && !is_player)) {
        return cw_fail(&client->error, "only the player and client-only entities can be moved");
    }
    cw_motion motion;
    if (!read_pose(client, pose, &motion)) {
        return false;
    }
    cw_manager_place(&client->manager, replica, motion.position, motion.direction);
    if (is_player && client->connection) {
        send_move(client, &client->manager.player.own_motion);
    }
    return true;
}

int32_t cw_client_create_from_values(cw_client *client, const cw_entity_type *type,
                                     const cw_pose *pose, const cw_visual *visual,
                                     cw_value *values) {
    cw_motion motion;
    if (!read_pose(client, pose, &motion)) {
        for (uint32_t i = 0; i < cw_slot_count(type); i++) {
            cw_value_free(&values[i]);
        }
        return 0;
    }
    cw_replica *replica = cw_local_add(&client->manager, type, &motion, values, &client->error);
    if (!replica) {
        return 0;
    }
    if (visual) {
        cw_visual_apply(&client->manager, replica, visual);
    }
    cw_client_begin(client);
    int32_t id = cw_local_start(&client->manager, replica);
    cw_client_end(client);
    return id;
}
