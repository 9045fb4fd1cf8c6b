/* A gateway, a stand-in cell and clients, joined in memory by a seeded bad network. */
#pragma once

#include "client/connection/connection.h"
#include "common/wire/message.h"
#include "server/gateway/gateway.h"
#include "tests/unit/support/suite.h"

enum {
    RIG_TICK = 100 * CW_MILLISECOND,
    RIG_STEP = 10 * CW_MILLISECOND,
    RIG_TYPE_COUNT = 4,
};

typedef struct rig_datagram {
    cw_time due;
    cw_address address; /* the client's */
    bool is_upstream;
    size_t size;
    uint8_t data[CW_MAX_DATAGRAM_SIZE];
} rig_datagram;

typedef struct rig_update {
    uint32_t delivered, lost, accepted;
    cw_time round_trip;
} rig_update;

typedef struct rig_client {
    struct rig *rig;
    cw_connection *connection;
    cw_address address;
    bool refuses_updates;
    rig_datagram last_sent;
    uint64_t newest_sequence;
} rig_client;

/* Door is replicated, Spawner is server-only, Guard appears as Door, and Avatar is replicated. */
typedef struct rig_world {
    cw_schema schema;
    cw_entity_type types[RIG_TYPE_COUNT];
} rig_world;

typedef struct rig {
    cw_time now;
    cw_random random;
    rig_world world;
    cw_link to_cell, from_cell;
    cw_log log;
    cw_gateway_config config;
    cw_gateway *gateway;
    const cw_gateway_stats *stats;
    CW_ARRAY(rig_client *) clients;

    double loss_up, loss_down, duplicate;
    cw_time latency, jitter;
    CW_ARRAY(rig_datagram) in_transit;
    uint64_t digest;      /* of every byte sent */
    uint64_t stray_bytes; /* sent to addresses at which no client is */

    /* What the cell and the log were told. */
    uint32_t session; /* of the newest login */
    uint32_t logins, logouts, moves;
    uint32_t wire_types[RIG_TYPE_COUNT];
    double x;
    cw_u32_array calls; /* each one's entity */
    uint32_t refreshes;
    size_t argument_bytes;
    CW_ARRAY(rig_update) updates; /* by ticket */
    char logout_reason[256], logged[1024];
} rig;

void rig_world_init(rig_world *world);
/* Change `config`, if need be, before rig_start. */
rig *rig_create(uint64_t seed);
/* Starts the gateway, or starts it afresh. */
void rig_start(rig *r);
void rig_free(rig *r);
void rig_set_loss(rig *r, double loss);

cw_connection_config rig_client_config(rig *r, const char *name);
rig_client *rig_add_client(rig *r, cw_connection_config config);
/* Adds a client, and runs until the cell hears of it. */
rig_client *rig_join(rig *r, const char *name);
void rig_run(rig *r, cw_time duration);
void rig_read_link(rig *r);

/* Sends the newest session an update that holds its own ticket, or a heartbeat. */
void rig_send(rig *r, cw_link_kind kind, size_t size);
void rig_accept(rig *r, rig_client *client, cw_bytes datagram, cw_time now);
void rig_inject(rig *r, const cw_address *from, const void *datagram, size_t size);
cw_address rig_address(uint16_t port);
bool rig_is_open(const rig_client *client);
bool rig_was_told(const rig_client *client, const char *reason);
