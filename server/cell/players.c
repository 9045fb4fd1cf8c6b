/* Logins, logouts, and the gateway's other messages. Seats are freed only from here, between
 * hooks, so a hook can never pull one from under its caller. */
#include "server/cell/internal.h"

#include "common/wire/message.h"
#include "common/wire/record.h"
#include "common/wire/world.pb-c.h"

/* How long a client that is being dropped may take to acknowledge its last calls. */
#define CLOSING_SECONDS 2.0

static void close_session(cw_cell *cell, uint32_t session, const char *reason) {
    cw_link_send(cell->config.to_gateway, (cw_link_message){.kind = CW_LINK_CLOSE,
                                                            .session = session,
                                                            .body = cw_bytes_of_text(reason)});
}

static uint32_t hash_of(const char *name) {
    return cw_value_checksum(0, cw_bytes_of_text(name));
}

cw_seat *cw_cell_seat_named(const cw_cell *cell, const char *name) {
    uint32_t hash = hash_of(name);
    cw_seat *found = NULL;
    for (uint32_t i = 0; i < cell->seats.count; i++) {
        cw_seat *seat = cell->seats.items[i];
        if (cell->seat_name_hashes.items[i] == hash && cw_seat_replica(seat) &&
            !strcmp(seat->name, name)) {
            /* A proxy's old client may still be closing, beside its new one. */
            if (!seat->closing_reason || !seat->proxy) {
                return seat;
            }
            found = seat;
        }
    }
    return found;
}

cw_seat *cw_cell_seat_of(const cw_cell *cell, uint32_t session) {
    uint32_t place = cw_id_map_get(&cell->seat_of_session, session);
    return place == CW_NOT_FOUND ? NULL : cell->seats.items[place];
}

cw_seat *cw_cell_seat_at(const cw_cell *cell, uint32_t place) {
    return place < cell->seats.count ? cell->seats.items[place] : NULL;
}

bool cw_cell_has_clients(const cw_cell *cell) {
    return cell->seats.count || cell->lobby.count || cell->ties.arrivals.count ||
           !cw_link_is_empty(cell->config.from_gateway);
}

void cw_cell_set_seat_herald(cw_cell *cell, cw_seat_herald herald) {
    cell->seat_herald = herald;
}

static void set_session(cw_cell *cell, cw_seat *seat, uint32_t session) {
    cw_id_map_remove(&cell->seat_of_session, seat->session);
    cw_id_map_set(&cell->seat_of_session, session, seat->place);
    seat->session = session;
    cw_requests_start(cell, seat);
}

cw_seat *cw_seat_create(cw_cell *cell, const char *name, uint32_t session) {
    cw_seat *seat = cw_alloc(1, sizeof *seat);
    seat->name = cw_copy_string(name);
    seat->place = cell->seats.count;
    cw_array_push(&cell->seats, seat);
    cw_array_push(&cell->seat_name_hashes, hash_of(name));
    set_session(cell, seat, session);
    return seat;
}

bool cw_announces_sightings(const cw_cell *cell, const cw_entity *player) {
    return cw_handles(cell, player, CW_HOOK_ENTERED_AOI) ||
           cw_handles(cell, player, CW_HOOK_LEFT_AOI);
}

/* So that the base can find a player that has no part there. */
static void tell_base_of_player(const cw_cell *cell, const cw_seat *seat, cw_mail_kind kind) {
    if (cell->config.post) {
        cw_tell_base(cell, (cw_mail){.kind = kind,
                                     .id = seat->player->id,
                                     .type = seat->player->replica->type->index,
                                     .body = cw_bytes_of_text(seat->name)});
    }
}

static cw_seat *create_seat(cw_cell *cell, cw_entity *player, const char *name,
                            cw_client_identity client) {
    cw_seat *seat = cw_seat_create(cell, name, client.session);
    seat->player = player;
    seat->witness =
        cw_witness_create(player->replica, client, cw_announces_sightings(cell, player));
    player->seat = seat;
    cw_visibility_seat(cell, player);
    tell_base_of_player(cell, seat, CW_MAIL_PLAYER_IN);
    cw_herald_seat(cell, seat, CW_SEAT_TAKEN);
    return seat;
}

void cw_seat_free(cw_cell *cell, cw_seat *seat) {
    cw_seat *last = cw_array_pop(&cell->seats);
    cell->seats.items[seat->place] = last;
    cell->seat_name_hashes.items[seat->place] = cw_array_pop(&cell->seat_name_hashes);
    last->place = seat->place;
    cw_id_map_set(&cell->seat_of_session, last->session, last->place);
    cw_id_map_remove(&cell->seat_of_session, seat->session);
    if (seat->witness) {
        cw_witness_destroy(seat->witness);
    }
    cw_channels_leave_all(cell, seat);
    if (seat->proxy) {
        cw_proxies_release(cell, seat);
    }
    if (seat->player) {
        seat->player->seat = NULL;
    }
    free(seat->closing_reason);
    cw_array_free(&seat->last_debt);
    cw_array_free(&seat->heard);
    cw_buffer_free(&seat->delayed);
    free(seat->driver);
    free(seat->name);
    free(seat);
}

