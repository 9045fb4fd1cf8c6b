/* Drives a gateway from a UDP socket. It receives on the loop's thread, and seals and sends on a
 * thread of its own. Its clock is cw_udp_now, so give the gateway that time too. A tick is
 *
 *     cw_udp_drain, cw_gateway_update, the cell's tick, cw_gateway_flush, cw_udp_send
 */
#pragma once

#include <uv.h>

#include "server/gateway/gateway.h"

typedef struct cw_udp cw_udp;

typedef struct cw_udp_stats {
    uint64_t unsent;            /* datagrams that the system refused, or had no room for */
    size_t receive_buffer_size; /* what the system granted; net.core.rmem_max caps it */
    cw_time sending_time;       /* for which the sending thread has worked */
} cw_udp_stats;

static inline cw_time cw_udp_now(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

/* Binds `address`, where port 0 picks one, and starts to feed `gateway`. NULL on failure. */
cw_udp *cw_udp_open(uv_loop_t *loop, const cw_address *address, cw_gateway *gateway,
                    cw_error *error);
/* Sends what was handed over, and stops using the gateway. The loop must run once more, to free the
 * memory. */
void cw_udp_close(cw_udp *udp);

/* The address that was bound. */
cw_address cw_udp_address(const cw_udp *udp);
/* Gives the gateway what has arrived, without waiting for the loop to notice it. Returns the time
 * up to which all has been read. Update the gateway with that, so that it takes nothing for lost
 * whose acknowledgement is still in the socket. */
cw_time cw_udp_drain(cw_udp *udp);
/* Hands the gateway's outbox to the sending thread. */
void cw_udp_send(cw_udp *udp);
/* From now on `take` sees each outbox first, and removes the datagrams that go another way. */
void cw_udp_divert(cw_udp *udp, void (*take)(void *context, cw_outbox *outbox), void *context);
cw_udp_stats cw_udp_get_stats(const cw_udp *udp);
