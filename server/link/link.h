/* Roles talk only by message. Within one process a link is a queue, one for each direction. */
#pragma once

#include "common/core/buffer.h"

typedef enum cw_link_kind {
    /* From the gateway to the cell. Each session starts with LOGIN and ends with LOGOUT. */
    CW_LINK_LOGIN,     /* body: an Admission message */
    CW_LINK_MOVE,      /* body: a Move message, newer than the session's earlier ones */
    CW_LINK_REQUESTS,  /* body: a Requests message, unchecked; each arrives once and in order */
    CW_LINK_DELIVERED, /* the update with `ticket` arrived; `round_trip` is how long that took */
    CW_LINK_LOST,      /* the update with `ticket` probably did not */
    CW_LINK_LOGOUT,    /* body: the reason; not sent for a session that the cell closed */

    /* From the cell to the gateway, which ignores those for a session that has ended. */
    CW_LINK_UPDATE,    /* body: an Update message; answered by one DELIVERED or one LOST */
    CW_LINK_HEARTBEAT, /* body: an Update message whose fate does not matter */
    CW_LINK_SEATED,    /* in a cluster: its seat has come to the sender */
    CW_LINK_RESUMED,   /* in a cluster: a LOGIN that resumes has found its seat; body: its name */
    CW_LINK_CLOSE,     /* body: the reason, which the client is told */

    CW_LINK_ACCOUNT, /* on the accounts service's links; see account_message.h */
} cw_link_kind;

typedef struct cw_link_message {
    cw_link_kind kind;
    uint32_t session; /* never 0, and not used again while a message about it may be queued */
    uint32_t ticket;
    uint32_t round_trip; /* microseconds, less the time for which the client held its answer */
    cw_bytes body;
    bool is_unhurried; /* an UPDATE whose fate can wait, so that one answer serves several */
} cw_link_message;

/* A zeroed link is empty. */
typedef struct cw_link {
    cw_buffer queue;
    size_t read;
} cw_link;

/* Copies the body. */
void cw_link_send(cw_link *link, cw_link_message message);
/* False when the link is empty. The body lasts until the next call on this link. */
bool cw_link_receive(cw_link *link, cw_link_message *message);
/* Reads ahead from `*place`, which starts as `read`, and takes nothing. */
bool cw_link_peek(const cw_link *link, size_t *place, cw_link_message *message);
static inline bool cw_link_is_empty(const cw_link *link) {
    return link->read == link->queue.size;
}

void cw_link_free(cw_link *link);
