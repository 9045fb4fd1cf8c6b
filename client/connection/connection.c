#include "client/connection/connection.h"

#include <sodium.h>

#include "client/connection/login.h"
#include "client/connection/resumer.h"
#include "client/connection/uplink.h"
#include "common/core/text.h"

enum {
    /* Acknowledgements are this far apart at least, unless this many packets await one. */
    MIN_ACK_GAP = 4 * CW_MILLISECOND,
    URGENT_NEWS = 128,
    /* After so long a silence, keep-alives speed up and ask for an answer. */
    WORRYING_SILENCE = 2 * CW_KEEP_ALIVE_GAP,
    PROBE_GAP = 200 * CW_MILLISECOND,
    /* How long a close waits for the requests before it. */
    DRAIN_TIME = 2 * CW_SECOND,
};

struct cw_connection {
    cw_connection_state state;
    void (*send)(void *context, cw_bytes datagram);
    void (*send_by_route)(void *context, uint32_t route, cw_bytes datagram);
    void *context;
    uint32_t route; /* of its session */
    uint32_t max_backlog;
    uint32_t call_shown, call_input;
    cw_connection_stats stats;

    cw_dialer dialer;
    cw_resumer resumer;
    bool has_just_resumed;
    cw_uplink uplink;
    cw_channel channel;
    double tick_rate; /* 0 until there is a channel */
    cw_time timeout;

    uint64_t unacknowledged; /* the latest delivery's sequence, or 0 */
    bool is_unhurried;       /* that delivery */
    uint32_t response;       /* to the server's challenge, until it goes on */
    bool owes_response, owes_close_ack;

    char *close_reason;
    bool is_draining;
    cw_time close_at, ends_at;

    cw_arena arena;
    cw_buffer datagram;
};

static cw_time earliest(cw_time a, cw_time b) {
    return a < b ? a : b;
}

cw_connection_config cw_connection_defaults(void) {
    return (cw_connection_config){.connect_timeout = 10 * CW_SECOND,
                                  .max_backlog = 1024 * 1024,
                                  .protocol_version = CW_PROTOCOL_VERSION};
}

cw_connection *cw_connection_create(const cw_connection_config *config, cw_time now,
                                    cw_error *error) {
    cw_connection *connection = cw_alloc(1, sizeof *connection);
    if (!cw_write_login(config, &connection->uplink.login, error)) {
        cw_connection_free(connection);
        return NULL;
    }
    cw_write_bare_login(config, &connection->resumer.login);
    connection->send = config->send;
    connection->send_by_route = config->send_by_route;
    connection->context = config->context;
    connection->max_backlog = config->max_backlog;
    connection->arena.limit = CW_PACKET_ARENA_LIMIT;
    cw_dialer_init(&connection->dialer, config, now);
    return connection;
}

void cw_connection_free(cw_connection *connection) {
    if (!connection) {
        return;
    }
    cw_uplink_free(&connection->uplink);
    cw_buffer_free(&connection->resumer.login);
    cw_channel_free(&connection->channel);
    cw_arena_free(&connection->arena);
    cw_buffer_free(&connection->datagram);
    free(connection->close_reason);
    sodium_memzero(connection, sizeof *connection);
    free(connection);
}

/* The first reason stands. */
static void end(cw_connection *connection, cw_connection_state state, cw_bytes reason) {
    connection->state = state;
    if (!connection->close_reason) {
        reason =
            reason.size ? cw_clip_reason(reason) : cw_bytes_of_text("the connection was closed");
        connection->close_reason = cw_printable(reason.data, reason.size);
    }
}

static void open_session(cw_connection *connection, cw_dial_answer *answer, cw_time now) {
    const Cw__Welcome *welcome = &answer->welcome;
    cw_channel_init(&connection->channel, CW_SIDE_CLIENT, &answer->keys, welcome,
                    cw_uplink_fates(&connection->uplink), now);
    cw_uplink_start(&connection->uplink, (uint32_t)welcome->first_sequence, now);
    connection->tick_rate = welcome->tick_rate;
    connection->timeout = welcome->timeout * CW_MILLISECOND + CW_TIMEOUT_SLACK;
    connection->state = CW_CONNECTION_OPEN;
    connection->route = connection->dialer.route;
    sodium_memzero(&answer->keys, sizeof answer->keys);
    sodium_memzero(&connection->dialer.key, sizeof connection->dialer.key);
}