void cw_seat_close(cw_cell *cell, cw_seat *seat, const char *reason) {
    if (!seat->closing_reason) {
        seat->closing_reason = cw_copy_string(reason);
        seat->closing_tick = cell->tick + (uint64_t)ceil(CLOSING_SECONDS / cell->seconds_per_tick);
    }
}

void cw_player_disconnect(cw_cell *cell, cw_entity *player, const char *reason) {
    cw_seat_close(cell, player->seat, reason);
}

void cw_seat_vacate(cw_cell *cell, cw_seat *seat) {
    if (seat->proxy) {
        cw_seat_disembody(cell, seat);
        return;
    }
    tell_base_of_player(cell, seat, CW_MAIL_PLAYER_OUT);
    cw_herald_seat(cell, seat, CW_SEAT_ENDED);
    cw_witness_retire(seat->witness);
    seat->player->seat = NULL;
    seat->player = NULL;
    cw_seat_close(cell, seat, "the server destroyed this player");
}

static void log_out(cw_cell *cell, cw_seat *seat, cw_bytes reason) {
    cw_log_write(cell->config.log, CW_LOG_INFO, "%s left: %.*s", seat->name, (int)reason.size,
                 (const char *)reason.data);
    cw_finish_inputs(cell, seat);
    if (seat->player) {
        cw_run_hook(cell, seat->player, (cw_hook_call){.hook = CW_HOOK_LOGOUT});
    }
    if (seat->proxy) {
        cw_tell_base(cell, (cw_mail){.kind = CW_MAIL_LOGOUT, .session = seat->session});
    } else if (seat->player) {
        cw_entity_destroy(cell, seat->player);
    }
    cw_herald_seat(cell, seat, CW_SEAT_ENDED);
    cw_seat_free(cell, seat);
}

void cw_seat_dismiss(cw_cell *cell, cw_seat *seat) {
    close_session(cell, seat->session, seat->closing_reason);
    log_out(cell, seat, cw_bytes_of_text(seat->closing_reason));
}

void cw_refuse_login(cw_cell *cell, uint32_t session, const char *name, const char *reason) {
    cw_log_write(cell->config.log, CW_LOG_INFO, "%s was refused: %s", name, reason);
    close_session(cell, session, reason);
}

void cw_seat_take_over(cw_cell *cell, cw_seat *seat, cw_client_identity client) {
    close_session(cell, seat->session, "another client logged in under this name");
    free(seat->closing_reason);
    seat->closing_reason = NULL;
    seat->has_noted_debt = false;
    set_session(cell, seat, client.session);
    cw_witness_hand_to(seat->witness, client);
    cw_herald_seat(cell, seat, CW_SEAT_TAKEN);
    cw_log_write(cell->config.log, CW_LOG_INFO, "%s logged in again, and took over %s %u",
                 seat->name, cw_seat_replica(seat)->type->name, cw_seat_replica(seat)->id);
}

cw_seating cw_seat_login(cw_cell *cell, const char *name, cw_client_identity client,
                         cw_error *refusal) {
    const cw_cell_hooks *hooks = &cell->config.hooks;
    cw_seat *seat = cw_cell_seat_named(cell, name);
    if (seat && seat->closing_reason) {
        cw_seat_dismiss(cell, seat);
    } else if (seat) {
        cw_seat_take_over(cell, seat, client);
        return CW_SEATING_DONE;
    }
    if (cell->seat_herald.awaits && cell->seat_herald.awaits(cell->seat_herald.context, name)) {
        return CW_SEATING_WAITS;
    }
    cw_seating fetched =
        hooks->fetch_player ? hooks->fetch_player(hooks->context, name, refusal) : CW_SEATING_DONE;
    if (fetched != CW_SEATING_DONE) {
        return fetched;
    }
    cw_entity *player =
        cw_entity_create(cell, cell->player_type, CW_DEFAULT_SPACE, &cell->start, true, refusal);
    if (!player) {
        return CW_SEATING_REFUSED;
    }
    seat = create_seat(cell, player, name, client);
    cw_log_write(cell->config.log, CW_LOG_INFO, "%s joined as %s %u", name, cell->player_type->name,
                 player->id);
    if (!hooks->start_player(hooks->context, player)) {
        cw_seat_close(cell, seat, "the server could not create this player");
    }
    return CW_SEATING_DONE;
}

