/* The entities that one client holds, kept by the rules of docs/replication.md. It does no I/O.
 * Its listener may create and destroy client-only entities, but not apply, update or clear. */
#pragma once

#include "client/level/levels.h"
#include "client/manager/markers.h"
#include "client/manager/replica.h"
#include "client/motion/server_clock.h"
#include "client/prediction/predictor.h"
#include "common/core/arena.h"
#include "common/wire/parcel.h"

enum {
    CW_LIST_COUNT = CW_LIST_CACHED + 1,
    CW_MAX_REPLICAS = 1 << 21,
    CW_MAX_HELD_CALLS = 1024,
    CW_MAX_HELD_BYTES = 1 << 20,
    CW_MAX_VEHICLE_DEPTH = 8,
    CW_MAX_CREATION_DEPTH = 32, /* client-only entities made by the entering of others */
};

#define CW_TEMPORARY_LIFETIME CW_SECOND
#define CW_MAX_LIFETIME 1e9 /* seconds */
/* Metres above or below the player within which a visual entity is never out of view. */
#define CW_VISUAL_LEAST_HEIGHT 100.0

typedef struct cw_visual_turn {
    cw_time due; /* its next review or its end */
    cw_replica *replica;
} cw_visual_turn;

/* Which of the last CW_TEMPORARY_WINDOW numbers have arrived. */
typedef struct cw_temporaries_seen {
    uint8_t *bits; /* NULL until one has */
    uint32_t newest;
} cw_temporaries_seen;

typedef struct cw_near_prop {
    uint32_t index; /* in the level's scenery */
    int32_t id;     /* its entity, which a script may have destroyed since */
} cw_near_prop;

typedef struct cw_props {
    CW_ARRAY(cw_near_prop) near;
    cw_id_map is_near; /* a set of their indices, each plus one */
    cw_vec3 surveyed_from;
    bool is_surveyed;
} cw_props;

typedef struct cw_alias {
    uint64_t sequence; /* 0 while it is unbound */
    int32_t id;
} cw_alias;

typedef struct cw_player {
    int32_t id;
    uint32_t space, correction;
    uint64_t sequence;       /* of the packet that last set the three above */
    uint64_t space_sequence; /* of the packet that last changed the space */
    bool has_own_motion;
    cw_motion own_motion; /* where the client put it */
} cw_player;

/* The server hears of slow loads, so that it can explain why an entity has not entered. */
typedef struct cw_loading_news {
    int32_t id;
    bool is_loading;
} cw_loading_news;

/* Zero it, and set the first five fields. */
typedef struct cw_manager {
    const cw_schema *schema;
    cw_levels *levels;
    cw_resources *resources; /* may be NULL */
    void (*listener)(void *context, const cw_event *event);
    void *context;

    cw_u32_array refreshes;                 /* for the owner to send and empty */
    CW_ARRAY(cw_loading_news) loading_news; /* likewise */
    bool is_halted; /* set it to skip the rest of a packet, before clearing */
    cw_client_stats stats;
    cw_server_clock clock;
    cw_time now; /* of the last update or packet */
    cw_player player;
    cw_predictor *predictor; /* NULL until the player is first driven in this session */

    cw_whereabouts whereabouts; /* it owns the level's name */
    cw_buffer space_data;
    bool has_whereabouts;
    char *level_name;             /* that name made printable, or NULL */
    const cw_loaded_level *level; /* NULL until something needs it */
    cw_props props;
    CW_ARRAY(cw_visual_turn) visuals;
    cw_temporaries_seen temporaries;

    CW_ARRAY(cw_replica *) lists[CW_LIST_COUNT];
    cw_id_map places; /* an id's list and index */
    CW_ARRAY(cw_alias) aliases;
    cw_markers markers;
    uint64_t newest_sequence;
    uint32_t epoch;          /* 0 until the server names one */
    uint64_t epoch_sequence; /* of the packet that started it */
    cw_parcel_receiver parcels;

    cw_resource_array preloads;
    uint32_t finished_preloads;
    uint64_t loads_seen, entries;
    cw_time next_loading_check;
    int32_t last_local_id;
    uint32_t creation_depth;
    bool is_clearing;

    cw_arena arena;
    const struct cw_changes *announcing; /* the changes whose events are running */
} cw_manager;