static void keep_secret(cw_resumer *resumer, cw_dial_answer *answer) {
    resumer->has_secret = answer->has_secret;
    if (answer->has_secret) {
        memcpy(resumer->secret, answer->secret, sizeof resumer->secret);
    } else {
        cw_buffer_free(&resumer->login);
    }
}

static void resume(cw_connection *connection, cw_time now) {
    cw_channel_free(&connection->channel);
    cw_uplink_stop(&connection->uplink);
    cw_resumer_write_login(&connection->resumer, &connection->uplink.login);
    open_session(connection, &connection->resumer.answer, now);
    connection->response = 0;
    connection->owes_response = false;
    connection->has_just_resumed = true;
}

static void receive_reply(cw_connection *connection, cw_bytes datagram, cw_time now) {
    if (connection->state == CW_CONNECTION_OPEN && connection->resumer.is_dialing) {
        cw_dial_result result =
            cw_resumer_receive(&connection->resumer, &connection->dialer, datagram, now);
        connection->stats.malformed += result == CW_DIAL_MALFORMED;
        connection->stats.forged += result == CW_DIAL_FORGED;
        return;
    }
    if (connection->state != CW_CONNECTION_CONNECTING) {
        bool is_repeat = cw_is_reply_to(&connection->dialer.greeting, datagram);
        connection->stats.replayed += is_repeat;
        connection->stats.forged += !is_repeat;
        return;
    }
    cw_dial_answer answer;
    cw_dial_result result = cw_dialer_receive(&connection->dialer, datagram, now, &answer);
    connection->stats.malformed += result == CW_DIAL_MALFORMED;
    connection->stats.forged += result == CW_DIAL_FORGED;
    if (result == CW_DIAL_REFUSED) {
        end(connection, CW_CONNECTION_CLOSED, cw_bytes_of_text(answer.error.message));
    } else if (result == CW_DIAL_ACCEPTED) {
        keep_secret(&connection->resumer, &answer);
        open_session(connection, &answer, now);
    }
}

static void take_signals(cw_connection *connection, const cw_arrival *arrival) {
    const Cw__Packet *packet = arrival->packet;
    if (arrival->is_newest) {
        connection->response = packet->challenge;
        connection->owes_response = packet->challenge != 0;
    }
    connection->resumer.is_referred |= packet->is_leaving;
    if (packet->close) {
        connection->owes_close_ack = true;
        end(connection, CW_CONNECTION_CLOSED, cw_bytes_of_field(packet->close->reason));
    } else if (packet->close_ack && connection->state == CW_CONNECTION_CLOSING) {
        connection->state = CW_CONNECTION_CLOSED;
    }
}

static bool receive_packet(cw_connection *connection, cw_bytes datagram, cw_time now,
                           cw_delivery *delivery) {
    cw_arrival arrival;
    cw_arena_reset(&connection->arena);
    cw_verdict verdict = connection->tick_rate > 0 ? cw_channel_open(&connection->channel, datagram,
                                                                     &connection->arena, &arrival)
                                                   : CW_VERDICT_FORGED;
    connection->stats.malformed += verdict == CW_VERDICT_MALFORMED;
    connection->stats.forged += verdict == CW_VERDICT_FORGED;
    connection->stats.replayed += verdict == CW_VERDICT_REPLAYED;
    if (verdict != CW_VERDICT_FRESH) {
        return false;
    }
    cw_channel_hear(&connection->channel, &arrival, now);
    take_signals(connection, &arrival);
    if (!arrival.follows_on) {
        connection->channel.receipts.held = 0; /* the server should hear of a loss at once */
    }
    connection->is_unhurried = arrival.is_unhurried && arrival.follows_on;
    const Cw__Packet *packet = arrival.packet;
    ProtobufCBinaryData update = packet->payload.len ? packet->payload : packet->heartbeat;
    if (update.len == 0 || connection->state == CW_CONNECTION_CLOSED) {
        return false;
    }
    connection->unacknowledged = packet->payload.len ? arrival.sequence : 0;
    *delivery =
        (cw_delivery){arrival.sequence, cw_bytes_of_field(update), connection->has_just_resumed};
    connection->has_just_resumed = false;
    connection->resumer.has_seat = true;
    return true;
}

