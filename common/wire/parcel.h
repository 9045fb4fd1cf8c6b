/* Parcels: messages of any size that arrive exactly once, cut into fragments that ride in packets.
 * The sender's owner puts fragments in packets, and says what became of each packet. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "common/wire/protocol.h"
#include "common/wire/world.pb-c.h"

enum {
    /* How many parcels may be under way at once. */
    CW_PARCEL_WINDOW = 64,
    /* Fragments start at multiples of this, and all but a parcel's last end at one. */
    CW_FRAGMENT_UNIT = 32,
    /* With this much room, a sender that has a fragment gives it. */
    CW_MIN_FRAGMENT_ROOM = 64,
    /* How many fragments may await their fate. */
    CW_MAX_FRAGMENTS_IN_FLIGHT = 512,
};

#define CW_WITHDRAWN_TAG UINT32_MAX

/* A sender and its receiver must agree on this. */
typedef enum cw_parcel_mode {
    CW_PARCELS_UNORDERED, /* to a client: each as it completes, of up to CW_MAX_PARCEL_SIZE */
    CW_PARCELS_ORDERED,   /* from a client: in order, of up to CW_MAX_REQUESTS_SIZE */
} cw_parcel_mode;

static inline uint32_t cw_parcel_size_limit(cw_parcel_mode mode) {
    return mode == CW_PARCELS_ORDERED ? CW_MAX_REQUESTS_SIZE : CW_MAX_PARCEL_SIZE;
}

/* A sender takes no more parcels while this many bytes are under way. */
static inline uint32_t cw_parcel_backlog_limit(cw_parcel_mode mode) {
    return mode == CW_PARCELS_ORDERED ? CW_MAX_REQUESTS_SIZE : 3 * CW_MAX_PARCEL_SIZE;
}

/* A zeroed sender is idle and unordered. */
typedef struct cw_parcel_sender {
    cw_parcel_mode mode;
    uint32_t next_id; /* may start anywhere, if the receiver's does too */
    struct cw_outgoing_parcels *busy;
} cw_parcel_sender;

/* Whether another parcel, of any allowed size, may be added. */
bool cw_parcel_sender_has_room(const cw_parcel_sender *sender);
/* Copies the bytes, of which there are from 1 to the mode's limit. The sender must have room. */
void cw_parcel_sender_add(cw_parcel_sender *sender, cw_bytes bytes, uint32_t tag);
/* Sends no more of the unfinished, unordered parcel with this tag, and has the receiver forget it.
 * What was sent may still complete it. Once the receiver knows, it ends as CW_WITHDRAWN_TAG. */
void cw_parcel_sender_withdraw(cw_parcel_sender *sender, uint32_t tag);
/* Whether a fragment is waiting to be sent. */
bool cw_parcel_sender_has_fragment(const cw_parcel_sender *sender);
/* Whether every parcel has arrived. */
bool cw_parcel_sender_is_idle(const cw_parcel_sender *sender);
/* Initialises `fragment` with the next one, for the packet with `ticket`; a packet may take
 * several. Its cw_fragment_cost is at most `room`. Parcels take turns. False if none waits or fits.
 * The data stays the sender's, and lasts until the next call of cw_parcel_sender_delivered. */
bool cw_parcel_sender_next(cw_parcel_sender *sender, size_t room, uint32_t ticket,
                           Cw__Fragment *fragment);
/* The fate of a packet. A ticket that carried no fragment is ignored. */
void cw_parcel_sender_delivered(cw_parcel_sender *sender, uint32_t ticket);
void cw_parcel_sender_lost(cw_parcel_sender *sender, uint32_t ticket);
/* Gives the tag of each parcel that has arrived whole, once. Call it until it returns false. */
bool cw_parcel_sender_pop_completed(cw_parcel_sender *sender, uint32_t *tag);
/* Appends the tags of the parcels that are under way. */
void cw_parcel_sender_list_tags(const cw_parcel_sender *sender, cw_u32_array *tags);
void cw_parcel_sender_free(cw_parcel_sender *sender);
/* For moving an unordered sender to another process. It is read into an idle one. */
void cw_parcel_sender_write(const cw_parcel_sender *sender, cw_buffer *out);
void cw_parcel_sender_read(cw_parcel_sender *sender, cw_reader *reader);

/* The bytes that a fragment adds to an Update or an Input. */
size_t cw_fragment_cost(const Cw__Fragment *fragment);

/* A zeroed receiver is idle and unordered. It holds no more than a sender may have under way. */
typedef struct cw_parcel_receiver {
    cw_parcel_mode mode;
    uint32_t next_id; /* after the newest that it has heard of */
    struct cw_incoming_parcels *busy;
} cw_parcel_receiver;

/* Takes an untrusted fragment, and ignores a repeat. False, with nothing changed, for one that no
 * honest sender makes: do not acknowledge its packet. */
bool cw_parcel_receiver_accept(cw_parcel_receiver *receiver, const Cw__Fragment *fragment);
/* Gives the next whole parcel, whose bytes last until the next call on this receiver. After
 * accepting fragments, call it until it returns false. */
bool cw_parcel_receiver_pop(cw_parcel_receiver *receiver, cw_bytes *bytes);
void cw_parcel_receiver_free(cw_parcel_receiver *receiver);
