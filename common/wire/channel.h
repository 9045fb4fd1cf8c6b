/* What both ends of a session share: numbering, opening and acknowledging packets. */
#pragma once

#include "common/wire/flight.h"
#include "common/wire/message.h"
#include "common/wire/receipts.h"
#include "common/wire/seal.h"

enum {
    CW_KEEP_ALIVE_GAP = CW_SECOND,
    /* Added to the time-out, for the keep-alives on either side of a cut. */
    CW_TIMEOUT_SLACK = 5 * CW_SECOND,
    /* A close is repeated this often, for this long. */
    CW_CLOSE_GAP = 80 * CW_MILLISECOND,
    CW_CLOSE_TIME = 3 * CW_SECOND,
    /* Enough to unpack any honest packet and its payload. */
    CW_PACKET_ARENA_LIMIT = 64 * 1024,
};

typedef enum cw_side {
    CW_SIDE_SERVER,
    CW_SIDE_CLIENT, /* its datagrams carry the session id */
} cw_side;

typedef struct cw_channel {
    cw_time sent_at, heard_at;
    cw_flight flight;
    cw_side side;
    uint32_t session;
    cw_time tick;
    uint64_t next_sequence;
    bool is_probing;   /* set it to make the peer acknowledge even a keep-alive */
    bool is_unhurried; /* set it to let the peer hold the next packet's acknowledgement */
    cw_session_keys keys;
    cw_receipts receipts;
} cw_channel;

typedef enum cw_verdict {
    CW_VERDICT_FRESH,
    CW_VERDICT_MALFORMED,
    CW_VERDICT_FORGED,
    CW_VERDICT_REPLAYED,
} cw_verdict;

typedef struct cw_arrival {
    Cw__Packet *packet;
    uint64_t sequence;
    bool is_newest, is_long;
    bool follows_on; /* no packet is missing just before it */
    bool is_unhurried;
} cw_arrival;

void cw_channel_init(cw_channel *channel, cw_side side, const cw_session_keys *keys,
                     const Cw__Welcome *welcome, cw_fates fates, cw_time now);
void cw_channel_free(cw_channel *channel);

/* The size of the header of a SHORT or LONG datagram. */
size_t cw_header_size(uint8_t kind, cw_side sender);
/* The session id in a client's datagram. False if the datagram is too short to be one. */
bool cw_read_session_id(cw_bytes datagram, uint32_t *session);

/* Checks a SHORT, LONG or UNHURRIED datagram, and unpacks it into `arena`. */
cw_verdict cw_channel_open(cw_channel *channel, cw_bytes datagram, cw_arena *arena,
                           cw_arrival *arrival);
/* Acts on a fresh packet's acknowledgement. The caller deals with its payload, and passes it to
 * cw_receipts_accept if it takes it. */
void cw_channel_hear(cw_channel *channel, const cw_arrival *arrival, cw_time now);

/* Appends `packet` to `out` as a datagram that is still to be sealed, with an acknowledgement if
 * one is wanted and fits. Returns its sequence, or 0 if it would be larger than `limit`. */
uint64_t cw_channel_write(cw_channel *channel, const Cw__Packet *packet, size_t limit,
                          cw_buffer *out, cw_time now);
/* When a packet is due for the sake of an acknowledgement or a keep-alive. */
cw_time cw_channel_due_at(const cw_channel *channel);

/* At most CW_MAX_REASON_SIZE bytes of a reason for closing, with no character cut in two. */
cw_bytes cw_clip_reason(cw_bytes reason);
