/* What the files of this folder share, beyond the headers that state.h includes. */
#pragma once

#include "server/witness/state.h"

static inline void cw_witness_fail(cw_witness *witness, const char *reason) {
    witness->failure = reason;
    witness->replicator->has_failures = true;
}

/* The witness at a place in the replica's audience. */
static inline cw_witness *cw_witness_at(const cw_replica *replica, uint32_t place) {
    return replica->replicator->numbered.items[replica->audience->members.items[place].witness];
}

/* The version up to which the clients of resting pairs have all that they may see: any change to
 * that would have woken them. */
static inline uint32_t cw_spread_version(const cw_replica *replica) {
    const cw_audience *audience = replica->audience;
    return audience->has_changed ? audience->spread_version : replica->version;
}

static inline uint32_t cw_pack_now(cw_replicator *replicator, cw_reckoning *reckoning) {
    return cw_reckoning_pack(reckoning, &replicator->packings, replicator->tick,
                             replicator->seconds_per_tick);
}

static inline const cw_cache_entry *cw_cache_oldest(const cw_witness *witness) {
    return &witness->replicator->cache_entries.items[witness->cache.oldest];
}

static inline bool cw_pair_must_wait(const cw_witness *witness, const cw_pair *pair) {
    return !witness->knows_player &&
           pair->replica != (witness->former ? witness->former : witness->player);
}

static inline void cw_pair_queue(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    if (!pair->is_queued) {
        pair->is_queued = true;
        pair->queued_tick = (uint32_t)witness->replicator->tick;
        cw_array_push(&witness->queue, index);
    }
}

static inline void cw_pair_owe_motion(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    pair->owes_motion = true;
    pair->motion_from = pair->serial + 1;
    cw_pair_queue(witness, index);
}

/* backlog.c */
/* Moves the queue into the backlog. That may free pairs, as may adding one. */
void cw_backlog_rank(cw_witness *witness);
void cw_backlog_add(cw_witness *witness, uint32_t index);
/* The most urgent pair that can be served now, which is still marked as queued; or CW_NONE. */
uint32_t cw_backlog_take(cw_witness *witness);

static inline uint32_t cw_backlog_count(const cw_backlog *backlog) {
    return backlog->small.count + backlog->large.count;
}

static inline uint32_t cw_queued_count(const cw_witness *witness) {
    return witness->queue.count + cw_backlog_count(&witness->backlog);
}

/* remains.c */
cw_replica *cw_remains_find(const cw_replicator *replicator, uint32_t id);
void cw_remains_remove(cw_replica *replica);
/* It is being destroyed, and has an audience. */
void cw_remains_keep(cw_replica *replica);
void cw_remains_expire(cw_replicator *replicator, bool are_all_due);
/* Stands for an entity that a client has cached, and that this cell has never had. */
cw_replica *cw_remains_make_departed(cw_replicator *replicator, const cw_entity_type *type,
                                     uint32_t id);

/* replica.c */
/* These two repeat a twin's change, with the version that it had there. */
void cw_replica_copy_value(cw_replica *replica, const cw_property *property, cw_value *value,
                           uint32_t version);
bool cw_replica_copy_edit(cw_replica *replica, const cw_property *property, cw_edit *edit,
                          uint32_t version);

/* twin.c */
bool cw_is_recent(const cw_replicator *replicator, uint64_t tick);
void cw_recent_calls_add(cw_replica *replica, cw_issued_call call);
void cw_recent_calls_free(cw_recent_calls *calls);
/* Its place among the recent ones. */
uint32_t cw_first_call_after(const cw_replica *replica, uint32_t number);

/* sight.c */
/* Shows, caches or drops the pair to suit its reasons and the filters. It may free the pair. */
void cw_sight_review(cw_witness *witness, uint32_t index);
void cw_sight_review_replica(cw_replica *replica);

/* detail.c */
double cw_distance_to(const cw_witness *witness, const cw_replica *replica);
/* The parts of its motion that this pair is near enough for. */
unsigned cw_detail_parts(const cw_witness *witness, const cw_pair *pair);
/* Whether a change of these parts sends every client the same motion, however far. */
bool cw_detail_is_alike_for_all(const cw_entity_type *type, unsigned parts);
/* Whether its position goes to every client that sees it, however far. */
bool cw_detail_streams_everywhere(const cw_entity_type *type);
/* The nearest detail level that this pair is near enough for. */
uint8_t cw_detail_level_of(const cw_witness *witness, const cw_pair *pair);
/* A motion has changed: the pair owes it now, or once it is nearer. */
void cw_detail_moved(cw_witness *witness, uint32_t index, unsigned parts);
void cw_detail_wait(cw_witness *witness, uint32_t index);
/* Queues the waiting pairs that have come near enough. */
void cw_detail_catch_up(cw_witness *witness);

