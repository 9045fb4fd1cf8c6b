/* What a replicator keeps: witnesses, the audiences of replicas, and the pairs that join the two.
 * Private to this folder. */
#pragma once

#include "common/core/clock.h"
#include "common/core/id_map.h"
#include "common/wire/parcel.h"
#include "common/wire/record.h"
#include "common/wire/table.h"
#include "server/witness/aliases.h"
#include "server/witness/budget.h"
#include "server/witness/ledger.h"
#include "server/witness/reckoning.h"
#include "server/witness/temporary.h"
#include "server/witness/traffic.h"
#include "server/witness/witness.h"

#define CW_NONE UINT32_MAX
#define CW_RESTING (CW_NONE - 1)

/* One encoded cw_call, shared by the pairs that still owe it. */
typedef struct cw_shared_call {
    uint32_t references, method, size;
    uint8_t bytes[];
} cw_shared_call;

/* A call, and who is to hear it. */
typedef struct cw_issued_call {
    cw_shared_call *call;
    const cw_method *method;
    uint32_t number;
    unsigned audience;
    uint32_t only; /* the id of the one player that hears it, or 0 */
    uint64_t tick;
} cw_issued_call;
typedef CW_ARRAY(cw_issued_call) cw_recent_calls;

typedef struct cw_owed_call {
    cw_shared_call *call;
    uint32_t from_serial;
} cw_owed_call;
typedef CW_ARRAY(cw_owed_call) cw_owed_calls;

typedef enum cw_pair_state {
    CW_PAIR_UNKNOWN, /* the client has nothing */
    CW_PAIR_SHOWN,
    CW_PAIR_CACHED,
    CW_PAIR_FORGETTING, /* its drop or destroy is not yet acknowledged */
} cw_pair_state;

/* A witness in a replica's audience. While their pair rests, this is all there is of it (rest.c).
 * Otherwise only `witness` means anything. */
typedef struct cw_member {
    uint32_t witness : 22; /* its number */
    uint32_t reasons : 4;
    uint32_t level : 3; /* or the stale levels of one that is cached */
    uint32_t is_moving : 1, is_announced : 1, is_tabled : 1;
    union {
        uint32_t alias, entry;
    };
} cw_member;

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
    bool is_quiet : 1;        /* it had nothing to say when it was last served */
    bool is_moving : 1;       /* as far as the client knows */
    bool is_relative : 1;     /* the client has its motion relative to its vehicle */
    bool is_rider : 1;        /* it rode when its last motion was sent */
    bool is_unfindable : 1;   /* its id now leads to another replica */
    bool is_large : 1;        /* its record needs a parcel, and there was no room */
    bool in_parcel : 1;
    bool is_loading : 1;
    bool is_tabled : 1; /* its motions go in the witness's `table` */
} cw_pair;

typedef struct cw_members {
    cw_member *items; /* those that are shown it come first */
    uint32_t count, capacity, shown;
    cw_id_map *index; /* from a witness's number to its place, or NULL while they are few */
} cw_members;

typedef struct cw_cache_entry {
    cw_replica *replica;
    uint32_t version; /* that the client has, while its pair rests */
    uint32_t tick;
    uint32_t older, newer; /* or `newer` in the list of free entries */
} cw_cache_entry;

typedef struct cw_cache {
    uint32_t oldest, newest, count;
    uint32_t oldest_tick; /* no later than the oldest entry's */
} cw_cache;

/* What a tick has changed of a replica that some client is shown. */
typedef struct cw_news {
    cw_replica *replica;
    const struct cw_audience *audience;
    uint32_t id;
    uint32_t since; /* its version before */
    uint8_t changed_for, world_parts, ride_parts;
    bool has_row, is_moving;
    /* Its new motion, if that is all that others are owed, and the same for them all; or CW_NONE.
     */
    uint32_t packing;
} cw_news;

/* A motion that is sent without waking its pair. */
typedef struct cw_quiet_motion {
    uint32_t packing, alias;
} cw_quiet_motion;

typedef struct cw_notice {
    uint32_t news;
    cw_member member;
} cw_notice;

typedef struct cw_logged_edit {
    uint32_t version, property, size;
} cw_logged_edit;

/* Both lists are oldest first. */
typedef struct cw_history {
    CW_ARRAY(cw_logged_edit) edits;
    cw_buffer edit_bytes;
    cw_recent_calls recent_calls; /* only while its replica is shared */
} cw_history;

