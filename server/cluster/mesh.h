/* Links between the members of a cluster. Each message arrives once and in order, over a carrier
 * that may lose, repeat and reorder frames. It does no I/O and reads no clock. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/clock.h"

enum {
    CW_MAX_MESH_MESSAGE_SIZE = 256 << 20,
    /* Unacknowledged bytes on all links, beyond which those who send for scripts refuse more. */
    CW_MAX_MESH_BACKLOG = 128 << 20,
    CW_MIN_MESH_FRAME_SIZE = 64,
};

typedef struct cw_mesh cw_mesh;

typedef struct cw_mesh_config {
    uint32_t self;     /* members' ids are above 0, and never used twice */
    size_t frame_size; /* the carrier's limit on a payload */
    void (*transmit)(void *context, uint32_t to, cw_bytes frame);
    void *context;
} cw_mesh_config;

typedef struct cw_mesh_message {
    uint32_t from;
    uint8_t kind;
    cw_bytes body;
} cw_mesh_message;

typedef struct cw_mesh_stats {
    uint64_t frames_sent, bytes_sent, bytes_resent;
    uint64_t frames_taken;
    uint64_t frames_refused; /* malformed, or from a member that is gone */
    uint64_t backlog;        /* bytes that are not yet acknowledged */
} cw_mesh_stats;

cw_mesh *cw_mesh_create(const cw_mesh_config *config);
void cw_mesh_destroy(cw_mesh *mesh);

/* Queues a message, which may be to this member itself. One to a member that is gone is dropped. */
void cw_mesh_send(cw_mesh *mesh, uint32_t to, uint8_t kind, cw_bytes body);
/* Transmits what is queued, with the acknowledgements and repeats that are due. */
void cw_mesh_flush(cw_mesh *mesh, cw_time now);
/* Takes any bytes from the carrier. */
void cw_mesh_take(cw_mesh *mesh, cw_bytes frame, cw_time now);
/* False when none is left. The body lasts until the next take, flush or receive. */
bool cw_mesh_receive(cw_mesh *mesh, cw_mesh_message *message);

/* The member is gone for good: nothing more goes to it or is heard from it. */
void cw_mesh_close(cw_mesh *mesh, uint32_t peer);
/* Whether a link has gone unanswered for so long that the carrier, or its far end, seems down. */
bool cw_mesh_is_stalled(const cw_mesh *mesh, cw_time now);

/* Marks all that has been queued so far; and tells whether all of that has been acknowledged. */
void cw_mesh_mark(cw_mesh *mesh);
bool cw_mesh_has_delivered_marked(const cw_mesh *mesh);

/* Bytes of messages: all that have been queued for a member, and all from it that were received. */
typedef struct cw_mesh_progress {
    uint64_t sent, handled;
} cw_mesh_progress;

cw_mesh_progress cw_mesh_progress_with(const cw_mesh *mesh, uint32_t peer);
cw_mesh_stats cw_mesh_get_stats(const cw_mesh *mesh);
