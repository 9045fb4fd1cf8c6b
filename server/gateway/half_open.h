/* Sessions that are logging in or closing, and who may open another. A host that has few of them
 * draws on a reserve of room and of key exchanges, so one that floods cannot keep it out. */
#pragma once

#include "server/gateway/state.h"

/* Names an IPv4 host or an IPv6 /64. */
uint32_t cw_half_open_host(const cw_gateway *gateway, const cw_address *address);
/* Whether that host may have a key exchange now. If so, it is charged for it. */
bool cw_half_open_allow(cw_gateway *gateway, uint32_t host, cw_time now);
void cw_half_open_add(cw_gateway *gateway, uint32_t host);
void cw_half_open_remove(cw_gateway *gateway, uint32_t host);
