/* Replication. A replica is what there is to know about one entity, a witness is what one client
 * knows, and the replicator sends each client the difference. Nothing here runs a script. */
#pragma once

#include "common/core/array.h"
#include "common/core/id_map.h"
#include "server/link/link.h"

typedef struct cw_replicator cw_replicator;
typedef struct cw_replica cw_replica;
typedef struct cw_witness cw_witness;

typedef struct cw_replicator_config {
    cw_link *to_gateway;
    double tick_rate;
    double tolerance;     /* metres by which a client's extrapolation may be wrong */
    double near_distance; /* within which an overload delays nothing */
    uint32_t bytes_per_second;
    uint32_t thrifty_clients; /* with so many, it saves datagrams */
    uint32_t max_clients, cache_entities;
    double cache_seconds;
    double timeout_seconds;
    uint32_t first_number; /* where ticks, versions, calls and tickets start to count */
    bool is_clustered;     /* every property has versions, and replicas say when they stir */

    /* The replica of the entity with this id, or NULL. */
    cw_replica *(*find)(void *context, uint32_t id);
    /* A replica has gained its first observer, or lost its last. Its own client does not count. */
    void (*on_witnessed)(void *context, cw_replica *replica, bool is_witnessed);
    void *context;
} cw_replicator_config;

typedef struct cw_replicator_stats {
    uint64_t records, parcels;
    uint64_t enters, returns, leaves, drops; /* as first sent; a return is a cache hit */
    uint64_t deferred;                       /* records that a budget put off, once per tick */
    uint64_t ranked;                         /* times that a priority was worked out */
    uint64_t backoffs;                       /* times that a congested link lowered a budget */
    uint64_t checksums, repairs;
    uint64_t rows;                              /* sent in tables */
    uint64_t postponed;                         /* records and rows that an overload put off */
    unsigned overload;                          /* its level now */
    uint64_t temporaries, temporaries_given_up; /* once for each client that was owed one */
} cw_replicator_stats;

cw_replicator *cw_replicator_create(const cw_replicator_config *config);
/* After every witness and replica. */
void cw_replicator_destroy(cw_replicator *replicator);
/* Whether any witness has failed since the last call. */
bool cw_replicator_take_failures(cw_replicator *replicator);
/* Whether any witness has ever had a sighting to announce. */
bool cw_replicator_has_had_sightings(const cw_replicator *replicator);
/* Once per tick, when the entities are as that tick leaves them. */
void cw_replicate(cw_replicator *replicator, uint64_t tick);
/* Between ticks: keeps only a few times the working memory that the last one needed. */
void cw_replicator_trim(cw_replicator *replicator);
/* At level N, clients hear of distant entities once in 2^N ticks. See strain.h. */
void cw_replicator_set_overload(cw_replicator *replicator, unsigned level);
/* Ticks have passed in which nothing was sent, which is no fault of the clients'. */
void cw_replicator_skip_to(cw_replicator *replicator, uint64_t tick);
/* The ids of the calm replicas that have since stirred. The caller empties it, and calms them. */
cw_u32_array *cw_replicator_stirred(cw_replicator *replicator);
/* The ids of destroyed entities that some client may still know. */
const cw_id_map *cw_replicator_lingering_ids(const cw_replicator *replicator);
const cw_replicator_stats *cw_replicator_get_stats(const cw_replicator *replicator);