bool cw_connection_receive(cw_connection *connection, cw_bytes datagram, cw_time now,
                           cw_delivery *delivery) {
    connection->stats.datagrams_received++;
    connection->stats.bytes_received += datagram.size;
    connection->unacknowledged = 0;
    switch (datagram.size ? datagram.data[0] : 0) {
    case CW_DATAGRAM_SHORT:
    case CW_DATAGRAM_LONG:
    case CW_DATAGRAM_UNHURRIED:
        return receive_packet(connection, datagram, now, delivery);
    case CW_DATAGRAM_REFUSAL:
    case CW_DATAGRAM_CHALLENGE:
    case CW_DATAGRAM_ACCEPT:
        receive_reply(connection, datagram, now);
        return false;
    default:
        connection->stats.malformed++;
        return false;
    }
}

void cw_connection_acknowledge(cw_connection *connection) {
    cw_channel *channel = &connection->channel;
    if (connection->unacknowledged) {
        cw_receipts_accept(&channel->receipts, connection->unacknowledged, channel->heard_at);
        if (connection->is_unhurried) {
            cw_receipts_hold(&channel->receipts, channel->heard_at);
        }
        connection->unacknowledged = 0;
    }
}

static bool request(cw_connection *connection, const Cw__Requests *requests, cw_error *error) {
    if (connection->close_reason) {
        return cw_fail(error, "not connected: %s", connection->close_reason);
    }
    return cw_uplink_request(&connection->uplink, requests, connection->max_backlog) ||
           cw_fail(error, "%u bytes of calls are already waiting to be sent",
                   connection->max_backlog);
}

bool cw_connection_call(cw_connection *connection, uint32_t entity, uint32_t method,
                        cw_bytes arguments, cw_error *error) {
    if (arguments.size > CW_MAX_CALL_SIZE) {
        return cw_fail(error, "the call's arguments are %zu bytes, and the limit is %d",
                       arguments.size, CW_MAX_CALL_SIZE);
    }
    Cw__Requests__Call call = CW__REQUESTS__CALL__INIT;
    call.entity = entity;
    call.method = method;
    call.shown = connection->call_shown;
    call.input = connection->call_input;
    call.arguments = cw_field_of_bytes(arguments);
    Cw__Requests__Call *calls[] = {&call};
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.n_calls = 1;
    requests.calls = calls;
    return request(connection, &requests, error);
}

void cw_connection_date_calls(cw_connection *connection, uint32_t shown, uint32_t input) {
    connection->call_shown = shown;
    connection->call_input = input;
}

bool cw_connection_refresh(cw_connection *connection, uint32_t entity, cw_error *error) {
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.n_refresh = 1;
    requests.refresh = (uint32_t[]){entity};
    return request(connection, &requests, error);
}

void cw_connection_report_loading(cw_connection *connection, int32_t entity, bool is_loading) {
    Cw__Requests requests = CW__REQUESTS__INIT;
    requests.n_loading = 1;
    requests.loading = (int32_t[]){is_loading ? entity : -entity};
    request(connection, &requests, NULL);
}

bool cw_connection_is_idle(const cw_connection *connection) {
    return cw_uplink_is_idle(&connection->uplink);
}

void cw_connection_move(cw_connection *connection, const Cw__Move *move) {
    if (!connection->close_reason) {
        cw_uplink_move(&connection->uplink, move);
    }
}

