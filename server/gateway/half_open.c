#include "server/gateway/half_open.h"

#include "server/http/peers.h"

enum {
    FEW = 16,
    RESERVED_PART = 4, /* a quarter of the room */
    /* Of the rate's burst. What is left of that still covers the 200 ms between a client's tries.
     */
    RESERVED_TIME = CW_SECOND / 20,
};

uint32_t cw_half_open_host(const cw_gateway *gateway, const cw_address *address) {
    cw_address plain = cw_peers_unmapped(*address);
    return cw_session_table_hash(&gateway->sessions,
                                 (cw_bytes){plain.host, plain.version == 6 ? 8 : 4});
}

static uint32_t count_of(const cw_gateway *gateway, uint32_t host) {
    uint32_t count = cw_id_map_get(&gateway->half_open_by_host, host);
    return count == CW_NOT_FOUND ? 0 : count;
}

bool cw_half_open_allow(cw_gateway *gateway, uint32_t host, cw_time now) {
    const cw_gateway_config *config = &gateway->config;
    uint32_t room = config->max_half_open;
    bool is_barred = count_of(gateway, host) >= FEW &&
                     (gateway->stats.half_open >= room - room / RESERVED_PART ||
                      now < cw_rate_ready_at(&gateway->handshake_rate) + RESERVED_TIME);
    return !is_barred && gateway->stats.half_open < room &&
           cw_rate_take(&gateway->handshake_rate, 1, config->handshakes_per_second, now);
}

void cw_half_open_add(cw_gateway *gateway, uint32_t host) {
    gateway->stats.half_open++;
    cw_id_map_set(&gateway->half_open_by_host, host, count_of(gateway, host) + 1);
}

void cw_half_open_remove(cw_gateway *gateway, uint32_t host) {
    gateway->stats.half_open--;
    uint32_t count = count_of(gateway, host);
    if (count > 1) {
        cw_id_map_set(&gateway->half_open_by_host, host, count - 1);
    } else {
        cw_id_map_remove(&gateway->half_open_by_host, host);
    }
}
