/* The client's half of the handshake. */
#pragma once

#include "client/connection/connection.h"
#include "common/wire/handshake.h"
#include "common/wire/transport.pb-c.h"

typedef struct cw_dialer {
    cw_greeting greeting; /* a HELLO, and then a CONNECT */
    cw_key_pair key;
    cw_key server_key;
    bool is_pinned;
    cw_time timeout, send_at, give_up_at;

    cw_entropy entropy;
    uint16_t version;
    /* With several routes it tries each in turn, for longer in each round. */
    uint32_t route, route_count, turns;
    cw_time turn_ends_at;
} cw_dialer;

typedef enum cw_dial_result {
    CW_DIAL_WAITING,
    CW_DIAL_MALFORMED,
    CW_DIAL_FORGED,
    CW_DIAL_REFUSED,  /* fills `error` */
    CW_DIAL_ACCEPTED, /* fills `keys` and `welcome` */
} cw_dial_result;

typedef struct cw_dial_answer {
    cw_session_keys keys;
    Cw__Welcome welcome; /* without its secret */
    uint8_t secret[CW_RESUME_SECRET_SIZE];
    bool has_secret;
    cw_error error;
} cw_dial_answer;

void cw_dialer_init(cw_dialer *dialer, const cw_connection_config *config, cw_time now);
/* Starts again, with the route after this one. */
void cw_dialer_redial(cw_dialer *dialer, uint32_t route, cw_time now);
/* Takes a REFUSAL, a CHALLENGE or an ACCEPT. */
cw_dial_result cw_dialer_receive(cw_dialer *dialer, cw_bytes datagram, cw_time now,
                                 cw_dial_answer *answer);
/* The greeting if it is due, for the dialer's `route`; or no bytes. */
cw_bytes cw_dialer_poll(cw_dialer *dialer, cw_time now);
/* Why there is no session by `give_up_at`. */
const char *cw_dialer_failure(const cw_dialer *dialer);