void cw_connection_close(cw_connection *connection, const char *reason, cw_time now) {
    cw_bytes text = cw_bytes_of_text(reason && *reason ? reason : "the client logged out");
    if (connection->state == CW_CONNECTION_CONNECTING) {
        end(connection, CW_CONNECTION_CLOSED, text);
    } else if (connection->state == CW_CONNECTION_OPEN) {
        end(connection, CW_CONNECTION_CLOSING, text);
        connection->uplink.is_holding = false;
        connection->is_draining = true;
        connection->close_at = now;
        connection->ends_at = now + DRAIN_TIME;
    }
}

static void send_datagram(cw_connection *connection, uint32_t route, cw_bytes datagram) {
    connection->stats.datagrams_sent++;
    connection->stats.bytes_sent += datagram.size;
    if (connection->send_by_route) {
        connection->send_by_route(connection->context, route, datagram);
    } else {
        connection->send(connection->context, datagram);
    }
}

static void send_greeting(cw_connection *connection, cw_time now) {
    cw_bytes greeting = cw_dialer_poll(&connection->dialer, now);
    if (greeting.size) {
        send_datagram(connection, connection->dialer.route, greeting);
    }
}

static uint64_t send_packet(cw_connection *connection, Cw__Packet *packet, cw_time now) {
    cw_channel *channel = &connection->channel;
    cw_buffer *out = &connection->datagram;
    packet->response = connection->response;
    connection->owes_response = false;
    channel->is_probing = now - channel->heard_at >= WORRYING_SILENCE;
    out->size = 0;
    uint64_t sequence = cw_channel_write(channel, packet, CW_MAX_DATAGRAM_SIZE, out, now);
    cw_seal(out->data, out->size, cw_header_size(out->data[0], CW_SIDE_CLIENT),
            &channel->keys.sending, sequence);
    send_datagram(connection, connection->route, cw_buffer_bytes(out));
    return sequence;
}

static cw_time packet_due_at(const cw_connection *connection) {
    const cw_channel *channel = &connection->channel;
    if (connection->owes_response || channel->receipts.news >= URGENT_NEWS) {
        return channel->sent_at;
    }
    const cw_receipts *receipts = &channel->receipts;
    cw_time due_at = receipts->news > receipts->held ? channel->sent_at + MIN_ACK_GAP
                     : receipts->held
                         ? earliest(receipts->held_until, channel->sent_at + CW_KEEP_ALIVE_GAP)
                         : cw_channel_due_at(channel);
    if (channel->is_probing || connection->response) {
        due_at = earliest(due_at, channel->sent_at + PROBE_GAP);
    }
    return earliest(due_at, cw_uplink_due_at(&connection->uplink, channel));
}

static void flush_session(cw_connection *connection, cw_time now) {
    cw_channel *channel = &connection->channel;
    if (now >= channel->heard_at + connection->timeout) {
        end(connection, CW_CONNECTION_CLOSED,
            cw_bytes_of_text("timed out: the client heard nothing from the server"));
        return;
    }
    cw_flight_expire(&channel->flight, now);
    while (now >= packet_due_at(connection)) {
        uint32_t ticket = 0;
        Cw__Packet packet = CW__PACKET__INIT;
        packet.payload =
            cw_field_of_bytes(cw_uplink_next(&connection->uplink, channel, now, &ticket));
        uint64_t sequence = send_packet(connection, &packet, now);
        if (packet.payload.len) {
            cw_flight_track(&channel->flight, (cw_sent_packet){sequence, now, ticket, false});
        }
    }
}

static void flush_handshake(cw_connection *connection, cw_time now) {
    if (now >= connection->dialer.give_up_at) {
        end(connection, CW_CONNECTION_CLOSED,
            cw_bytes_of_text(cw_dialer_failure(&connection->dialer)));
        return;
    }
    send_greeting(connection, now);
}

