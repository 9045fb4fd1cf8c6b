/* The datagrams that open a session. Every field is bytes, so each struct is its own encoding. */
#pragma once

#include "common/core/buffer.h"
#include "common/wire/keys.h"

enum {
    /* HELLO and CONNECT are padded to this, which no reply exceeds. */
    CW_GREETING_SIZE = 128,
    CW_COOKIE_SIZE = 16,
    /* A reply repeats the start of the client's key, which a sender off the path cannot guess. */
    CW_ECHO_SIZE = 8,
};

typedef struct cw_version {
    uint8_t low, high;
} cw_version;

typedef struct cw_cookie {
    uint8_t bytes[CW_COOKIE_SIZE];
} cw_cookie;

/* HELLO, or CONNECT. Every version of the protocol keeps the fields up to `client_key`. */
typedef struct cw_greeting {
    uint8_t kind;
    uint8_t magic[4];
    cw_version version;
    cw_key client_key;
    cw_cookie cookie; /* zero in a HELLO */
    uint8_t padding[CW_GREETING_SIZE - 7 - CW_KEY_SIZE - CW_COOKIE_SIZE];
} cw_greeting;

typedef struct cw_reply {
    uint8_t kind;
    uint8_t echo[CW_ECHO_SIZE];
} cw_reply;

/* Every version of the protocol keeps this. */
typedef struct cw_refusal {
    cw_reply reply;
    cw_version server_version, client_version;
} cw_refusal;

typedef struct cw_challenge {
    cw_reply reply;
    cw_cookie cookie;
    cw_key server_key;
} cw_challenge;

/* The header of a Welcome message that is sealed with sequence 0. */
typedef struct cw_accept {
    cw_reply reply;
    cw_key ephemeral_key;
} cw_accept;

static inline cw_version cw_version_of(uint16_t number) {
    return (cw_version){(uint8_t)number, (uint8_t)(number >> 8)};
}

static inline unsigned cw_version_number(cw_version version) {
    return version.low | (unsigned)version.high << 8;
}

cw_greeting cw_hello_of(uint16_t version, const cw_key *client_key);
/* False if the datagram is too short, or not of this protocol. */
bool cw_greeting_read(cw_bytes datagram, cw_greeting *greeting);
cw_reply cw_reply_to(const cw_greeting *greeting, cw_datagram_kind kind);
bool cw_is_reply_to(const cw_greeting *greeting, cw_bytes datagram);
