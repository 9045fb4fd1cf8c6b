/* An IPv4 or IPv6 address and port, as a plain value. */
#pragma once

#include <string.h>

#include "common/core/error.h"

struct sockaddr;
struct sockaddr_storage;

/* In a `scope`, it marks a peer that is reached by a connection, which the other bits number. */
#define CW_SCOPE_CONNECTION UINT32_C(0x80000000)

/* It has no padding, and unused bytes are zero. */
typedef struct cw_address {
    uint8_t host[16]; /* in network order; IPv4 uses the first four */
    uint32_t scope;   /* the interface of a link-local IPv6 address */
    uint16_t port;
    uint16_t version; /* 4 or 6 */
} cw_address;

typedef struct cw_address_text {
    char text[72];
} cw_address_text;

static inline bool cw_address_equals(const cw_address *a, const cw_address *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

/* Reads "127.0.0.1:4000", "[::1]:4000" or "localhost:4000", which is 127.0.0.1. Does no I/O. */
bool cw_address_parse(const char *text, cw_address *address, cw_error *error);
/* Like cw_address_parse, but looks other host names up, which blocks. */
bool cw_address_resolve(const char *text, cw_address *address, cw_error *error);

enum {
    CW_MAX_LISTED_ADDRESSES = 16
};

typedef struct cw_address_list {
    cw_address items[CW_MAX_LISTED_ADDRESSES];
    uint32_t count;
} cw_address_list;

/* Resolves one address, or several with commas between them. */
bool cw_address_resolve_list(const char *text, cw_address_list *list, cw_error *error);
/* The first that is not loopback, or NULL. */
const cw_address *cw_address_list_remote(const cw_address_list *list);
cw_address_text cw_address_format(const cw_address *address);
bool cw_address_is_loopback(const cw_address *address);

/* Returns the size of the socket address. */
unsigned cw_address_to_socket(const cw_address *address, struct sockaddr_storage *socket_address);
/* `socket_address` must be AF_INET or AF_INET6. */
cw_address cw_address_from_socket(const struct sockaddr *socket_address);