/* A gateway that is leaving first gets the calls that are under way, and a tick to pass them on. */
static void wind_up(cw_connection *connection, cw_time now) {
    cw_resumer *resumer = &connection->resumer;
    connection->uplink.is_holding = resumer->is_referred && resumer->has_answer;
    if (connection->uplink.is_holding && cw_parcel_sender_is_idle(&connection->uplink.parcels)) {
        resumer->switch_at = earliest(resumer->switch_at, now + connection->channel.tick);
    }
}

static void look_for_other_gateway(cw_connection *connection, cw_time now) {
    wind_up(connection, now);
    if (cw_resumer_update(&connection->resumer, &connection->dialer, connection->route,
                          connection->channel.heard_at, now)) {
        resume(connection, now);
    } else if (connection->resumer.is_dialing) {
        send_greeting(connection, now);
    }
}

static void flush_close(cw_connection *connection, cw_time now) {
    if (connection->is_draining &&
        (now >= connection->ends_at || cw_uplink_is_idle(&connection->uplink))) {
        connection->is_draining = false;
        connection->ends_at = now + CW_CLOSE_TIME;
    }
    if (connection->is_draining) {
        flush_session(connection, now);
    } else if (now >= connection->ends_at) {
        connection->state = CW_CONNECTION_CLOSED;
    } else if (now >= connection->close_at) {
        Cw__Packet__Close close = CW__PACKET__CLOSE__INIT;
        close.reason =
            cw_field_of_bytes(cw_clip_reason(cw_bytes_of_text(connection->close_reason)));
        Cw__Packet packet = CW__PACKET__INIT;
        packet.close = &close;
        send_packet(connection, &packet, now);
        connection->close_at = now + CW_CLOSE_GAP;
    }
}

void cw_connection_flush(cw_connection *connection, cw_time now) {
    if (connection->state == CW_CONNECTION_CONNECTING) {
        flush_handshake(connection, now);
    } else if (connection->state == CW_CONNECTION_OPEN) {
        look_for_other_gateway(connection, now);
        flush_session(connection, now);
    } else if (connection->state == CW_CONNECTION_CLOSING) {
        flush_close(connection, now);
    } else if (connection->owes_close_ack) {
        Cw__Packet packet = CW__PACKET__INIT;
        packet.close_ack = true;
        send_packet(connection, &packet, now);
        connection->owes_close_ack = false;
    }
}

static cw_time session_deadline(const cw_connection *connection) {
    const cw_channel *channel = &connection->channel;
    return earliest(packet_due_at(connection),
                    earliest(channel->flight.lost_at, channel->heard_at + connection->timeout));
}

cw_time cw_connection_deadline(const cw_connection *connection) {
    switch (connection->state) {
    case CW_CONNECTION_CONNECTING:
        return earliest(connection->dialer.send_at, connection->dialer.give_up_at);
    case CW_CONNECTION_OPEN:
        return earliest(session_deadline(connection),
                        cw_resumer_deadline(&connection->resumer, &connection->dialer,
                                            connection->channel.heard_at));
    case CW_CONNECTION_CLOSING:
        return earliest(connection->ends_at,
                        connection->is_draining && !cw_uplink_is_idle(&connection->uplink)
                            ? session_deadline(connection)
                            : connection->close_at);
    default:
        return connection->owes_close_ack ? connection->channel.heard_at : INT64_MAX;
    }
}

cw_connection_state cw_connection_get_state(const cw_connection *connection) {
    return connection->state;
}

const char *cw_connection_close_reason(const cw_connection *connection) {
    return connection->close_reason;
}

double cw_connection_tick_rate(const cw_connection *connection) {
    return connection->tick_rate;
}

cw_connection_stats cw_connection_get_stats(const cw_connection *connection) {
    const cw_flight *flight = &connection->channel.flight;
    cw_connection_stats stats = connection->stats;
    stats.requests = connection->uplink.requests;
    stats.moves = connection->uplink.moves;
    stats.moves_delivered = connection->uplink.moves_delivered;
    stats.round_trip = flight->is_measured ? flight->round_trip : 0;
    return stats;
}
