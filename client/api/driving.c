/* Driving the player by inputs. */
#include "client/api/client.h"

bool cw_client_drive(cw_client *client, const cw_drive *drive) {
    cw_replica *player = cw_manager_find(&client->manager, client->manager.player.id);
    cw_vec3 wish = {drive->wish_velocity[0], drive->wish_velocity[1], drive->wish_velocity[2]};
    if (!player) {
        return cw_fail(&client->error, "this client has no player to drive");
    }
    if (!cw_vec3_is_within(wish, CW_MAX_SPEED)) {
        return cw_fail(&client->error, "a wish velocity must be finite, and within %.0f m/s",
                       CW_MAX_SPEED);
    }
    if (!isfinite(drive->yaw) || !isfinite(drive->pitch)) {
        return cw_fail(&client->error, "a direction must be finite");
    }
    cw_manager_drive(&client->manager, player,
                     cw_input_of(wish, drive->yaw, drive->pitch, drive->jump));
    return true;
}

bool cw_client_is_predicting(const cw_client *client) {
    return cw_manager_is_predicting(&client->manager);
}

bool cw_client_is_on_ground(const cw_client *client) {
    return cw_client_is_predicting(client) &&
           client->manager.predictor->forecast.walker.is_on_ground;
}

void cw_client_send_inputs(cw_client *client) {
    cw_buffer batch = {0};
    if (cw_manager_is_driving(&client->manager) &&
        cw_predictor_write(client->manager.predictor, &batch)) {
        Cw__Move move = CW__MOVE__INIT;
        move.inputs = (ProtobufCBinaryData){batch.size, batch.data};
        cw_connection_move(client->connection, &move);
    }
    cw_buffer_free(&batch);
}

void cw_client_date_calls(cw_client *client) {
    cw_manager *manager = &client->manager;
    cw_manager_commit_input(manager);
    cw_client_send_inputs(client);
    cw_connection_date_calls(client->connection,
                             cw_moment_of(cw_server_clock_shown_tick(&manager->clock)),
                             cw_manager_is_driving(manager) ? manager->predictor->newest : 0);
}
