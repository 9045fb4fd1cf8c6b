#include "server/gateway/greeter.h"

#include <assert.h>
#include <sodium.h>

#include "server/gateway/half_open.h"
#include "server/gateway/session.h"

enum {
    /* A cookie is good in the period in which it was made, and in the next. */
    COOKIE_PERIOD = 10 * CW_SECOND
};

static void reply(cw_gateway *gateway, const cw_address *to, const void *datagram, size_t size) {
    assert(size <= CW_GREETING_SIZE);
    cw_outbox_add_plain(&gateway->outbox, to, (cw_bytes){datagram, size});
    gateway->stats.datagrams_sent++;
    gateway->stats.bytes_sent += size;
}

static cw_cookie cookie_for(const cw_gateway *gateway, const cw_address *address,
                            const cw_greeting *greeting, cw_time now) {
    struct {
        int64_t period;
        cw_address address;
        cw_key client_key;
    } bound = {now / COOKIE_PERIOD, *address, greeting->client_key};
    static_assert(sizeof bound == 8 + sizeof *address + CW_KEY_SIZE, "padding would be hashed");
    cw_cookie cookie;
    crypto_generichash(cookie.bytes, sizeof cookie.bytes, (const uint8_t *)&bound, sizeof bound,
                       gateway->cookie_secret.bytes, CW_KEY_SIZE);
    return cookie;
}

static bool has_cookie_of(const cw_gateway *gateway, const cw_address *from,
                          const cw_greeting *greeting, cw_time time) {
    cw_cookie expected = cookie_for(gateway, from, greeting, time);
    return crypto_verify_16(expected.bytes, greeting->cookie.bytes) == 0;
}

static void send_challenge(cw_gateway *gateway, const cw_address *to, const cw_greeting *greeting,
                           cw_time now) {
    cw_challenge challenge = {cw_reply_to(greeting, CW_DATAGRAM_CHALLENGE),
                              cookie_for(gateway, to, greeting, now),
                              gateway->config.key.public_key};
    reply(gateway, to, &challenge, sizeof challenge);
}

static void refuse_version(cw_gateway *gateway, const cw_address *to, const cw_greeting *greeting,
                           cw_time now) {
    cw_refusal refusal = {cw_reply_to(greeting, CW_DATAGRAM_REFUSAL),
                          cw_version_of(CW_PROTOCOL_VERSION), greeting->version};
    reply(gateway, to, &refusal, sizeof refusal);
    gateway->stats.refusals++;
    if (cw_rate_take(&gateway->log_rate, 1, 1, now)) {
        cw_address_text address = cw_address_format(to);
        cw_log_write(gateway->config.log, CW_LOG_WARNING,
                     "refused %s: the server speaks protocol version %d, and the client %u",
                     address.text, CW_PROTOCOL_VERSION, cw_version_number(greeting->version));
    }
}

static void write_accept(cw_session *session, const cw_accept *header, const Cw__Welcome *welcome) {
    cw_buffer *out = &session->accept;
    cw_write_bytes(out, header, sizeof *header);
    cw_message_pack(out, &welcome->base);
    cw_buffer_extend(out, CW_TAG_SIZE);
    cw_seal(out->data, out->size, sizeof *header, &session->channel.keys.sending, 0);
}

/* NULL if the client's key is a weak one. */
static cw_session *exchange_keys(cw_gateway *gateway, const cw_address *from,
                                 const cw_greeting *greeting, cw_time now) {
    cw_key_pair ephemeral = cw_key_pair_generate(gateway->config.entropy);
    cw_session_keys keys;
    cw_session *session = NULL;
    if (cw_derive_server_keys(&gateway->config.key, &ephemeral, &greeting->client_key, &keys)) {
        Cw__Welcome welcome;
        session = cw_session_create(gateway, from, &greeting->client_key, &keys, &welcome, now);
        cw_accept header = {cw_reply_to(greeting, CW_DATAGRAM_ACCEPT), ephemeral.public_key};
        write_accept(session, &header, &welcome);
        gateway->stats.handshakes++;
    }
    sodium_memzero(&ephemeral, sizeof ephemeral);
    sodium_memzero(&keys, sizeof keys);
    return session;
}

static void take_connect(cw_gateway *gateway, const cw_address *from, const cw_greeting *greeting,
                         cw_time now) {
    cw_bytes key = {greeting->client_key.bytes, CW_KEY_SIZE};
    cw_session *session = cw_session_table_find(&gateway->sessions, CW_ID_OF_KEY,
                                                cw_session_table_hash(&gateway->sessions, key));
    if (!session) {
        if (!cw_half_open_allow(gateway, cw_half_open_host(gateway, from), now)) {
            gateway->stats.throttled++;
            return;
        }
        session = exchange_keys(gateway, from, greeting, now);
    }
    if (!session) {
        gateway->stats.malformed++;
    } else if (session->accept.size && memcmp(session->client_key.bytes, key.data, key.size) == 0) {
        reply(gateway, from, session->accept.data, session->accept.size);
    } else {
        gateway->stats.replayed++;
    }
}

/* A cluster's gateway that is not ticking must not draw clients away from their own. */
static bool is_paused(const cw_gateway *gateway, cw_time now) {
    cw_time patience = CW_SECOND / 2 + cw_time_from_seconds(2 / gateway->config.tick_rate);
    return gateway->config.offers_resuming && now - gateway->flushed_at > patience;
}

void cw_greet(cw_gateway *gateway, const cw_address *from, cw_bytes datagram, cw_time now) {
    cw_greeting greeting;
    if (!cw_greeting_read(datagram, &greeting)) {
        gateway->stats.malformed++;
    } else if (gateway->is_shut_down || is_paused(gateway, now)) {
        gateway->stats.throttled++;
    } else if (cw_version_number(greeting.version) != CW_PROTOCOL_VERSION) {
        refuse_version(gateway, from, &greeting, now);
    } else if (greeting.kind == CW_DATAGRAM_HELLO) {
        send_challenge(gateway, from, &greeting, now);
    } else if (has_cookie_of(gateway, from, &greeting, now) ||
               has_cookie_of(gateway, from, &greeting, now - COOKIE_PERIOD)) {
        take_connect(gateway, from, &greeting, now);
    } else {
        /* An honest client may have waited long, or moved, or the server may have restarted. */
        gateway->stats.forged++;
        send_challenge(gateway, from, &greeting, now);
    }
}
