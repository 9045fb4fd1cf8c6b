/* A batch of datagrams on their way out. Each carries a copy of its key, so another thread can seal
 * and send the batch without touching a session. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "common/wire/address.h"
#include "common/wire/keys.h"

typedef struct cw_outgoing {
    cw_address to;
    cw_key key;
    uint64_t sequence; /* 0 once there is nothing left to seal */
    size_t offset;     /* in the outbox's `bytes` */
    uint32_t size;
} cw_outgoing;

/* A zeroed outbox is empty. */
typedef struct cw_outbox {
    CW_ARRAY(cw_outgoing) datagrams;
    cw_buffer bytes;
} cw_outbox;

/* Seals the datagram at `index`, if that is still to do, and returns it. */
cw_bytes cw_outbox_seal(cw_outbox *outbox, uint32_t index);
/* Adds a datagram that needs no sealing. */
void cw_outbox_add_plain(cw_outbox *outbox, const cw_address *to, cw_bytes datagram);
/* Moves every datagram to the end of `to`. If that is empty, the two just trade their memory. */
void cw_outbox_move(cw_outbox *from, cw_outbox *to);
void cw_outbox_clear(cw_outbox *outbox);
void cw_outbox_free(cw_outbox *outbox);
