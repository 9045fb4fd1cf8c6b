/* The thread that seals and sends. */
#pragma once

#include "common/core/clock.h"
#include "server/gateway/outbox.h"

typedef struct cw_udp_sender cw_udp_sender;

/* NULL on failure. The socket must stay open until the sender has stopped. */
cw_udp_sender *cw_udp_sender_start(int socket, cw_error *error);
/* Sends what it was given, and frees itself. */
void cw_udp_sender_stop(cw_udp_sender *sender);

/* Empties the outbox, without waiting for the network. */
void cw_udp_sender_take(cw_udp_sender *sender, cw_outbox *outbox);
uint64_t cw_udp_sender_unsent(const cw_udp_sender *sender);
cw_time cw_udp_sender_busy_time(const cw_udp_sender *sender);
