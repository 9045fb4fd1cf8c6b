/* Who is really at the other end, and how many connections each has. */
#pragma once

#include "common/core/id_map.h"
#include "server/http/request.h"

typedef struct cw_network {
    cw_address address;
    unsigned bits;
} cw_network;

typedef struct cw_peers {
    CW_ARRAY(cw_network) proxies;
    cw_id_map counts;
    uint8_t hash_key[16];
} cw_peers;

/* `proxies` lists addresses and networks: "127.0.0.1, 10.0.0.0/8". Free it even on failure. */
bool cw_peers_init(cw_peers *peers, const char *proxies, cw_error *error);
void cw_peers_free(cw_peers *peers);

/* A listener on [::] sees IPv4 peers as ::ffff:a.b.c.d. This gives them their own form. */
cw_address cw_peers_unmapped(cw_address address);
bool cw_peers_is_proxy(const cw_peers *peers, const cw_address *address);
/* Follows X-Forwarded-For back from `direct` for as long as it is a trusted proxy that speaks. */
cw_address cw_peers_resolve(const cw_peers *peers, const cw_address *direct,
                            const cw_http_request *request);

/* Counts a connection, unless its IPv4 address or IPv6 /64 has `limit`. Loopback and proxies have
 * no limit. The ticket, which may be 0, is for cw_peers_leave. */
bool cw_peers_enter(cw_peers *peers, const cw_address *address, uint32_t limit, uint32_t *ticket);
void cw_peers_leave(cw_peers *peers, uint32_t ticket);