/* Applies an Update. False if its packet should not be acknowledged. */
bool cw_manager_apply(cw_manager *manager, uint64_t sequence, cw_bytes payload, double tick_rate,
                      cw_time now);
/* Moves the clock, and lets in the entities whose resources have loaded. */
void cw_manager_update(cw_manager *manager, cw_time now);
/* Ends a session: every entity leaves and is forgotten. Preloads, the clock and statistics stay. */
void cw_manager_clear(cw_manager *manager);
/* Forgets all that is numbered by packet or by alias. The entities stay, for the next epoch. */
void cw_manager_forget_stream(cw_manager *manager);
/* Clear it first. */
void cw_manager_free(cw_manager *manager);

cw_replica *cw_manager_find(const cw_manager *manager, int32_t id);
bool cw_manager_is_loading(const cw_manager *manager);
/* Each name has a NUL after its `size` bytes. */
void cw_manager_preload(cw_manager *manager, const char *name, size_t size);
void cw_manager_require(cw_manager *manager, cw_replica *replica, const char *name, size_t size);
/* Sends a CW_EVENT_LOG that reports a fault. `replica` may be NULL. */
void cw_manager_report(cw_manager *manager, const cw_replica *replica, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* During the event of an edit: the whole property as it was before it. The caller frees it. */
cw_value cw_manager_value_before_edit(const cw_manager *manager);

/* In the world. `vehicle` is the one that it rides. */
cw_motion cw_manager_shown_motion(const cw_manager *manager, const cw_replica *replica);
cw_motion cw_manager_latest_motion(const cw_manager *manager, const cw_replica *replica);
/* Puts the player or a client-only entity at a point in the world. It stays on its vehicle. */
void cw_manager_place(cw_manager *manager, cw_replica *replica, cw_vec3 position,
                      cw_direction direction);

/* From now on the player moves by inputs, until it is placed again. */
void cw_manager_drive(cw_manager *manager, cw_replica *player, cw_input wanted);
/* A call is about to be sent, and should follow what was last asked of the player. */
void cw_manager_commit_input(cw_manager *manager);

static inline bool cw_manager_is_driving(const cw_manager *manager) {
    return manager->predictor && manager->predictor->is_driving;
}

static inline bool cw_manager_is_predicting(const cw_manager *manager) {
    return manager->predictor && manager->predictor->is_predicting;
}

/* The player's level, which the first call reads. NULL if there is none, or after reporting why it
 * cannot be had, which runs the listener. It lasts until CW_EVENT_LEVEL or the session's end. */
const cw_level *cw_manager_load_level(cw_manager *manager);

/* Makes a client-only entity, which the caller may then adjust, and must pass to cw_local_start.
 * It takes one value for each slot, even if it fails and returns NULL. */
cw_replica *cw_local_add(cw_manager *manager, const cw_entity_type *type, const cw_motion *motion,
                         cw_value *values, cw_error *error);
/* Runs its first events, which may destroy it. Returns its id. */
int32_t cw_local_start(cw_manager *manager, cw_replica *replica);
void cw_manager_destroy(cw_manager *manager, cw_replica *replica);
/* Takes the value, and sends no event. */
void cw_replica_store(cw_replica *replica, uint32_t slot, cw_value value);

/* Makes a client-only entity visual, unless it is. The rest are only for one that is. */
cw_visual_state *cw_visual_start(cw_manager *manager, cw_replica *replica);
/* Now, and relative to its vehicle. */
cw_motion cw_visual_motion(const cw_manager *manager, const cw_replica *replica);
void cw_visual_restart(const cw_manager *manager, cw_replica *replica, cw_motion motion);
/* Both use CW_NEVER for none. */
void cw_visual_set_lifetime(cw_manager *manager, cw_replica *replica, cw_time lifetime);
cw_time cw_visual_time_left(const cw_manager *manager, const cw_replica *replica);
