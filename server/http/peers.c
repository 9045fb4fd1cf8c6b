#include "server/http/peers.h"

#include <sodium.h>
#include <strings.h>
#include <uv.h>

#include "server/http/origin.h"

cw_address cw_peers_unmapped(cw_address address) {
    static const uint8_t prefix[12] = {[10] = 0xff, 0xff};
    if (address.version != 6 || memcmp(address.host, prefix, sizeof prefix) != 0) {
        return address;
    }
    cw_address four = {.port = address.port, .version = 4};
    memcpy(four.host, address.host + sizeof prefix, 4);
    return four;
}

static bool read_host(const char *text, cw_address *address) {
    *address = (cw_address){.version = strchr(text, ':') ? 6 : 4};
    bool is_read =
        uv_inet_pton(address->version == 6 ? AF_INET6 : AF_INET, text, address->host) == 0;
    /* Some proxies add the port. */
    is_read = is_read || cw_address_parse(text, address, NULL);
    *address = cw_peers_unmapped(*address);
    return is_read;
}

static bool read_network(char *text, cw_network *network) {
    char *slash = strchr(text, '/');
    if (slash) {
        *slash = 0;
    }
    if (!read_host(text, &network->address) || network->address.port) {
        return false;
    }
    unsigned long most = network->address.version == 6 ? 128 : 32;
    char *end = NULL;
    unsigned long bits = slash ? strtoul(slash + 1, &end, 10) : most;
    network->bits = (unsigned)bits;
    return bits <= most && (!slash || (end != slash + 1 && !*end));
}

bool cw_peers_init(cw_peers *peers, const char *proxies, cw_error *error) {
    *peers = (cw_peers){0};
    randombytes_buf(peers->hash_key, sizeof peers->hash_key);
    cw_bytes item;
    while (cw_http_next_item(&proxies, &item)) {
        char *text = cw_copy_bytes(item.data, item.size);
        cw_network network;
        bool is_read = read_network(text, &network);
        free(text);
        if (!is_read) {
            return cw_fail(error,
                           "the trusted proxy '%.*s' is not an address, or a network such as "
                           "10.0.0.0/8",
                           (int)item.size, (const char *)item.data);
        }
        cw_array_push(&peers->proxies, network);
    }
    return true;
}

void cw_peers_free(cw_peers *peers) {
    cw_array_free(&peers->proxies);
    cw_id_map_free(&peers->counts);
}

static bool contains(const cw_network *network, const cw_address *address) {
    size_t whole = network->bits / 8;
    unsigned rest = network->bits % 8;
    return network->address.version == address->version &&
           memcmp(network->address.host, address->host, whole) == 0 &&
           (rest == 0 || (network->address.host[whole] ^ address->host[whole]) >> (8 - rest) == 0);
}

bool cw_peers_is_proxy(const cw_peers *peers, const cw_address *address) {
    for (uint32_t i = 0; i < peers->proxies.count; i++) {
        if (contains(&peers->proxies.items[i], address)) {
            return true;
        }
    }
    return false;
}

/* Each proxy appends the address that it heard from, so only the end of the list can be believed.
 */
static bool follow(const cw_peers *peers, const char *list, cw_address *peer) {
    char *hops = cw_copy_string(list);
    bool goes_on = true;
    for (char *comma = hops; comma && goes_on;) {
        comma = strrchr(hops, ',');
        char *hop = comma ? comma + 1 : hops;
        cw_address earlier;
        goes_on = cw_peers_is_proxy(peers, peer) && read_host(hop + strspn(hop, " \t"), &earlier);
        if (goes_on) {
            earlier.port = peer->port;
            *peer = earlier;
        }
        if (comma) {
            *comma = 0;
        }
    }
    free(hops);
    return goes_on;
}

cw_address cw_peers_resolve(const cw_peers *peers, const cw_address *direct,
                            const cw_http_request *request) {
    cw_address peer = *direct;
    for (uint32_t i = request->header_count; i--;) {
        const cw_http_field *field = &request->headers[i];
        if (strcasecmp(field->name, "X-Forwarded-For") == 0 &&
            !follow(peers, field->value, &peer)) {
            break;
        }
    }
    return peer;
}

bool cw_peers_enter(cw_peers *peers, const cw_address *address, uint32_t limit, uint32_t *ticket) {
    *ticket = 0;
    if (cw_address_is_loopback(address) || cw_peers_is_proxy(peers, address)) {
        return true;
    }
    uint32_t hash[crypto_shorthash_BYTES / sizeof(uint32_t)];
    crypto_shorthash((uint8_t *)hash, address->host, address->version == 6 ? 8 : 4,
                     peers->hash_key);
    uint32_t key = hash[0] ? hash[0] : 1;
    uint32_t count = cw_id_map_get(&peers->counts, key);
    count = count == CW_NOT_FOUND ? 0 : count;
    if (count >= limit) {
        return false;
    }
    cw_id_map_set(&peers->counts, key, count + 1);
    *ticket = key;
    return true;
}

void cw_peers_leave(cw_peers *peers, uint32_t ticket) {
    uint32_t count = ticket ? cw_id_map_get(&peers->counts, ticket) : 0;
    if (count > 1) {
        cw_id_map_set(&peers->counts, ticket, count - 1);
    } else if (count) {
        cw_id_map_remove(&peers->counts, ticket);
    }
}
