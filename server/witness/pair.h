/* What one client knows of one entity, and what it is owed. Private to this folder. */
#pragma once

#include "server/witness/calls.h"
#include "server/witness/news.h"

#define CW_NONE UINT32_MAX
/* In place of the index of a pair that rests. */
#define CW_RESTING (CW_NONE - 1)

typedef enum cw_pair_state {
    CW_PAIR_UNKNOWN, /* the client has nothing */
    CW_PAIR_SHOWN,
    CW_PAIR_CACHED,
    CW_PAIR_FORGETTING, /* its drop or destroy is not yet acknowledged */
} cw_pair_state;

/* One client's knowledge of one entity, while it is awake.
 *
 * Its records are numbered by `serial`. Each carries all that is owed, so acknowledging one settles
 * every debt that arose before it was written: each `_from` is the first serial that covers one. */
typedef struct cw_pair {
    cw_replica *replica;  /* NULL while this one is free */
    cw_owed_calls *calls; /* NULL if there are none */
    cw_member member;     /* as its audience has it, or zero if that is not known */
    uint32_t id;          /* its replica's */
    uint32_t alias;       /* or CW_NONE */
    uint32_t acked_version;
    uint32_t serial, acked_serial;
    uint32_t presence_from, motion_from, detail_from;
    uint32_t queued_tick;
    union {
        uint32_t entry; /* in the replicator's `cache_entries`, while it is cached */
        uint32_t next_free;
    };

    uint8_t state;          /* a cw_pair_state */
    uint8_t reasons;        /* of cw_reason */
    uint8_t level;          /* the nearest detail level that its last record included */
    uint8_t stale_levels;   /* properties of the levels below this must be sent whole */
    uint8_t withheld_parts; /* of its motion, because it was too far */

    bool has_baseline : 1; /* `acked_version` means something */
    bool owes_presence : 1;
    bool owes_motion : 1;
    bool owes_checksum : 1;
    bool owes_last_state : 1; /* it was destroyed in view */
    bool is_untold : 1;       /* shown, but no record has said so */
    bool is_queued : 1;       /* in the witness's `queue`, `postponed` or `backlog` */
    bool is_waiting : 1;      /* in the witness's `waiting` */
    bool is_sighted : 1;      /* in the witness's `sightings` */
    bool is_announced : 1;
    bool has_written_off : 1; /* `acked_serial` was not acknowledged, only given up */
    bool said_nothing : 1;    /* when it was last served */
    bool is_moving : 1;       /* as far as the client knows */
    bool is_relative : 1;     /* the client has its motion relative to its vehicle */
    bool is_rider : 1;        /* it rode when its last motion was sent */
    bool is_unfindable : 1;   /* its id now leads to another replica */
    bool is_large : 1;        /* its record needs a parcel, and there was no room */
    bool in_parcel : 1;
    bool is_loading : 1;
    bool is_tabled : 1; /* its motions go in the witness's `table` */
} cw_pair;

/* A record whose fate is unknown. A temporary's has CW_NONE as `pair`, and its number as `serial`.
 * A quiet motion's has CW_RESTING, and its alias. */
typedef struct cw_sent_record {
    uint32_t pair, serial, version;
    uint8_t level;
    bool brings_state; /* its arrival gives the client `version` */
} cw_sent_record;

/* pair.c */
uint32_t cw_pair_create(cw_witness *witness, cw_replica *replica);
/* Frees the pair if nothing needs it, which may free its replica, or lets it rest if it can. */
void cw_pair_tidy(cw_witness *witness, uint32_t index);
void cw_pair_free(cw_witness *witness, uint32_t index);
/* Has it, and its alias and cache entry, stand for another replica of the same entity. */
void cw_pair_point_to(cw_witness *witness, cw_pair *pair, cw_replica *replica);
void cw_pair_show(cw_witness *witness, uint32_t index);
void cw_pair_cache(cw_witness *witness, uint32_t index);
void cw_pair_forget(cw_witness *witness, uint32_t index);
/* The client lacks what it has acknowledged, so the next entry is whole. */
void cw_pair_lose_baseline(cw_witness *witness, uint32_t index);
/* The client is new, and has nothing. */
void cw_pair_reset(cw_witness *witness, uint32_t index);
void cw_pair_owe_call(cw_witness *witness, uint32_t index, cw_shared_call *call, bool replaces);
void cw_pair_set_moving(cw_witness *witness, cw_pair *pair, bool is_moving);
void cw_pair_acknowledge(cw_witness *witness, const cw_sent_record *record);

/* rest.c. Waking a pair may move the witness's others in memory, and it stays awake until it is
 * next tidied. */
/* For one that is on none of the witness's lists. */
bool cw_pair_may_rest(const cw_witness *witness, const cw_pair *pair);
/* Does the part of resting that touches the audience. It saves time while that is at hand. */
void cw_pair_prepare_rest(const cw_witness *witness, cw_pair *pair);
void cw_pair_rest(cw_witness *witness, uint32_t index);
/* These give CW_NOT_FOUND if there is none. One that was awake may be with an older replica. */
uint32_t cw_pair_wake(cw_witness *witness, cw_replica *replica);
uint32_t cw_pair_wake_by_id(cw_witness *witness, uint32_t id);
/* For one that rests, and has yet to hear this news. */
uint32_t cw_pair_wake_for(cw_witness *witness, const cw_news *news, cw_member member);
void cw_wake_all(cw_witness *witness);
/* A copy, whether it rests or not. Its state is CW_PAIR_UNKNOWN if there is none. */
cw_pair cw_pair_peek(const cw_witness *witness, uint32_t id);
/* Goes through all but those that rest in the cache, from a cursor of 0. */
bool cw_pair_peek_next(const cw_witness *witness, uint32_t *cursor, cw_pair *pair);

/* workspace.c */
void cw_workspace_open(cw_witness *witness);
/* A place in `pairs`, for a pair that is new or waking. */
uint32_t cw_pair_take(cw_witness *witness, cw_replica *replica, uint32_t id);
void cw_pair_give_back(cw_witness *witness, uint32_t index);
void cw_workspace_trim(cw_witness *witness);
