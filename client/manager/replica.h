/* A client's copy of one entity. */
#pragma once

#include "client/include/cellwright/client.h"
#include "client/motion/free_flight.h"
#include "client/motion/track.h"
#include "common/core/clock.h"
#include "common/core/id_map.h"
#include "common/schema/schema.h"

typedef CW_ARRAY(cw_resource *) cw_resource_array;

typedef struct cw_slot {
    cw_value value;
    uint32_t changes; /* counts them, so that a copy of the value can tell that it is stale */
} cw_slot;

/* What only a pending entity needs. */
typedef struct cw_entry {
    uint64_t order;
    uint32_t bytes;
    bool is_from_cache;
    cw_buffer held_calls; /* of cw_call */
    uint32_t held_count;
    bool has_dropped_calls;
    uint8_t loading_checks; /* that found it pending, up to the one that reports it */
} cw_entry;

#define CW_NEVER INT64_MAX

/* What only a visual entity needs. Its track holds the motion that it had at `started_at`. */
typedef struct cw_visual_state {
    cw_free_flight flight;
    cw_time started_at, reviewed_at, next_review;
    cw_time lifetime, ends_at; /* either may be CW_NEVER; it has no end until it has entered */
    uint32_t place;            /* in the manager's `visuals` */
    bool wants_updates, is_temporary;
} cw_visual_state;

typedef struct cw_replica {
    int32_t id;
    cw_entity_list list;
    const cw_entity_type *type;
    cw_track track;

    /* The packets that last set each part. Any older than `forgotten` are about an earlier life. */
    uint64_t forgotten, motion_sequence, presence_sequence, values_sequence;
    uint32_t version, last_call;
    bool has_version, has_call;
    bool is_diverged; /* its values are wrong until an enter brings them whole */
    bool is_doubtful; /* it is from an earlier epoch, and no enter has brought it since */

    bool is_preparing, is_forgotten; /* during those two events */
    /* A client-only entity that is destroyed during one of its own events goes after the event. */
    bool is_busy, is_doomed;

    cw_entry *entry;                      /* while it is pending */
    const struct cw_level_entity *placed; /* in the manager's level, or NULL */
    cw_visual_state *visual;              /* or NULL */
    cw_resource_array prerequisites;
    cw_id_map riders; /* a set of those that may be relative to it */
    cw_slot slots[];
} cw_replica;

/* A client holds every property of a client-only type, and the visible ones of any other. */
static inline uint32_t cw_slot_count(const cw_entity_type *type) {
    return cw_is_client_only(type) ? type->property_count : type->client_property_count;
}

static inline const cw_property *cw_slot_property(const cw_entity_type *type, uint32_t slot) {
    return cw_is_client_only(type) ? &type->properties[slot] : type->client_properties[slot];
}

/* CW_NOT_ON_WIRE if a client does not hold it. */
static inline uint32_t cw_slot_named(const cw_entity_type *type, const char *name) {
    const cw_property *property = cw_find_property(type, name);
    if (!property) {
        return CW_NOT_ON_WIRE;
    }
    return cw_is_client_only(type) ? property->index : property->wire_index;
}
