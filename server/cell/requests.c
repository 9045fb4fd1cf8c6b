/* What clients ask for: moves, calls and refreshes. Every byte is hostile until checked. */
#include "server/cell/internal.h"

#include "common/schema/codec.h"
#include "common/wire/message.h"
#include "common/wire/protocol.h"
#include "common/wire/world.pb-c.h"

/* A client may save up this much movement, so that lost and bunched moves are not refused. */
#define ALLOWANCE_SECONDS 1.5
/* Clocks differ a little. */
#define SPEED_SLACK 1.05
/* The refusals that are logged for each client. The rest are only counted. */
enum {
    LOGGED_REFUSALS = 3
};
/* Stands for the method in a delayed refresh. */
#define REFRESH UINT64_MAX

void cw_requests_forget_player(cw_cell *cell, cw_seat *seat) {
    if (seat->driver && seat->player->has_body) {
        cw_entity_set_input_driven(cell, seat->player, false);
    }
    free(seat->driver);
    seat->driver = NULL;
    seat->shown_tick = NAN;
    seat->allowance = INFINITY;
}

void cw_requests_start(cw_cell *cell, cw_seat *seat) {
    cw_requests_forget_player(cell, seat);
    seat->call_credit = cell->settings->net.calls_per_second;
    seat->allowance_tick = seat->credit_tick = cell->tick;
    seat->delayed.size = seat->delayed_read = 0;
    seat->requests_done = seat->requests_received = 0;
}

static double seconds_since(const cw_cell *cell, uint64_t *tick) {
    double seconds = (double)(cell->tick - *tick) * cell->seconds_per_tick;
    *tick = cell->tick;
    return seconds;
}

static bool spend_allowance(const cw_cell *cell, cw_seat *seat, double distance) {
    double speed = cw_entity_top_speed(cell, seat->player) * SPEED_SLACK;
    if (speed == 0) {
        return true;
    }
    double most = speed * fmax(ALLOWANCE_SECONDS, 2 * cell->seconds_per_tick);
    double earned = speed * seconds_since(cell, &seat->allowance_tick);
    seat->allowance = fmin(seat->allowance + earned, most);
    if (distance > seat->allowance) {
        return false;
    }
    seat->allowance -= distance;
    return true;
}

static bool may_climb(const cw_cell *cell, cw_seat *seat, double height) {
    double speed = cw_entity_top_speed_y(seat->player) * SPEED_SLACK;
    if (speed == 0) {
        return true;
    }
    seat->climb = fmax(0, seat->climb - speed * seconds_since(cell, &seat->climb_tick));
    if (seat->climb + height > speed * fmax(ALLOWANCE_SECONDS, 2 * cell->seconds_per_tick)) {
        return false;
    }
    seat->climb += height;
    return true;
}

static bool take_move(cw_cell *cell, cw_seat *seat, const Cw__Move *move) {
    cw_entity *player = seat->player;
    const cw_entity *vehicle = cw_entity_vehicle(player);
    cw_vec3 position = {move->x, move->y, move->z};
    bool is_sane = cw_vec3_is_within(position, CW_MAX_COORDINATE) && isfinite(move->roll) &&
                   isfinite(move->pitch) && isfinite(move->yaw);
    if (!is_sane || cell->settings->movement.inputs_only ||
        (move->vehicle && (!vehicle || vehicle->id != move->vehicle)) ||
        (cw_is_propelled(player) && !player->is_simulated) || player->is_spinning) {
        return false;
    }
    cw_direction direction = {(float)cw_wrap_angle(move->roll), (float)cw_wrap_angle(move->pitch),
                              (float)cw_wrap_angle(move->yaw)};
    cw_motion *pose = cw_own_pose(player);
    cw_motion old = *pose;
    if (move->vehicle) {
        pose->position = position;
        pose->direction = direction;
    } else {
        cw_place_in_world(player, position);
        cw_face_in_world(player, direction);
    }
    double distance = cw_vec3_length(cw_vec3_subtract(pose->position, old.position));
    if (!may_climb(cell, seat, fabs(pose->position.y - old.position.y)) ||
        !spend_allowance(cell, seat, distance)) {
        *pose = old;
        return false;
    }
    if (player->is_simulated) {
        pose->position = old.position;
        if (!cw_pilot_take_move(cell, player, position)) {
            *pose = old;
            return false;
        }
    } else if (player->has_body) {
        cw_body_travelled(player->extras->body);
    }
    seat->claimed_position = position;
    player->replica->is_client_driven = true;
    cw_entity_moved(cell, player);
    /* A client that lacks its vehicle cannot know where that takes it. */
    if (vehicle && !move->vehicle) {
        cw_overrule_client(player);
    }
    return true;
}

