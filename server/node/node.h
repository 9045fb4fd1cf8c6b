/* The roles of one server process, joined by their links. It does no I/O and reads no clock:
 * `serve` drives it from a socket, and the simulator from a virtual network. */
#pragma once

#include "server/script/runtime.h"

#include "server/base_script/runtime.h"
#include "server/gateway/gateway.h"
#include "server/node/accounts.h"
#include "server/node/member.h"
#include "server/store/store.h"

/* What the pointers point to must outlive the node. */
typedef struct cw_node_config {
    cw_interpreter *interpreter;
    const cw_schema *schema;
    const cw_settings *settings;
    const cw_log *log;
    cw_store *store;
    cw_key_pair key;
    bool allows_guests;
    const cw_token_keys *token_keys; /* copied; NULL for the secret that `key` gives */
    int64_t (*read_date)(void);      /* seconds since 1970; NULL in a simulation */
    cw_membership_config membership;

    /* For simulations. Zero is right for a real server. */
    cw_entropy entropy;
    uint64_t run;          /* tells it from the other runs on its store */
    cw_runtime *sibling;   /* a living cell of the same cluster, or NULL */
    bool starts_near_wrap; /* every counter starts just below its wrap */
    void (*place_player)(void *context, cw_cell *cell, cw_entity *player);
    void (*prepare_base)(void *context, cw_interpreter *interpreter);
    void *context;
} cw_node_config;

typedef struct cw_node {
    cw_link to_cell, to_gateway;
    const cw_schema *schema;
    const cw_log *log;
    cw_interpreter *interpreter; /* the cell's */
    const cw_settings *settings;
    /* A member of a cluster has only one of the roles, and NULL for the rest. */
    cw_gateway *gateway;
    cw_runtime *runtime;
    cw_cell *cell;
    cw_base_runtime *base; /* NULL in a world without base scripts */
    cw_post_office post;
    uint32_t id_blocks_taken[CW_ROLE_COUNT];
    cw_store *store;
    cw_node_accounts accounts;
    cw_node_member member;
    uint32_t first_number; /* what ticks on the wire count from */
} cw_node;

/* Imports the scripts, and does not yet run onStart. Adds every problem that it finds, and
 * returns NULL if it added an error. */
cw_node *cw_node_create(const cw_node_config *config, cw_problems *problems);
/* Accepts NULL. */
void cw_node_destroy(cw_node *node);
/* These two run onStart and onStop. The cell starts first, and stops last. Starting fails if
 * the store cannot give the entities that load at start. After stopping, drain the store.
 * A member starts only if it is its cluster's founder, and asks that on each tick by itself. */
bool cw_node_start(cw_node *node, cw_error *error);
void cw_node_stop(cw_node *node);
/* Afterwards, send what is in the gateway's outbox. */
void cw_node_tick(cw_node *node, cw_time now);
/* A tick without its cw_gateway_flush. On a real clock that needs the time anew, or the cell's own
 * work counts as part of every round trip. */
void cw_node_step(cw_node *node, cw_time now);

/* Hands the roles' changes to the store. */
void cw_node_flush_storage(cw_node *node, bool is_last);

/* Named counts of what the roles have done. A NULL name ends them. */
typedef struct cw_counters {
    struct {
        const char *name;
        uint64_t value;
    } items[128];
} cw_counters;

cw_counters cw_node_counters(const cw_node *node);
