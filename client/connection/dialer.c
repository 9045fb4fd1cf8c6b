#include "client/connection/dialer.h"

#include "common/wire/channel.h"

enum {
    RESEND_GAP = 200 * CW_MILLISECOND,
    FIRST_TURN = CW_SECOND,
};

#define MIN_TICK_RATE 1e-6
#define MAX_TICK_RATE 1e6

/* A new key, so that a late answer from the last route is not taken for one from this. */
static void start_turn(cw_dialer *dialer, uint32_t route, cw_time now) {
    dialer->route = route % dialer->route_count;
    dialer->key = cw_key_pair_generate(dialer->entropy);
    dialer->greeting = cw_hello_of(dialer->version, &dialer->key.public_key);
    dialer->send_at = now;
    dialer->turn_ends_at = now + (cw_time)FIRST_TURN * (dialer->turns++ / dialer->route_count + 1);
}

void cw_dialer_init(cw_dialer *dialer, const cw_connection_config *config, cw_time now) {
    *dialer = (cw_dialer){.is_pinned = config->server_key != NULL,
                          .timeout = config->connect_timeout,
                          .give_up_at = now + config->connect_timeout,
                          .entropy = config->entropy,
                          .version = config->protocol_version,
                          .route_count = config->send_by_route ? config->route_count : 1};
    if (config->server_key) {
        dialer->server_key = *config->server_key;
    }
    start_turn(dialer, 0, now);
}

void cw_dialer_redial(cw_dialer *dialer, uint32_t route, cw_time now) {
    dialer->turns = 0;
    start_turn(dialer, route + 1, now);
}

static cw_dial_result take_refusal(const cw_dialer *dialer, cw_bytes datagram, cw_error *error) {
    cw_refusal refusal;
    if (datagram.size < sizeof refusal) {
        return CW_DIAL_MALFORMED;
    }
    memcpy(&refusal, datagram.data, sizeof refusal);
    cw_fail(error, "the server speaks protocol version %u, and the client %u",
            cw_version_number(refusal.server_version), cw_version_number(dialer->greeting.version));
    return CW_DIAL_REFUSED;
}

static cw_dial_result take_challenge(cw_dialer *dialer, cw_bytes datagram, cw_time now,
                                     cw_error *error) {
    cw_challenge challenge;
    if (datagram.size != sizeof challenge) {
        return CW_DIAL_MALFORMED;
    }
    memcpy(&challenge, datagram.data, sizeof challenge);
    if (dialer->is_pinned && memcmp(&challenge.server_key, &dialer->server_key, CW_KEY_SIZE) != 0) {
        cw_key_text offered = cw_key_format(&challenge.server_key);
        cw_key_text expected = cw_key_format(&dialer->server_key);
        cw_fail(error, "the server's key differs: it has %s, and the client expects %s",
                offered.text, expected.text);
        return CW_DIAL_REFUSED;
    }
    dialer->server_key = challenge.server_key;
    dialer->greeting.cookie = challenge.cookie;
    if (dialer->greeting.kind == CW_DATAGRAM_HELLO) {
        dialer->greeting.kind = CW_DATAGRAM_CONNECT;
        dialer->send_at = now;
        /* Of several servers that are all too busy, each in turn must not put off the end. */
        dialer->give_up_at =
            dialer->turns <= dialer->route_count ? now + dialer->timeout : dialer->give_up_at;
    }
    return CW_DIAL_WAITING;
}

static bool read_welcome(cw_bytes plaintext, cw_dial_answer *answer) {
    cw_arena arena = {.limit = CW_PACKET_ARENA_LIMIT};
    const Cw__Welcome *read = cw_message_unpack(&cw__welcome__descriptor, plaintext, &arena);
    bool is_sound = read && read->tick_rate >= MIN_TICK_RATE && read->tick_rate <= MAX_TICK_RATE &&
                    read->first_sequence > 0 && read->first_sequence <= INT64_MAX;
    if (is_sound) {
        answer->welcome = *read;
        answer->welcome.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&cw__welcome__descriptor);
        answer->welcome.resume_secret = (ProtobufCBinaryData){0};
        answer->has_secret = read->resume_secret.len == sizeof answer->secret;
        if (answer->has_secret) {
            memcpy(answer->secret, read->resume_secret.data, sizeof answer->secret);
        }
    }
    cw_arena_free(&arena);
    return is_sound;
}

static cw_dial_result take_accept(const cw_dialer *dialer, cw_bytes datagram,
                                  cw_dial_answer *answer) {
    cw_accept header;
    if (datagram.size < sizeof header || datagram.size > CW_GREETING_SIZE) {
        return CW_DIAL_MALFORMED;
    }
    memcpy(&header, datagram.data, sizeof header);
    uint8_t room[CW_GREETING_SIZE];
    cw_bytes plaintext;
    if (dialer->greeting.kind != CW_DATAGRAM_CONNECT ||
        !cw_derive_client_keys(&dialer->key, &dialer->server_key, &header.ephemeral_key,
                               &answer->keys) ||
        !cw_unseal(datagram, sizeof header, &answer->keys.receiving, 0, room, &plaintext)) {
        return CW_DIAL_FORGED;
    }
    return read_welcome(plaintext, answer) ? CW_DIAL_ACCEPTED : CW_DIAL_MALFORMED;
}

cw_dial_result cw_dialer_receive(cw_dialer *dialer, cw_bytes datagram, cw_time now,
                                 cw_dial_answer *answer) {
    if (!cw_is_reply_to(&dialer->greeting, datagram)) {
        return CW_DIAL_FORGED;
    }
    switch (datagram.data[0]) {
    case CW_DATAGRAM_REFUSAL:
        return take_refusal(dialer, datagram, &answer->error);
    case CW_DATAGRAM_CHALLENGE:
        return take_challenge(dialer, datagram, now, &answer->error);
    default:
        return take_accept(dialer, datagram, answer);
    }
}

cw_bytes cw_dialer_poll(cw_dialer *dialer, cw_time now) {
    if (now < dialer->send_at) {
        return (cw_bytes){0};
    }
    if (dialer->route_count > 1 && now >= dialer->turn_ends_at) {
        start_turn(dialer, dialer->route + 1, now);
    }
    dialer->send_at = now + RESEND_GAP;
    return (cw_bytes){(const uint8_t *)&dialer->greeting, sizeof dialer->greeting};
}

const char *cw_dialer_failure(const cw_dialer *dialer) {
    return dialer->greeting.kind == CW_DATAGRAM_HELLO
               ? "timed out: the server did not answer"
               : "timed out: the server answered, but is too busy to accept the connection";
}
