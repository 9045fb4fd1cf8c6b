/* Four cells with no scripts around one corner, and a gateway whose clients acknowledge all. */
#pragma once

#include "server/cell/player.h"
#include "server/cluster/porter.h"
#include "server/cluster/relay.h"
#include "tests/unit/cluster/carrier.h"

enum {
    CELLS = 4,
    GATEWAY = CELLS + 1,
    MOST_TYPES = 64,
};

#define RADIUS 50.0
#define MARGIN 5.0

typedef struct province {
    struct realm *realm;
    cw_cluster *cluster;
    cw_link to_cell, from_cell;
    cw_cell *cell;
    cw_frontier *frontier;
    cw_porter *porter;
} province;

typedef struct realm {
    carrier net;
    cw_schema *schema;
    cw_settings settings;
    cw_log log;
    uint32_t handled[MOST_TYPES];
    province provinces[CELLS];

    cw_cluster *gateway;
    cw_relay *relay;
    cw_link from_gateway, to_gateway;
    uint32_t last_session, last_block;
    uint64_t bytes_to_clients;
    unsigned hooks_run[CW_HOOK_COUNT];
} realm;

realm *realm_create(uint64_t seed);
void realm_destroy(realm *all);
void realm_run(realm *all, int ticks);

/* On the cell where it belongs. Each returns the id. */
uint32_t realm_spawn(realm *all, const char *type, double x, double z);
uint32_t realm_join(realm *all, const char *name, double x, double z);
/* NULL unless exactly one cell has it as real. */
province *realm_owner(realm *all, uint32_t id);
cw_entity *realm_real(realm *all, uint32_t id);
/* Over all cells. */
cw_replicator_stats realm_replication(const realm *all);
uint64_t realm_handovers(const realm *all);
