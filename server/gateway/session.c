/* A session's life, and what it sends. */
#include "server/gateway/session.h"

#include <assert.h>

#include "common/core/text.h"
#include "server/gateway/admission.h"
#include "server/gateway/half_open.h"

enum {
    LOGIN_TIME = 20 * CW_SECOND,
    CHALLENGE_GAP = 50 * CW_MILLISECOND,
};

static void tell_fate(cw_session *session, cw_link_kind kind, uint32_t ticket, cw_time round_trip) {
    cw_link_send(session->gateway->config.to_cell,
                 (cw_link_message){.kind = kind,
                                   .session = session->ids[CW_ID_ON_LINK],
                                   .ticket = ticket,
                                   .round_trip = (uint32_t)round_trip});
}

static void on_delivered(void *context, uint32_t ticket, cw_time round_trip) {
    cw_session *session = context;
    session->gateway->stats.updates_delivered++;
    tell_fate(session, CW_LINK_DELIVERED, ticket, round_trip);
}

static void on_lost(void *context, uint32_t ticket) {
    cw_session *session = context;
    session->gateway->stats.updates_lost++;
    tell_fate(session, CW_LINK_LOST, ticket, 0);
}

cw_session *cw_session_create(cw_gateway *gateway, const cw_address *address,
                              const cw_key *client_key, const cw_session_keys *keys,
                              Cw__Welcome *welcome, cw_time now) {
    const cw_gateway_config *config = &gateway->config;
    cw_session *session = cw_alloc(1, sizeof *session);
    *session = (cw_session){
        .ends_at = now + LOGIN_TIME,
        .path = {.address = *address, .proven = *address},
        .gateway = gateway,
        .host = cw_half_open_host(gateway, address),
        .packet_rate = cw_rate_full(now),
        .request_rate = cw_rate_full(now),
        .parcels = {.mode = CW_PARCELS_ORDERED, .next_id = (uint32_t)config->first_sequence},
        .client_key = *client_key};
    cw_session_table_add(&gateway->sessions, session);
    cw_half_open_add(gateway, session->host);

    cw__welcome__init(welcome);
    welcome->session = session->ids[CW_ID_ON_WIRE];
    welcome->tick_rate = config->tick_rate;
    welcome->timeout = (uint32_t)(config->timeout / CW_MILLISECOND);
    welcome->first_sequence = config->first_sequence;
    if (config->offers_resuming) {
        cw_entropy_fill(config->entropy, session->resume_secret, sizeof session->resume_secret);
        welcome->resume_secret =
            cw_field_of_bytes((cw_bytes){session->resume_secret, sizeof session->resume_secret});
    }
    cw_fates fates = {on_delivered, on_lost, session};
    cw_channel_init(&session->channel, CW_SIDE_SERVER, keys, welcome, fates, now);
    return session;
}

static void forget_login_bytes(cw_session *session) {
    session->gateway->login_bytes -= session->login_bytes;
    session->login_bytes = 0;
}

/* Enters one of the later states, and lets go of what only the first three need. */
static void end(cw_session *session, cw_session_state state) {
    cw_gateway *gateway = session->gateway;
    if (session->state == CW_SESSION_ACTIVE) {
        cw_session_table_remove_name(&gateway->sessions, session);
        cw_tell_accounts_of_leaving(gateway, session->ids[CW_ID_ON_LINK]);
        gateway->client_left_at = gateway->flushed_at;
        gateway->stats.clients--;
        cw_half_open_add(gateway, session->host);
    }
    session->state = state;
    forget_login_bytes(session);
    cw_parcel_receiver_free(&session->parcels);
    cw_buffer_free(&session->admission);
    cw_flight_free(&session->channel.flight);
}

void cw_session_finish(cw_session *session) {
    end(session, CW_SESSION_FINISHED);
}

void cw_session_free(cw_gateway *gateway, uint32_t index) {
    cw_session *session = gateway->sessions.all.items[index];
    cw_session_finish(session);
    cw_half_open_remove(gateway, session->host);
    cw_session_table_remove(&gateway->sessions, index);
    cw_channel_free(&session->channel);
    cw_buffer_free(&session->close_reason);
    cw_buffer_free(&session->accept);
    cw_buffer_free(&session->move);
    free(session);
}