void cw_receive_move(cw_cell *cell, cw_seat *seat, cw_bytes message) {
    cw_arena_reset(&cell->messages);
    const Cw__Move *move = cw_message_unpack(&cw__move__descriptor, message, &cell->messages);
    if (!move) {
        cell->stats.bad_requests++;
        return;
    }
    if (move->inputs.len) {
        cw_receive_inputs(cell, seat, cw_bytes_of_field(move->inputs));
        return;
    }
    cw_finish_inputs(cell, seat);
    if (cw_seat_is_listening(seat) && move->correction == cw_witness_correction(seat->witness)) {
        cell->stats.moves++;
        if (!take_move(cell, seat, move)) {
            cell->stats.moves_refused++;
            cw_witness_correct(seat->witness);
        }
    }
}

static const cw_method *exposed_method(const cw_entity_type *type, uint64_t wire_index) {
    const cw_entity_type *seen_as = type->client_type;
    if (wire_index >= seen_as->exposed_method_count) {
        return NULL;
    }
    const cw_method *method = seen_as->exposed_methods[wire_index];
    method = seen_as == type ? method : cw_find_method(type, method->role, method->name);
    return method && method->exposure != CW_NOT_EXPOSED ? method : NULL;
}

/* Why the call is not allowed, or NULL. */
static const char *objection_to(const cw_seat *seat, const cw_replica *target,
                                const cw_method *method) {
    if (!target || !cw_witness_sees(seat->witness, target->id)) {
        return "it is not in this client's view";
    }
    if (!method) {
        return "that method is not exposed";
    }
    if (method->role == CW_ROLE_BASE) {
        return target->id == seat->proxy ? NULL : "a client calls the base of its own proxy alone";
    }
    if (!seat->player) {
        return "its player has no cell part";
    }
    if (target == seat->player->replica || method->exposure == CW_EXPOSED_TO_ALL_CLIENTS) {
        return NULL;
    }
    if (method->exposure == CW_EXPOSED_TO_OWN_CLIENT) {
        return "that method is exposed only to the entity's own client";
    }
    return ((const cw_entity *)target->owner)->is_player
               ? "calling another player needs <Exposed>ALL_CLIENTS</Exposed>"
               : NULL;
}

static const char *call_base(cw_cell *cell, const cw_seat *seat, const cw_method *method,
                             const cw_value *arguments) {
    if (cw_post_is_full(cell->config.post)) {
        return "too many messages are waiting for the base";
    }
    cw_buffer body = {0};
    for (uint32_t i = 0; i < method->argument_count; i++) {
        cw_write_carried(&body, method->arguments[i].type, &arguments[i]);
    }
    cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_CALL,
                                 .id = seat->proxy,
                                 .type = cw_seat_replica(seat)->type->index,
                                 .session = seat->session,
                                 .role = CW_ROLE_BASE,
                                 .member = method->index,
                                 .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    cell->stats.calls++;
    return NULL;
}

static const char *call(cw_cell *cell, cw_seat *seat, uint32_t id, uint64_t wire_index,
                        cw_bytes encoded) {
    cw_entity *target = cw_cell_find(cell, id);
    const cw_replica *replica = target ? target->replica : id == seat->proxy ? seat->shell : NULL;
    const cw_method *method = replica ? exposed_method(replica->type, wire_index) : NULL;
    const char *objection = objection_to(seat, replica, method);
    if (objection) {
        return objection;
    }
    cw_value arguments[CW_MAX_ARGUMENTS];
    cw_reader reader = cw_reader_of(encoded);
    for (uint32_t i = 0; i < method->argument_count; i++) {
        arguments[i] = cw_value_decode(method->arguments[i].type, &reader);
    }
    if (reader.failed || reader.left) {
        objection = "its arguments are malformed";
    } else if (method->role == CW_ROLE_BASE) {
        objection = call_base(cell, seat, method, arguments);
    } else {
        cell->stats.calls++;
        const cw_cell_hooks *hooks = &cell->config.hooks;
        hooks->run_exposed(hooks->context, target, method, seat->player->id, arguments);
    }
    for (uint32_t i = 0; i < method->argument_count; i++) {
        cw_value_free(&arguments[i]);
    }
    return objection;
}

