/* What a session does with its client's datagrams. */
#include "server/gateway/session.h"

#include "server/gateway/admission.h"

enum {
    /* Each fragment counts for this many bytes more, so that tiny parcels are not free. */
    FRAGMENT_CHARGE = 32,
    /* Once unfinished logins total this much, only small ones go on. */
    MAX_LOGIN_BYTES = 32 * 1024 * 1024,
    SMALL_LOGIN_SIZE = 16 * 1024,
};

static void change_address(cw_session *session, const cw_address *address, cw_time now) {
    cw_path *path = &session->path;
    *path = (cw_path){.address = *address, .proven = path->proven, .challenge_at = now};
    while (path->challenge == 0 && !cw_address_equals(address, &path->proven)) {
        cw_entropy_fill(session->gateway->config.entropy, &path->challenge, sizeof path->challenge);
    }
    session->gateway->stats.address_changes++;
}

static void follow_client(cw_session *session, const cw_address *from, const cw_arrival *arrival,
                          size_t size, cw_time now) {
    cw_path *path = &session->path;
    if (!cw_address_equals(from, &path->address)) {
        if (!arrival->is_newest) {
            return;
        }
        change_address(session, from, now);
    }
    if (path->challenge == 0) {
        return;
    }
    if (arrival->packet->response == path->challenge) {
        *path = (cw_path){.address = *from, .proven = *from};
    } else {
        size_t credit = path->credit + size;
        path->credit = credit < CW_MAX_DATAGRAM_SIZE ? (uint32_t)credit : CW_MAX_DATAGRAM_SIZE;
    }
}

/* The newest replaces the rest, since it repeats every input that may not have been run. */
static void take_move(cw_session *session, const Cw__Move *move, uint64_t sequence) {
    if (move && session->state == CW_SESSION_ACTIVE && sequence > session->move_sequence) {
        Cw__Move known = *move;
        known.base.n_unknown_fields = 0;
        session->move.size = 0;
        cw_message_pack(&session->move, &known.base);
        session->move_sequence = sequence;
        session->has_move = true;
    }
}

static bool charge_for_fragments(cw_session *session, const Cw__Input *input, cw_time now) {
    cw_gateway *gateway = session->gateway;
    uint32_t cost = 0;
    for (size_t i = 0; i < input->n_fragments; i++) {
        cost += (uint32_t)input->fragments[i]->data.len + FRAGMENT_CHARGE;
    }
    bool is_login = session->state == CW_SESSION_LOGGING_IN;
    if (is_login && gateway->login_bytes > MAX_LOGIN_BYTES &&
        session->login_bytes > SMALL_LOGIN_SIZE) {
        return false;
    }
    if (!cw_rate_take(&session->request_rate, cost, gateway->config.request_bytes_per_second,
                      now)) {
        return false;
    }
    if (is_login) {
        session->login_bytes += cost;
        gateway->login_bytes += cost;
    }
    return true;
}

void cw_session_pass_parcels(cw_session *session, cw_time now) {
    cw_bytes parcel;
    while (!session->is_being_checked && cw_parcel_receiver_pop(&session->parcels, &parcel)) {
        if (session->state == CW_SESSION_LOGGING_IN) {
            cw_admit(session, parcel, now);
        } else {
            /* A call may depend on where the player had got to. */
            cw_session_pass_move(session);
            cw_session_tell_cell(session, CW_LINK_REQUESTS, parcel);
        }
    }
}

static bool accept_fragments(cw_session *session, const Cw__Input *input) {
    for (size_t i = 0; i < input->n_fragments; i++) {
        if (!cw_parcel_receiver_accept(&session->parcels, input->fragments[i])) {
            return false;
        }
    }
    return true;
}

/* Whatever is not taken whole stays unacknowledged, so the client sends it again. */
static void take_input(cw_session *session, const cw_arrival *arrival, cw_time now) {
    cw_gateway *gateway = session->gateway;
    const Cw__Input *input = cw_message_unpack(
        &cw__input__descriptor, cw_bytes_of_field(arrival->packet->payload), &gateway->arena);
    if (!input) {
        gateway->stats.malformed++;
        return;
    }
    take_move(session, input->move, arrival->sequence);
    if (input->n_fragments && !charge_for_fragments(session, input, now)) {
        gateway->stats.throttled++;
        return;
    }
    if (accept_fragments(session, input)) {
        cw_receipts_accept(&session->channel.receipts, arrival->sequence, now);
    } else {
        gateway->stats.malformed++;
    }
    cw_session_pass_parcels(session, now);
}

static void take_packet(cw_session *session, const cw_arrival *arrival, cw_time now) {
    const Cw__Packet *packet = arrival->packet;
    if (session->state == CW_SESSION_SILENT) {
        session->state = CW_SESSION_LOGGING_IN;
        cw_buffer_free(&session->accept);
    }
    cw_channel_hear(&session->channel, arrival, now);
    if (packet->payload.len && session->state < CW_SESSION_CLOSING) {
        take_input(session, arrival, now);
    }
    if (packet->close) {
        cw_session_take_close(session, cw_bytes_of_field(packet->close->reason), now);
    } else if (packet->close_ack &&
               (session->state == CW_SESSION_CLOSING || session->state == CW_SESSION_UNHEARD)) {
        cw_session_finish(session);
    }
}

void cw_session_receive(cw_session *session, const cw_address *from, cw_bytes datagram,
                        cw_time now) {
    cw_gateway *gateway = session->gateway;
    cw_arrival arrival;
    cw_arena_reset(&gateway->arena);
    cw_verdict verdict = cw_channel_open(&session->channel, datagram, &gateway->arena, &arrival);
    gateway->stats.malformed += verdict == CW_VERDICT_MALFORMED;
    gateway->stats.forged += verdict == CW_VERDICT_FORGED;
    gateway->stats.replayed += verdict == CW_VERDICT_REPLAYED;
    if (verdict != CW_VERDICT_FRESH || session->state == CW_SESSION_FINISHED) {
        return;
    }
    /* Only authentic packets are charged, or a forger could use up a client's allowance. */
    if (!cw_rate_take(&session->packet_rate, 1, gateway->config.packets_per_second, now)) {
        gateway->stats.throttled++;
        return;
    }
    follow_client(session, from, &arrival, datagram.size, now);
    take_packet(session, &arrival, now);
}
