/* The server's half of the handshake. */
#pragma once

#include "server/gateway/state.h"

/* Answers a HELLO or a CONNECT. */
void cw_greet(cw_gateway *gateway, const cw_address *from, cw_bytes datagram, cw_time now);