static bool log_in(cw_cell *cell, const char *name, cw_bytes data, cw_client_identity client,
                   cw_error *refusal) {
    const cw_cell_hooks *hooks = &cell->config.hooks;
    if (!cell->player_type) {
        return cw_fail(refusal, "this world takes no logins: `player` is not set in world.toml");
    }
    if (!hooks->admit(hooks->context, name, data, refusal)) {
        return false;
    }
    if (cell->config.post && cell->player_type->has_part[CW_ROLE_BASE]) {
        cw_proxies_ask_base(cell, name, data, client);
        return true;
    }
    cw_seating seating = cw_seat_login(cell, name, client, refusal);
    if (seating == CW_SEATING_WAITS) {
        cw_lobby_enter(cell, name, client);
    }
    return seating != CW_SEATING_REFUSED;
}

static void receive_login(cw_cell *cell, const cw_link_message *message) {
    cw_arena_reset(&cell->messages);
    const Cw__Admission *admission =
        cw_message_unpack(&cw__admission__descriptor, message->body, &cell->messages);
    if (!admission || admission->n_wire_types != cell->config.schema->type_count) {
        close_session(cell, message->session,
                      "the gateway and the cell have different definitions");
        return;
    }
    char *name = cw_copy_bytes(admission->name.data, admission->name.len);
    cw_client_identity client = {message->session, admission->wire_types,
                                 (uint32_t)admission->n_wire_types, admission->is_modern};
    cw_error refusal;
    if (!log_in(cell, name, cw_bytes_of_field(admission->data), client, &refusal)) {
        cw_refuse_login(cell, message->session, name, refusal.message);
    }
    free(name);
}

static void receive_for_seat(cw_cell *cell, cw_seat *seat, const cw_link_message *message) {
    switch (message->kind) {
    case CW_LINK_DELIVERED:
        cw_witness_delivered(seat->witness, message->ticket, message->round_trip);
        break;
    case CW_LINK_LOST:
        cw_witness_lost(seat->witness, message->ticket);
        break;
    case CW_LINK_MOVE:
        cw_receive_move(cell, seat, message->body);
        break;
    case CW_LINK_REQUESTS:
        cw_receive_requests(cell, seat, message->body);
        break;
    case CW_LINK_LOGOUT:
        log_out(cell, seat, message->body);
        break;
    default:
        break;
    }
}

/* Fetches what the next few clients' messages will touch. Returns the place after them. */
static size_t expect_messages(const cw_cell *cell) {
    const cw_link *link = cell->config.from_gateway;
    const cw_seat *seats[CW_MOST_EXPECTED];
    uint32_t count = 0;
    uint32_t session = 0;
    size_t place = link->read;
    for (cw_link_message message;
         count < CW_MOST_EXPECTED && cw_link_peek(link, &place, &message);) {
        if (message.session != session && (seats[count] = cw_cell_seat_of(cell, message.session))) {
            __builtin_prefetch(seats[count++]);
        }
        session = message.session;
    }
    const cw_witness *witnesses[CW_MOST_EXPECTED];
    for (uint32_t i = 0; i < count; i++) {
        witnesses[i] = seats[i]->witness;
    }
    cw_expect_fates(witnesses, count);
    return place;
}

void cw_receive_messages(cw_cell *cell) {
    cw_lobby_retry(cell);
    cw_link *link = cell->config.from_gateway;
    size_t expected = 0;
    for (cw_link_message message; cw_link_receive(link, &message);) {
        expected = link->read > expected ? expect_messages(cell) : expected;
        cw_seat *seat = cw_cell_seat_of(cell, message.session);
        if (message.kind == CW_LINK_LOGIN) {
            receive_login(cell, &message);
        } else if (seat) {
            receive_for_seat(cell, seat, &message);
        } else if (message.kind == CW_LINK_LOGOUT) {
            cw_proxies_lose_arrival(cell, message.session);
            cw_lobby_leave(cell, message.session);
        }
    }
}

static bool has_said_last_words(cw_cell *cell, cw_seat *seat) {
    if (cell->tick >= seat->closing_tick || cw_witness_failure(seat->witness)) {
        return true;
    }
    if (!cw_seat_replica(seat)) {
        return cw_witness_is_finished(seat->witness);
    }
    if (!seat->has_noted_debt) {
        seat->has_noted_debt = true;
        cw_witness_note_debt(seat->witness, &seat->last_debt);
    }
    return cw_witness_has_paid(seat->witness, &seat->last_debt);
}

void cw_tend_seats(cw_cell *cell) {
    bool has_failures = cw_replicator_take_failures(cell->replicator);
    for (uint32_t i = cell->seats.count; i-- > 0;) {
        cw_seat *seat = cell->seats.items[i];
        if (seat->driver) {
            cw_run_inputs(cell, seat);
        }
        if (seat->delayed.size) {
            cw_run_delayed_requests(cell, seat);
        }
        if (has_failures && cw_witness_failure(seat->witness)) {
            cw_seat_close(cell, seat, cw_witness_failure(seat->witness));
        }
        if (seat->closing_reason && has_said_last_words(cell, seat)) {
            cw_seat_dismiss(cell, seat);
        }
    }
}