/* Which changes a record carries. Pairs that agree on this share one encoding. */
typedef struct cw_view {
    uint32_t acked_version;
    bool has_baseline;
    uint8_t audience; /* CW_TO_OWN_CLIENT or CW_TO_OTHER_CLIENTS */
    uint8_t level, stale_levels;
} cw_view;

typedef struct cw_changes {
    cw_bytes bytes;
    uint8_t withheld_levels; /* a property below this level has changed, and is left out */
} cw_changes;

/* The witnesses that are concerned with one replica, and what is kept only for their sake. */
typedef struct cw_audience {
    bool is_listed; /* in the replicator's `changed` */
    bool is_shared; /* it has a twin, or had one a moment ago */
    bool must_resend_motion;
    uint8_t changed_for;     /* of CW_TO_OWN_CLIENT and CW_TO_OTHER_CLIENTS */
    uint8_t unrest;          /* a bit for each recent tick on which it needed a new motion */
    bool has_changed;        /* its version has, since the last tick */
    uint32_t spread_version; /* the one before that */
    uint32_t observer_count, tabled_count;
    uint32_t row; /* in the replicator's `rows` while it is restless, or 0 */
    cw_members members;
    cw_reckoning *ride_reckoning; /* NULL unless it rides */
    cw_reckoning reckoning;
    cw_history *history; /* NULL until it has any */

    struct {
        uint64_t round; /* 0 for none */
        cw_view view;
        uint32_t offset, size; /* in the replicator's `changes` */
        uint8_t withheld_levels;
    } encoded;
} cw_audience;

/* A record whose fate is unknown. A temporary's has CW_NONE as `pair`, and its number as `serial`.
 * A quiet motion's has CW_RESTING, and its alias. */
typedef struct cw_sent_record {
    uint32_t pair, serial, version;
    uint8_t level;
    bool brings_state; /* its arrival gives the client `version` */
} cw_sent_record;

typedef struct cw_flight {
    uint32_t first_record; /* in the witness's `sent` */
    uint16_t record_count, size;
    bool is_resolved;
} cw_flight;

typedef struct cw_owed_temporary {
    cw_temporary *temporary; /* NULL once it is settled */
    uint32_t tick;
} cw_owed_temporary;

typedef struct cw_temporaries {
    CW_ARRAY(cw_owed_temporary) list; /* with consecutive numbers; settled before `first` */
    uint32_t first, next_number;
    uint32_t unsent;   /* how many at the end of the list have never been sent */
    cw_u32_array lost; /* numbers */
} cw_temporaries;

typedef struct cw_ranked_pair {
    float priority;
    uint32_t pair;
} cw_ranked_pair;
typedef CW_ARRAY(cw_ranked_pair) cw_pair_heap;

typedef struct cw_backlog {
    cw_pair_heap small, large; /* the large ones wait for room among the parcels */
    /* When and where all were last ranked, and how many have been taken since. */
    uint64_t ranked_tick;
    cw_vec3 ranked_at;
    uint32_t taken;
} cw_backlog;

/* What shares a client's budget, in the order in which it is sent while there is enough. */
typedef enum cw_stream {
    CW_STREAM_TEMPORARIES,
    CW_STREAM_RECORDS,
    CW_STREAM_PARCELS,
    CW_STREAM_COUNT,
} cw_stream;

typedef enum cw_epoch_stage {
    CW_EPOCH_SETTLED,
    CW_EPOCH_UNHEARD, /* each update names it, until one has arrived */
    CW_EPOCH_FILLING,
    CW_EPOCH_SWEEPING, /* likewise */
} cw_epoch_stage;

typedef struct cw_epoch {
    uint8_t stage;       /* a cw_epoch_stage */
    uint64_t tick;       /* on which it began */
    uint32_t cursor;     /* the pairs before this one have entered */
    uint32_t sweep_from; /* a ticket */
} cw_epoch;

typedef struct cw_client_table {
    cw_u32_array rows; /* by alias: in the replicator's `rows`, or 0 */
    uint32_t count;
    uint32_t declined; /* on this tick, because it was closed */
    bool is_open;
} cw_client_table;
typedef CW_ARRAY(cw_table_entry) cw_table_entries;