static void refuse_call(cw_cell *cell, cw_seat *seat, uint32_t id, const char *objection) {
    cell->stats.calls_refused++;
    if (seat->refusals < LOGGED_REFUSALS) {
        bool is_last = ++seat->refusals == LOGGED_REFUSALS;
        cw_log_write(cell->config.log, CW_LOG_WARNING, "refused a call from %s to entity %u: %s%s",
                     seat->name, id, objection,
                     is_last ? " (further refusals of this client are only counted)" : "");
    }
}

static bool takes_calls(const cw_seat *seat) {
    return cw_seat_replica(seat) && !seat->closing_reason;
}

void cw_run_delayed_requests(cw_cell *cell, cw_seat *seat) {
    double rate = cell->settings->net.calls_per_second;
    seat->argument_bytes = seat->credit_tick == cell->tick ? seat->argument_bytes : 0;
    double earned = rate * seconds_since(cell, &seat->credit_tick);
    seat->call_credit = fmin(seat->call_credit + earned, rate);

    cw_buffer *delayed = &seat->delayed;
    cw_reader reader = cw_reader_of(cw_buffer_bytes(delayed));
    cw_read_bytes(&reader, seat->delayed_read);
    while (reader.left && seat->call_credit >= 1 && takes_calls(seat)) {
        cw_reader ahead = reader;
        uint32_t input = cw_read_bounded(&ahead, UINT32_MAX);
        uint32_t shown = cw_read_bounded(&ahead, UINT32_MAX);
        uint32_t id = cw_read_bounded(&ahead, UINT32_MAX);
        uint64_t method = cw_read_varint(&ahead);
        cw_bytes arguments = cw_read_sized(&ahead);
        /* Large calls that were saved up must not all fall in one tick. */
        if (cw_awaits_input(seat, input) ||
            seat->argument_bytes + arguments.size > CW_MAX_REQUESTS_SIZE) {
            break;
        }
        reader = ahead;
        seat->call_credit--;
        seat->argument_bytes += arguments.size;
        seat->requests_done++;
        const char *objection = NULL;
        double shown_by_input = seat->shown_tick;
        seat->shown_tick = shown ? cw_tick_of_moment(cell, shown) : shown_by_input;
        if (method == REFRESH) {
            cw_witness_refresh(seat->witness, id);
        } else if ((objection = call(cell, seat, id, method, arguments))) {
            refuse_call(cell, seat, id, objection);
        }
        seat->shown_tick = shown_by_input;
    }
    seat->delayed_read = delayed->size - reader.left;
    if (seat->delayed_read >= reader.left) {
        if (reader.left) {
            memmove(delayed->data, reader.next, reader.left);
        }
        delayed->size = reader.left;
        seat->delayed_read = 0;
    }
}

static void delay(cw_seat *seat, const Cw__Requests__Call *request, uint64_t method) {
    cw_write_varint(&seat->delayed, request->input);
    cw_write_varint(&seat->delayed, request->shown);
    cw_write_varint(&seat->delayed, request->entity);
    cw_write_varint(&seat->delayed, method);
    cw_write_sized(&seat->delayed, cw_bytes_of_field(request->arguments));
    seat->requests_received++;
}

void cw_receive_requests(cw_cell *cell, cw_seat *seat, cw_bytes message) {
    if (!takes_calls(seat)) {
        return;
    }
    cw_arena_reset(&cell->messages);
    const Cw__Requests *requests =
        cw_message_unpack(&cw__requests__descriptor, message, &cell->messages);
    if (!requests) {
        cell->stats.bad_requests++;
        return;
    }
    for (size_t i = 0; i < requests->n_loading; i++) {
        int64_t id = requests->loading[i];
        cw_witness_set_loading(seat->witness, (uint32_t)(id < 0 ? -id : id), id > 0);
    }
    uint64_t already_received = seat->requests_received;
    for (size_t i = 0; i < requests->n_refresh; i++) {
        delay(seat, &(Cw__Requests__Call){.entity = requests->refresh[i]}, REFRESH);
    }
    for (size_t i = 0; i < requests->n_calls; i++) {
        const Cw__Requests__Call *request = requests->calls[i];
        delay(seat, request, request->method);
    }
    cw_run_delayed_requests(cell, seat);
    bool was_behind = seat->requests_done < already_received;
    /* Waiting for an input is no delay worth counting. */
    if (seat->call_credit < 1) {
        cell->stats.calls_delayed +=
            seat->requests_received - (was_behind ? already_received : seat->requests_done);
    }
    if (seat->delayed.size - seat->delayed_read > CW_MAX_DELAYED_CALLS_SIZE) {
        cw_seat_close(cell, seat, "this client called far faster than net.calls_per_second allows");
    }
}
