/* Carries frames between the meshes of a test, badly. */
#pragma once

#include "common/core/array.h"
#include "common/core/random.h"
#include "server/cluster/mesh.h"

enum {
    MOST_MEMBERS = 8
};

typedef struct frame {
    uint32_t to;
    cw_time due;
    cw_buffer bytes;
} frame;

typedef struct carrier {
    cw_random random;
    cw_time now, most_delay;
    double loss, duplicate;
    size_t largest_frame;
    cw_mesh *meshes[MOST_MEMBERS + 1]; /* by id; NULL for one that hears nothing */
    CW_ARRAY(frame) frames;
} carrier;

void carrier_transmit(void *context, uint32_t to, cw_bytes bytes);
/* Moves the clock on, and delivers what is due by then. */
void carrier_advance(carrier *net, cw_time by);
void carrier_free(carrier *net);