void cw_session_tell_cell(cw_session *session, cw_link_kind kind, cw_bytes body) {
    cw_link_message message = {.kind = kind, .session = session->ids[CW_ID_ON_LINK], .body = body};
    cw_link_send(session->gateway->config.to_cell, message);
}

void cw_session_pass_move(cw_session *session) {
    if (session->has_move) {
        cw_session_tell_cell(session, CW_LINK_MOVE, cw_buffer_bytes(&session->move));
        session->has_move = false;
    }
}

void cw_session_activate(cw_session *session, cw_bytes name) {
    cw_gateway *gateway = session->gateway;
    session->state = CW_SESSION_ACTIVE;
    session->was_active = true;
    forget_login_bytes(session);
    cw_session_table_add_name(&gateway->sessions, session, name);
    cw_half_open_remove(gateway, session->host);
    gateway->stats.clients++;
    gateway->stats.logins++;
}

static void log_out(cw_session *session, const char *reason) {
    if (session->state == CW_SESSION_ACTIVE ||
        (session->state == CW_SESSION_LOGGING_IN && session->is_resuming)) {
        cw_session_pass_move(session);
        cw_flight_expire(&session->channel.flight, INT64_MAX);
        cw_session_tell_cell(session, CW_LINK_LOGOUT, cw_bytes_of_text(reason));
    }
}

void cw_session_close(cw_session *session, cw_bytes reason, cw_time now) {
    if (session->state >= CW_SESSION_CLOSING) {
        return;
    }
    reason = cw_clip_reason(reason);
    cw_write_bytes(&session->close_reason, reason.data, reason.size);
    session->close_at = now;
    session->ends_at = now + CW_CLOSE_TIME;
    end(session, CW_SESSION_CLOSING);
}

void cw_session_drop(cw_session *session, const char *reason, cw_time now) {
    log_out(session, reason);
    cw_session_close(session, cw_bytes_of_text(reason), now);
}

void cw_session_take_close(cw_session *session, cw_bytes reason, cw_time now) {
    session->owes_close_ack = true;
    if (session->state == CW_SESSION_LINGERING) {
        return;
    }
    reason = reason.size ? cw_clip_reason(reason) : cw_bytes_of_text("the client logged out");
    char *shown = cw_printable(reason.data, reason.size);
    log_out(session, shown);
    free(shown);
    session->ends_at = now + CW_CLOSE_TIME;
    end(session, CW_SESSION_LINGERING);
}

void cw_session_update(cw_session *session, cw_time now) {
    cw_gateway *gateway = session->gateway;
    if (session->state == CW_SESSION_ACTIVE) {
        cw_session_pass_move(session);
        cw_flight_expire(&session->channel.flight, now);
        if (now - session->channel.heard_at > gateway->config.timeout + CW_TIMEOUT_SLACK) {
            gateway->stats.timeouts++;
            cw_session_drop(session, "timed out: the server heard nothing from the client", now);
        }
    } else if (now >= session->ends_at && session->state == CW_SESSION_LOGGING_IN) {
        gateway->stats.timeouts++;
        cw_session_drop(session,
                        session->is_being_checked && !session->is_resuming
                            ? "timed out: the server cannot reach its accounts"
                            : "timed out: the login took too long to arrive",
                        now);
    } else if (now >= session->ends_at && session->state == CW_SESSION_CLOSING) {
        /* After this the client has given up too. */
        session->ends_at = session->channel.heard_at + gateway->config.timeout + CW_TIMEOUT_SLACK;
        session->state = session->was_active ? CW_SESSION_UNHEARD : CW_SESSION_FINISHED;
    } else if (now >= session->ends_at) {
        cw_session_finish(session);
    }
}

