/* A cell of the lab world that has no scripts, and whose clients acknowledge everything. */
#pragma once

#include "common/wire/message.h"
#include "common/wire/world.pb-c.h"
#include "server/cell/player.h"

enum {
    SESSION = 7, /* the first client's */
    MOST_TYPES = 32
};

typedef struct fixture {
    cw_schema *schema;
    cw_settings settings;
    cw_link from_gateway, to_gateway;
    cw_log log;
    uint32_t handled[MOST_TYPES];
    cw_cell *cell;
    cw_entity *player; /* the last to log in */
    unsigned calls;
} fixture;

/* With one client. */
void open_world(fixture *world);
void close_world(fixture *world);
void log_in(fixture *world, uint32_t session);
void tick(fixture *world);
/* These two are from the first client, and run a tick. */
void send_and_tick(fixture *world, cw_link_kind kind, cw_bytes body);
void send_message(fixture *world, cw_link_kind kind, const ProtobufCMessage *message);
