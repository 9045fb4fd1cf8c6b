/* The transport's version and limits. See docs/protocol.md. */
#pragma once

enum {
    CW_PROTOCOL_VERSION = 1,

    CW_MAX_DATAGRAM_SIZE = 1200,
    /* The largest Update or Input. */
    CW_MAX_PAYLOAD_SIZE = 1172,
    /* What a datagram to a client adds to its Update, when it acknowledges nothing. It is one byte
     * more for an Update of 128 bytes or over. */
    CW_DATAGRAM_OVERHEAD = 21,
    /* A packet this many sequences behind the newest, or more, is refused unacknowledged. */
    CW_REPLAY_WINDOW = 1024,

    CW_KEY_SIZE = 32,
    CW_RESUME_SECRET_SIZE = 16,
    CW_SECRET_DIGEST_SIZE = 16,
    CW_MAX_NAME_SIZE = 64,
    CW_MAX_PASSWORD_SIZE = 1024,
    CW_MAX_TOKEN_SIZE = 8 * 1024,
    CW_MAX_LOGIN_DATA_SIZE = 16 * 1024,
    /* A longer reason for closing is cut short. */
    CW_MAX_REASON_SIZE = 512,

    /* The largest parcel from the server, and the largest from a client. */
    CW_MAX_PARCEL_SIZE = 8 * 1024 * 1024,
    CW_MAX_REQUESTS_SIZE = 256 * 1024,
    /* The encoded arguments of one call from a client. */
    CW_MAX_CALL_SIZE = CW_MAX_REQUESTS_SIZE - 32,
    /* The calls and refreshes that a client puts in one Requests message. */
    CW_MAX_REQUESTS_PER_PARCEL = 256,
};

/* The first byte of a datagram. */
typedef enum cw_datagram_kind {
    CW_DATAGRAM_HELLO = 1,
    CW_DATAGRAM_REFUSAL,
    CW_DATAGRAM_CHALLENGE,
    CW_DATAGRAM_CONNECT,
    CW_DATAGRAM_ACCEPT,
    CW_DATAGRAM_SHORT, /* a packet, with the low 16 bits of its sequence */
    CW_DATAGRAM_LONG,  /* a packet, with all 64 */
    /* As SHORT, from the server, which can wait CW_ACK_HOLD for the acknowledgement. */
    CW_DATAGRAM_UNHURRIED,
} cw_datagram_kind;