/* In order of use, so that each step of a tick reads few lines of memory. */
struct cw_witness {
    /* For an entity's entering and leaving: */
    cw_replicator *replicator;
    cw_replica *player; /* NULL once the client knows that it was destroyed */
    cw_replica *former; /* the player before it, until the client knows that that one has gone */
    uint32_t number;    /* from 1; unlike its place, it never changes */
    uint32_t layers;
    CW_ARRAY(cw_pair) pairs; /* those that are awake */
    cw_id_map pair_of_id;
    uint32_t first_free_pair;
    uint32_t most_awake; /* since `pairs` was last trimmed */
    cw_cache cache;
    cw_aliases aliases;
    uint32_t shown_count, moving_count;
    bool announces, is_modern;
    bool knows_player;    /* until it does, it hears of nothing else */
    bool player_took_all; /* its last record left no budget for others that waited */
    bool owes_whereabouts, owes_space;
    uint32_t session;

    /* For the fate of a packet too: */
    CW_ARRAY(cw_flight) flights; /* with consecutive tickets; resolved before `flights_read` */
    uint32_t flights_read, next_ticket;
    CW_ARRAY(cw_sent_record) sent;
    CW_ARRAY(cw_sent_record) parcel_records;
    cw_budget budget;
    cw_epoch epoch;

    /* For each tick too: */
    cw_u32_array queue; /* pairs that may have something to send */
    uint32_t *wire_types;
    const char *failure;
    uint64_t last_sent_tick, next_checksum_tick;
    uint64_t walk_tick;             /* the tick that `walk` is for */
    float arrears[CW_STREAM_COUNT]; /* bytes by which each is behind the best served */
    uint32_t checksum_cursor;
    cw_u32_array waiting; /* pairs with something withheld until they are nearer */
    cw_client_table table;
    cw_temporaries temporaries;
    cw_backlog backlog; /* the queued pairs that have been ranked */

    /* Seldom: */
    uint32_t place; /* in the replicator's `witnesses` */
    uint32_t type_count, correction;
    uint32_t trimmed_serial; /* the latest in any place that `pairs` has lost */
    uint64_t trim_tick;
    size_t call_backlog;
    cw_buffer whereabouts; /* encoded */
    /* The first serials of the player's own pair that cover these two debts. */
    uint32_t whereabouts_from, space_from;
    cw_u32_array postponed; /* queued pairs that wait for its turn, in an overload */
    cw_u32_array sightings; /* pairs to announce, from `sightings_read` on */
    uint32_t sightings_read;
    cw_buffer walk;
    bool walk_gave_way;
    uint32_t overdue_before; /* the tickets whose fates should be known by `overdue_tick` */
    uint64_t overdue_tick;
    cw_parcel_sender parcels;
};

typedef struct cw_ended {
    cw_replica *replica;
    uint64_t tick;
} cw_ended;

struct cw_replicator {
    cw_replicator_config config;
    cw_replicator_stats stats;
    uint64_t tick;
    double seconds_per_tick;
    CW_ARRAY(cw_witness *) witnesses;
    CW_ARRAY(cw_witness *) numbered; /* by number; NULL for a free one */
    cw_u32_array free_numbers;
    CW_ARRAY(cw_cache_entry) cache_entries;
    uint32_t first_free_entry;
    CW_ARRAY(cw_replica *) changed;
    cw_id_map lingering_ids;
    cw_u32_array stirred; /* ids */
    CW_ARRAY(cw_replica *) remains;
    cw_id_map place_of_remains;
    CW_ARRAY(cw_ended) ended; /* oldest first */
    cw_ledger ledger;
    CW_ARRAY(cw_row) rows;
    cw_u32_array free_rows;
    bool has_had_riders, has_sightings, has_failures;
    bool has_postponed;  /* some witness may */
    uint8_t row_step;    /* centimetres */
    cw_traffic *traffic; /* NULL unless it is being counted */

    /* This tick's. A witness's notices end at its number's place in `notice_ends`. */
    cw_packings packings;
    CW_ARRAY(cw_news) news;
    CW_ARRAY(cw_notice) notices;
    cw_u32_array notice_ends;

    /* Scratch space. `changes` lasts for a round, and the rest for a record or a packet. */
    uint64_t encoding_round;
    cw_buffer changes, calls, checked, value, record, records, motions, table, message;
    cw_table_entries entries;
    cw_u32_array reviewed;
    CW_ARRAY(cw_quiet_motion) quiet_motions; /* for the witness that is ticking */
    cw_packed_motion frozen_motion;
};
