/* The cell simulates entities. It does no I/O, reads no clock and knows no Python: messages come
 * and go by its links, and game logic is reached through its hooks. */
#pragma once

#include "common/core/log.h"
#include "common/level/level.h"
#include "common/script/settings.h"
#include "server/cell/phase.h"
#include "server/link/cell_state.h"
#include "server/link/ids.h"
#include "server/link/mail.h"
#include "server/witness/replica.h"

typedef struct cw_cell cw_cell;
typedef struct cw_entity cw_entity;

enum {
    CW_DEFAULT_SPACE = 1,
    CW_MAX_SPACES = 100000,
};

typedef enum cw_hook {
    CW_HOOK_TICK,
    CW_HOOK_THINK,
    CW_HOOK_TIMER,      /* id, user_data */
    CW_HOOK_MOVE,       /* id, user_data */
    CW_HOOK_ENTER_TRAP, /* other, id, user_data, range, height */
    CW_HOOK_LEAVE_TRAP,
    CW_HOOK_ENTERED_AOI, /* other */
    CW_HOOK_LEFT_AOI,
    CW_HOOK_WITNESSED, /* is_witnessed */
    CW_HOOK_LOGOUT,
    CW_HOOK_DESTROY,
    CW_HOOK_TOUCH,   /* other, which may be NULL, and contact */
    CW_HOOK_BLOCKED, /* other */
    CW_HOOK_REACHED,
    CW_HOOK_MOVE_FAILURE, /* id, user_data */
    CW_HOOK_GET_WITNESS,
    CW_HOOK_LOSE_WITNESS,
    CW_HOOK_COUNT,
} cw_hook;

typedef struct cw_hook_call {
    cw_hook hook;
    uint32_t id;
    const cw_value *user_data;
    void *other; /* an entity's script */
    /* In its place, for one that has left a trap and is out of this cell's reach. */
    uint32_t absent_id;
    const cw_entity_type *absent_type;
    double range, height;
    bool is_witnessed;
    const struct cw_contact *contact; /* NULL in a trigger */
} cw_hook_call;

typedef enum cw_seating {
    CW_SEATING_DONE,
    CW_SEATING_WAITS, /* and is tried again on each tick */
    CW_SEATING_REFUSED,
} cw_seating;

/* Each may call back into the cell, and do anything but tick or destroy it. */
typedef struct cw_cell_hooks {
    void *context;
    /* By type index, a bit for each cw_hook that the type handles. Others are never called. */
    const uint32_t *handled;

    bool (*admit)(void *context, const char *name, cw_bytes data, cw_error *refusal);
    /* Gets what is stored of a new player, for `start_player`. May be NULL. */
    cw_seating (*fetch_player)(void *context, const char *name, cw_error *refusal);
    /* Gives a new player its script, and runs it. False if that failed. */
    bool (*start_player)(void *context, cw_entity *player);
    void (*run)(void *context, cw_entity *entity, const cw_hook_call *call);
    /* A hint that it will soon run for this script. May be NULL. */
    void (*expect_run)(const void *script);
    void (*run_exposed)(void *context, cw_entity *entity, const cw_method *method, uint32_t caller,
                        const cw_value *arguments);
    /* Once a tick, just before the entities' timers. May be NULL. */
    void (*run_alarms)(void *context);
    /* The cell has finished with a destroyed entity's script. */
    void (*release)(void *context, void *script);

    /* The rest are for a world with a base. */
    void (*run_call)(void *context, cw_entity *entity, const cw_mail *call);
    void (*take_note)(void *context, const cw_mail *note); /* or a reply */
    /* `level` may be NULL. Returns 0 if it fails. */
    uint32_t (*create_space)(void *context, const char *level, cw_error *error);
    void (*destroy_space)(void *context, uint32_t space);
    /* The first gives a base entity's cell part its script and its values; the second runs it. */
    bool (*make_part)(void *context, cw_entity *entity, const cw_cell_state *state,
                      cw_error *error);
    void (*start_part)(void *context, cw_entity *entity);
    /* A cell part that is already running has been given a client. */
    void (*seat_part)(void *context, cw_entity *entity);
} cw_cell_hooks;

/* Run at the points of a tick where the cell can be given its mail. */
typedef struct cw_exchange {
    void (*run)(void *context);
    void *context;
} cw_exchange;

/* What the pointers point to must outlive the cell. */
typedef struct cw_cell_config {
    const cw_schema *schema;
    const cw_settings *settings;
    cw_link *from_gateway, *to_gateway;
    const cw_log *log;
    cw_cell_hooks hooks;
    /* These three are zero in a world without a base. */
    cw_post_office *post;
    cw_id_source ids;
    cw_exchange exchange;
    /* Where ids and every counter on the wire start, so that tests can start just below a wrap. */
    uint32_t first_number;
    bool is_clustered; /* see ghost.h */
} cw_cell_config;

typedef struct cw_cell_stats {
    uint64_t ticks;
    uint32_t entities, ghosts, players, spaces;
    uint64_t moves, moves_refused;
    uint64_t inputs, inputs_dropped, inputs_missed;
    uint64_t calls, calls_refused, calls_delayed;
    uint64_t bad_requests;
    cw_replicator_stats replication;
} cw_cell_stats;

cw_cell *cw_cell_create(const cw_cell_config *config);
/* Releases every script, and runs no other hook. */
void cw_cell_destroy(cw_cell *cell);

void cw_cell_tick(cw_cell *cell);
/* Its two halves: the entities act, and then clients are told. A cluster talks in between. */
void cw_cell_simulate(cw_cell *cell);
void cw_cell_publish(cw_cell *cell);
/* A zeroed watcher ends it. */
void cw_cell_watch_phases(cw_cell *cell, cw_phase_watcher watcher);
/* Seconds: the number of ticks so far, over the tick rate. */
double cw_cell_time(const cw_cell *cell);
/* Between ticks: frees the working memory that an unusual one has left. */
void cw_cell_trim(cw_cell *cell);
/* See server/witness/strain.h. */
void cw_cell_set_overload(cw_cell *cell, unsigned level);
cw_cell_stats cw_cell_get_stats(const cw_cell *cell);
const char *cw_cell_interest_path(const cw_cell *cell);

/* 0 beyond CW_MAX_SPACES. */
uint32_t cw_cell_create_space(cw_cell *cell);
bool cw_cell_has_space(const cw_cell *cell, uint32_t space);
/* Gives a space collision and gravity. The level must outlive the cell; the name is copied. */
void cw_cell_set_space_level(cw_cell *cell, uint32_t space, const cw_level *level,
                             const char *name);
/* Each is NULL for a space without a level. */
const cw_level *cw_cell_space_level(const cw_cell *cell, uint32_t space);
const char *cw_cell_space_level_name(const cw_cell *cell, uint32_t space);
/* For cw_space_data_next; valid until any space's data changes. */
cw_bytes cw_cell_space_data(const cw_cell *cell, uint32_t space);
/* A NULL value removes the key. False if the data would exceed CW_MAX_SPACE_DATA_SIZE. */
bool cw_cell_set_space_data(cw_cell *cell, uint32_t space, cw_bytes key, const cw_bytes *value);
/* Where in the default space players appear: the origin, until this is called. */
void cw_cell_set_start(cw_cell *cell, cw_vec3 position, cw_direction direction);
const cw_motion *cw_cell_start(const cw_cell *cell);
/* Destroys its entities, and takes its players to the default space, which must be another. */
void cw_cell_destroy_space(cw_cell *cell, uint32_t space);
