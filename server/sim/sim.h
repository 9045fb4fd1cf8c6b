/* A whole world and its clients on a virtual clock: the production node and client library, with a
 * virtual network between them. cellwright.testing is its face. */
#pragma once

#include "server/node/node.h"

#include "client/api/definitions.h"
#include "client/script/scripts.h"
#include "server/sim/network.h"
#include "server/sim/servers.h"

typedef struct cw_sim cw_sim;

/* One of the addresses that a client knows. A later gateway takes over that of one that has gone.
 */
typedef struct cw_sim_address {
    struct cw_sim_client *client;
    cw_sim_server *gateway;
} cw_sim_address;

typedef struct cw_sim_client {
    cw_sim *sim;
    uint32_t index;
    char *name;
    cw_client *client;
    cw_resources *resources;
    cw_interpreter *interpreter; /* these three are NULL for a client without scripts */
    cw_client_scripts *scripts;
    cw_scripted_client *scripted;
    cw_random entropy;

    bool has_start;
    cw_vec3 start; /* where its player is put */
    uint64_t placed_tick;
    uint32_t session; /* 0 until the cell has seated it */
    char *reason;     /* why it was disconnected, or NULL */

    cw_route route;
    cw_sim_address addresses[CW_MAX_LISTED_ADDRESSES];
    bool is_cut_off; /* its server has been restarted */
    uint16_t port;
    bool is_holding, is_tapped, is_loading_paused;
    CW_ARRAY(cw_transit) held;
    cw_buffer tapped; /* what it was sent, before sealing */
    uint64_t bytes_received;
    cw_time last_heard, disconnected_at;

    FILE *recording;            /* or NULL */
    cw_random recorded_entropy; /* from which the last key in it came */
    FILE *event_stream;
    char *events; /* JSON lines */
    size_t events_size;
} cw_sim_client;

typedef struct cw_sim_config {
    cw_interpreter *interpreter; /* the cell's, in which the test runs */
    const cw_schema *schema;
    cw_settings settings;
    uint64_t seed;
    bool starts_near_wrap;
    cw_sim_layout layout;
    /* Runs in a client's interpreter, with the sim as its context. */
    cw_exception_listener *on_client_exception;
    cw_exception_listener *on_base_exception; /* the same, in the base's */
    void *owner;
} cw_sim_config;

struct cw_sim {
    cw_sim_config config;
    cw_log log;
    cw_random entropy;
    cw_key server_key;
    cw_store *store;
    cw_node_config node_config;
    cw_sim_servers servers;
    cw_definitions *definitions; /* its clients' */
    cw_network network;
    FILE *next_recording; /* for the next client to join, or NULL */
    CW_ARRAY(cw_sim_client *) clients;
    cw_time now;
    uint64_t ticks;
};

typedef struct cw_sim_login {
    const char *name;
    cw_bytes data;
    const char *password, *token; /* or NULL */
    bool registers;
    const cw_vec3 *position; /* or NULL */
    cw_link_quality quality;
    bool has_scripts;
} cw_sim_login;

/* Does not yet run onStart. NULL if it added an error. */
cw_sim *cw_sim_create(const cw_sim_config *config, cw_problems *problems);
void cw_sim_destroy(cw_sim *sim);
/* Stops the server, cleanly or at once, and starts another. After a failure, destroy the sim. */
bool cw_sim_restart(cw_sim *sim, bool is_crash, cw_problems *problems);
/* Whether a member of its cluster has been killed or has left, or a client has given up on one. */
bool cw_servers_have_lost_one(const cw_sim *sim);
/* One tick of the server, and the clients' frames up to it. */
void cw_sim_step(cw_sim *sim);
/* Steps until every client has applied all that has happened so far, and the server all that they
 * have sent. False if one never does. */
bool cw_sim_settle(cw_sim *sim, cw_error *error);
/* Gives a datagram to its client now. */
void cw_sim_deliver(cw_sim_client *client, cw_bytes datagram);

/* Starts to log in. NULL if it added an error. */
cw_sim_client *cw_sim_client_create(cw_sim *sim, const cw_sim_login *login, cw_problems *problems);
void cw_sim_client_destroy(cw_sim_client *client);
/* Its seat, and the node that has it, unless `node` is NULL. NULL if it has none just now. */
const struct cw_seat *cw_sim_client_seat(const cw_sim_client *client, const cw_node **node);
/* Who is at one of its addresses, or NULL. */
const cw_sim_server *cw_sim_client_gateway(cw_sim_client *client, uint32_t route);
/* Its entity on the cell, or NULL. */
cw_entity *cw_sim_client_player(const cw_sim_client *client);