/* compose.c */
/* The record that a pair is due, or false if there is nothing to say. It points into scratch
 * space. The caller sends it, and then counts it in the pair's `serial`. */
bool cw_compose(cw_witness *witness, uint32_t index, cw_record *record, cw_sent_record *sent);

/* epoch.c */
void cw_epoch_start(cw_witness *witness);
void cw_epoch_advance(cw_witness *witness);
void cw_epoch_delivered(cw_witness *witness, uint32_t ticket);

/* flights.c */
enum {
    CW_MOST_FLIGHTS = 1024
};

/* Starts to await the packet with the records in `sent` from `first_record` on. */
uint32_t cw_flights_add(cw_witness *witness, uint32_t first_record, size_t size);
/* Gives up the record that a pair has in a parcel, as if it were lost. */
void cw_flights_withdraw_parcel(cw_witness *witness, uint32_t index);
/* Has the pairs owe the quiet motions that are in flight, whose fates then mean nothing. */
void cw_flights_owe_quiet_motions(cw_witness *witness);
bool cw_flights_are_full(const cw_witness *witness);
/* In a cluster, the news of a fate can die with the cell that was passing it on. */
void cw_flights_give_up_overdue(cw_witness *witness);

/* lookahead.c */
/* `at` is the place in `changed`, or in `witnesses`, that the loop has come to. */
void cw_look_ahead_of_replica(const cw_replicator *replicator, uint32_t at);
void cw_look_ahead_of_witness(const cw_replicator *replicator, uint32_t at);
void cw_look_ahead_of_flight(const cw_witness *witness, const cw_flight *flight);

/* overload.c */
void cw_postpone_distant(cw_witness *witness);
/* Before the witnesses tick, so that their look-ahead finds what has waited. */
void cw_give_turns(cw_replicator *replicator);

/* Whether the server is overloaded, and it is not this client's turn. */
static inline bool cw_hears_only_near(const cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    return (replicator->tick + witness->session) % (1U << replicator->stats.overload) &&
           witness->player && witness->player->pose;
}

/* sender.c */
/* Whether its next cw_send is sure to take so many quiet motions. */
bool cw_has_room_for_motions(const cw_witness *witness, uint32_t count);
void cw_send(cw_witness *witness);

/* succession.c */
/* Ties a pair to a later replica of the same entity, which the client will be sent whole. */
void cw_pair_rebind(cw_witness *witness, uint32_t index, cw_replica *replica);

/* table.c */
uint8_t cw_table_step_for(double tolerance);
/* Follows each update of the reckoning, and gives or takes the replica's row. */
void cw_row_update(cw_replica *replica, unsigned parts);
void cw_row_release(cw_replica *replica);
/* The pair's replica has a row, and a new motion. Returns whether the table took it. */
bool cw_table_offer(cw_witness *witness, cw_pair *pair);
void cw_table_remove(cw_witness *witness, cw_pair *pair);
/* Opens or closes it, once a tick. The pairs of one that closes owe their motions. */
void cw_table_review(cw_witness *witness);
void cw_table_close(cw_witness *witness);
/* The rows to send on this tick, in scratch space. */
const cw_table_entries *cw_table_list(const cw_witness *witness);

/* temporary.c */
/* The next one to send, which points into what the witness holds. False if there is none. */
bool cw_temporaries_next(cw_witness *witness, cw_record *record);
void cw_temporaries_delivered(cw_witness *witness, uint32_t number);
void cw_temporaries_lost(cw_witness *witness, uint32_t number);
void cw_temporaries_expire(cw_witness *witness);
void cw_temporaries_clear(cw_witness *witness);
/* Whether none before this number is still owed. */
bool cw_temporaries_are_settled(const cw_witness *witness, uint32_t next_number);

/* traffic.c: for a record that has just been encoded, in `size` bytes. */
void cw_traffic_count(const cw_witness *witness, const cw_pair *pair, const cw_record *record,
                      cw_anchor anchor, size_t size);
/* Shares `size` among the types in its table. */
void cw_traffic_count_table(const cw_witness *witness, size_t size);
void cw_traffic_count_temporary(const cw_witness *witness, const cw_record *record, size_t size);

/* witness.c */
/* With no session and no pairs. */
cw_witness *cw_witness_create_blank(cw_replica *player);
/* Its player is in another space. */
void cw_witness_change_space(cw_witness *witness);
void cw_witness_owe_whereabouts(cw_witness *witness);
/* A witness's part of the tick. */
void cw_witness_tick(cw_witness *witness);
