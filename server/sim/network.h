/* A seeded bad network between one server and its clients, on a virtual clock. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "common/core/clock.h"
#include "common/core/random.h"

/* Each applies to both directions, but for `bandwidth`, which is of the way to the client. */
typedef struct cw_link_quality {
    double latency, jitter;          /* seconds, one way */
    double loss, reorder, duplicate; /* chances */
    double bandwidth;                /* bytes a second; 0 for no limit */
} cw_link_quality;

typedef struct cw_route {
    cw_link_quality quality;
    cw_time busy_until; /* when its queue to the client will be empty */
} cw_route;

typedef struct cw_transit {
    cw_time arrival;
    uint32_t client;
    uint16_t port;  /* the client's */
    uint32_t route; /* which of its gateways it sent this to */
    bool is_to_client;
    uint8_t *bytes;
    size_t size;
} cw_transit;

typedef struct cw_network {
    cw_random random;
    cw_time reorder_delay;      /* the most by which a reordered datagram is late */
    CW_ARRAY(cw_transit) queue; /* by arrival, from `read` on */
    uint32_t read;
} cw_network;

/* Copies the bytes of `datagram`, whose `arrival` is the time now. */
void cw_network_send(cw_network *network, cw_route *route, cw_transit datagram);
/* The next datagram that arrives by `now`, whose bytes the caller frees. */
bool cw_network_receive(cw_network *network, cw_time now, cw_transit *datagram);
void cw_network_free(cw_network *network);
