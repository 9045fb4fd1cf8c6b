/* Carries the mesh's frames over NATS, with a subject for each member. Frames may be lost, as they
 * are while it reconnects. Call it from one thread; the library has more of its own. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/error.h"
#include "common/core/log.h"
#include "common/script/settings.h"

typedef struct cw_carrier cw_carrier;

/* What the pointers point to must outlive the carrier. */
typedef struct cw_carrier_config {
    const cw_settings *settings;
    const cw_log *log;
    void (*wake)(void *context); /* called on any thread when there is something to take */
    void *context;
} cw_carrier_config;

typedef struct cw_carrier_stats {
    bool is_connected;
    bool is_closed; /* for good */
    uint64_t disconnections, frames_unsent;
} cw_carrier_stats;

/* Connects. No error or log entry holds a credential. */
cw_carrier *cw_carrier_open(const cw_carrier_config *config, cw_error *error);
/* Accepts NULL. */
void cw_carrier_close(cw_carrier *carrier);
/* Before anything is sent. The cluster's number keeps apart clusters that share a name. */
bool cw_carrier_listen(cw_carrier *carrier, int64_t cluster, uint32_t member, cw_error *error);
size_t cw_carrier_frame_size(const cw_carrier *carrier);

void cw_carrier_send(cw_carrier *carrier, uint32_t to, cw_bytes frame);
/* Gives each frame that has come, and logs what has become of the connection. */
void cw_carrier_take(cw_carrier *carrier, void (*take)(void *context, cw_bytes frame),
                     void *context);
cw_carrier_stats cw_carrier_get_stats(const cw_carrier *carrier);
