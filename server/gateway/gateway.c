#include "server/gateway/gateway.h"

#include <assert.h>
#include <sodium.h>

#include "common/core/prefetch.h"
#include "server/gateway/admission.h"
#include "server/gateway/greeter.h"
#include "server/gateway/session.h"

/* Those that are left by then may have only this gateway's address, as behind a load balancer. */
#define REFERRAL_PATIENCE (3 * CW_SECOND)

enum {
    EXPECTED_ORDERS = 4
};

cw_gateway_config cw_gateway_defaults(void) {
    return (cw_gateway_config){.tick_rate = 10,
                               .timeout = 30 * CW_SECOND,
                               .max_clients = 10000,
                               .max_half_open = 4096,
                               .handshakes_per_second = 1000,
                               .packets_per_second = 1000,
                               .request_bytes_per_second = 128 * 1024,
                               .first_sequence = 1,
                               .first_session = 1};
}

cw_gateway *cw_gateway_create(const cw_gateway_config *config) {
    assert(config->schema && config->to_cell && config->from_cell);
    assert(!sodium_is_zero(config->key.secret_key.bytes, CW_KEY_SIZE));
    assert(config->tick_rate > 0 && config->timeout / CW_MILLISECOND <= UINT32_MAX);
    assert(config->handshakes_per_second && config->packets_per_second);
    assert(config->request_bytes_per_second);
    assert(config->first_sequence > 0 && config->first_sequence <= INT64_MAX);
    cw_gateway *gateway = cw_alloc(1, sizeof *gateway);
    gateway->config = *config;
    gateway->sessions = cw_session_table_of(config->first_session, config->entropy);
    cw_entropy_fill(config->entropy, &gateway->cookie_secret, sizeof gateway->cookie_secret);
    /* The clock may have any origin. */
    gateway->handshake_rate = gateway->log_rate = cw_rate_full(INT64_MIN / 2);
    gateway->arena.limit = CW_PACKET_ARENA_LIMIT;
    return gateway;
}

void cw_gateway_free(cw_gateway *gateway) {
    if (!gateway) {
        return;
    }
    while (gateway->sessions.all.count) {
        cw_session_free(gateway, gateway->sessions.all.count - 1);
    }
    cw_session_table_free(&gateway->sessions);
    cw_id_map_free(&gateway->half_open_by_host);
    cw_outbox_free(&gateway->outbox);
    cw_arena_free(&gateway->arena);
    cw_buffer_free(&gateway->scratch);
    sodium_memzero(gateway, sizeof *gateway);
    free(gateway);
}

static void receive_packet(cw_gateway *gateway, const cw_address *from, cw_bytes datagram,
                           cw_time now) {
    uint32_t id;
    if (!cw_read_session_id(datagram, &id)) {
        gateway->stats.malformed++;
        return;
    }
    cw_session *session = cw_session_table_find(&gateway->sessions, CW_ID_ON_WIRE, id);
    if (session) {
        cw_session_receive(session, from, datagram, now);
    } else {
        gateway->stats.forged++;
    }
}

void cw_gateway_receive(cw_gateway *gateway, const cw_address *from, cw_bytes datagram,
                        cw_time now) {
    gateway->stats.datagrams_received++;
    gateway->stats.bytes_received += datagram.size;
    uint8_t kind = datagram.size && datagram.size <= CW_MAX_DATAGRAM_SIZE ? datagram.data[0] : 0;
    if (kind == CW_DATAGRAM_SHORT || kind == CW_DATAGRAM_LONG) {
        receive_packet(gateway, from, datagram, now);
    } else if (kind == CW_DATAGRAM_HELLO || kind == CW_DATAGRAM_CONNECT) {
        cw_greet(gateway, from, datagram, now);
    } else {
        gateway->stats.malformed++;
    }
}

void cw_gateway_update(cw_gateway *gateway, cw_time now) {
    cw_obey_accounts(gateway, now);
    for (uint32_t i = 0; i < gateway->sessions.all.count; i++) {
        cw_session_update(gateway->sessions.all.items[i], now);
    }
}

static void obey_cell(cw_gateway *gateway, const cw_link_message *message, cw_time now) {
    cw_session *session =
        cw_session_table_find(&gateway->sessions, CW_ID_ON_LINK, message->session);
    bool is_resuming = session && session->state == CW_SESSION_LOGGING_IN && session->is_resuming;
    if (!is_resuming && (!session || session->state != CW_SESSION_ACTIVE)) {
        return;
    }
    if (message->kind == CW_LINK_CLOSE) {
        cw_session_close(session, message->body, now);
    } else if (is_resuming) {
        assert(message->kind == CW_LINK_RESUMED);
        cw_admit_resumed(session, message->body, now);
    } else {
        assert(message->kind == CW_LINK_UPDATE || message->kind == CW_LINK_HEARTBEAT);
        cw_session_send_update(session, message, now);
    }
}

/* Fetches the sessions of the next few messages. Returns the place after them. */
static size_t expect_orders(const cw_gateway *gateway) {
    const cw_link *link = gateway->config.from_cell;
    size_t place = link->read;
    cw_link_message message;
    for (int i = 0; i < EXPECTED_ORDERS && cw_link_peek(link, &place, &message); i++) {
        const cw_session *session =
            cw_session_table_find(&gateway->sessions, CW_ID_ON_LINK, message.session);
        if (session) {
            cw_prefetch(session, offsetof(cw_session, channel.receipts.newest));
            __builtin_prefetch(&session->gateway);
        }
    }
    return place;
}

void cw_gateway_flush(cw_gateway *gateway, cw_time now) {
    gateway->flushed_at = now;
    cw_link *link = gateway->config.from_cell;
    size_t expected = 0;
    for (cw_link_message message; cw_link_receive(link, &message);) {
        expected = link->read > expected ? expect_orders(gateway) : expected;
        obey_cell(gateway, &message, now);
    }
    for (uint32_t i = gateway->sessions.all.count; i-- > 0;) {
        cw_session *session = gateway->sessions.all.items[i];
        if (session->state == CW_SESSION_FINISHED) {
            cw_session_free(gateway, i);
        } else {
            cw_session_flush(session, now);
        }
    }
}

cw_outbox *cw_gateway_outbox(cw_gateway *gateway) {
    return &gateway->outbox;
}

void cw_gateway_refuse_logins(cw_gateway *gateway) {
    gateway->refuses_logins = true;
}

void cw_gateway_shut_down(cw_gateway *gateway, const char *reason, cw_time now) {
    gateway->is_shut_down = true;
    gateway->is_referring = false;
    for (uint32_t i = 0; i < gateway->sessions.all.count; i++) {
        cw_session_drop(gateway->sessions.all.items[i], reason, now);
    }
}

void cw_gateway_refer_clients(cw_gateway *gateway) {
    if (!gateway->is_shut_down) {
        gateway->refuses_logins = gateway->is_shut_down = gateway->is_referring = true;
        gateway->client_left_at = gateway->flushed_at;
    }
}

bool cw_gateway_is_idle(const cw_gateway *gateway) {
    if (gateway->is_referring) {
        return !gateway->stats.clients ||
               gateway->flushed_at - gateway->client_left_at >= REFERRAL_PATIENCE;
    }
    for (uint32_t i = 0; i < gateway->sessions.all.count; i++) {
        const cw_session *session = gateway->sessions.all.items[i];
        if (session->state < CW_SESSION_UNHEARD) {
            return false;
        }
    }
    return true;
}

const cw_gateway_stats *cw_gateway_get_stats(const cw_gateway *gateway) {
    return &gateway->stats;
}