/* Returns the packet's sequence, or 0 if an unproven address has not earned so many bytes. */
static uint64_t send_packet(cw_session *session, const Cw__Packet *packet, cw_time now) {
    cw_gateway *gateway = session->gateway;
    cw_path *path = &session->path;
    size_t offset = gateway->outbox.bytes.size;
    size_t limit = path->challenge ? path->credit : CW_MAX_DATAGRAM_SIZE;
    uint64_t sequence =
        cw_channel_write(&session->channel, packet, limit, &gateway->outbox.bytes, now);
    if (sequence) {
        uint32_t size = (uint32_t)(gateway->outbox.bytes.size - offset);
        cw_outgoing sent = {path->address, session->channel.keys.sending, sequence, offset, size};
        cw_array_push(&gateway->outbox.datagrams, sent);
        path->credit -= path->challenge ? size : 0;
        gateway->stats.datagrams_sent++;
        gateway->stats.bytes_sent += size;
    }
    return sequence;
}

void cw_session_send_update(cw_session *session, const cw_link_message *message, cw_time now) {
    /* Protobuf omits an empty field, so an empty Update travels as an explicit tick of 0. */
    static const uint8_t empty_update[] = {0x08, 0x00};
    cw_bytes body = message->body.size ? message->body : (cw_bytes){empty_update, 2};
    assert(body.size <= CW_MAX_PAYLOAD_SIZE);

    Cw__Packet packet = CW__PACKET__INIT;
    cw_flight *flight = &session->channel.flight;
    bool is_proven = session->path.challenge == 0;
    if (message->kind == CW_LINK_HEARTBEAT) {
        packet.heartbeat = cw_field_of_bytes(body);
        if (is_proven) {
            send_packet(session, &packet, now);
        }
    } else if (is_proven && !cw_flight_is_full(flight)) {
        packet.payload = cw_field_of_bytes(body);
        session->channel.is_unhurried = message->is_unhurried;
        uint64_t sequence = send_packet(session, &packet, now);
        cw_flight_track(flight,
                        (cw_sent_packet){sequence, now, message->ticket, message->is_unhurried});
    } else {
        on_lost(session, message->ticket);
    }
}

static void send_challenge(cw_session *session, cw_time now) {
    Cw__Packet packet = CW__PACKET__INIT;
    packet.challenge = session->path.challenge;
    if (now >= session->path.challenge_at && send_packet(session, &packet, now)) {
        session->path.challenge_at = now + CHALLENGE_GAP;
    }
}

static void send_close(cw_session *session, cw_time now) {
    Cw__Packet__Close close = CW__PACKET__CLOSE__INIT;
    close.reason = cw_field_of_bytes(cw_buffer_bytes(&session->close_reason));
    Cw__Packet packet = CW__PACKET__INIT;
    packet.close = &close;
    if (now >= session->close_at) {
        send_packet(session, &packet, now);
        session->close_at = now + CW_CLOSE_GAP;
    }
}

static void send_referral(cw_session *session, cw_time now) {
    Cw__Packet packet = CW__PACKET__INIT;
    packet.is_leaving = true;
    send_packet(session, &packet, now);
}

static void send_close_ack(cw_session *session, cw_time now) {
    Cw__Packet packet = CW__PACKET__INIT;
    packet.close_ack = true;
    if (session->owes_close_ack && send_packet(session, &packet, now)) {
        session->owes_close_ack = false;
    }
}

void cw_session_flush(cw_session *session, cw_time now) {
    if (session->state == CW_SESSION_LINGERING) {
        send_close_ack(session, now);
    } else if (session->path.challenge) {
        send_challenge(session, now);
    } else if (session->state == CW_SESSION_CLOSING) {
        send_close(session, now);
    } else if (session->state == CW_SESSION_UNHEARD) {
        if (session->channel.heard_at >= session->close_at - CW_CLOSE_GAP) {
            send_close(session, now);
        }
    } else if (session->state == CW_SESSION_ACTIVE && session->gateway->is_referring) {
        send_referral(session, now);
    } else if (session->state != CW_SESSION_SILENT && now >= cw_channel_due_at(&session->channel)) {
        Cw__Packet packet = CW__PACKET__INIT;
        send_packet(session, &packet, now);
    }
}
