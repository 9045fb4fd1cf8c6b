/* What a witness keeps, and what a replicator keeps for all of them. Private to this folder. */
#pragma once

#include "common/core/clock.h"
#include "common/core/id_map.h"
#include "common/wire/parcel.h"
#include "common/wire/table.h"
#include "server/witness/aliases.h"
#include "server/witness/audience.h"
#include "server/witness/budget.h"
#include "server/witness/cache.h"
#include "server/witness/ledger.h"
#include "server/witness/news.h"
#include "server/witness/pair.h"
#include "server/witness/temporary.h"
#include "server/witness/traffic.h"
#include "server/witness/witness.h"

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
    bool has_had_riders, has_had_sightings, has_failures;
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
