/* What a replica keeps while witnesses are concerned with it. Private to this folder. */
#pragma once

#include "common/wire/record.h"
#include "server/witness/calls.h"
#include "server/witness/members.h"
#include "server/witness/reckoning.h"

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

/* audience.c */
/* Makes one if there is none. */
cw_audience *cw_audience_of(cw_replica *replica);
/* An empty one if it has none. */
const cw_history *cw_history_of(const cw_replica *replica);
/* Makes one if there is none. It has an audience. */
cw_history *cw_history_to_write(cw_replica *replica);
/* None of them is shown it. */
void cw_audience_move_members(cw_replica *from, cw_replica *to);
void cw_audience_join(cw_witness *witness, uint32_t index);
/* May free the replica. */
void cw_audience_quit(cw_witness *witness, uint32_t index);
void cw_audience_set_shown(cw_witness *witness, uint32_t index, bool is_shown);
/* Has the next tick look at the replica, sure steps or not. False if it is shown to nobody. */
bool cw_audience_list(cw_replica *replica);
/* Its version is about to change. */
void cw_audience_note_change(cw_replica *replica, unsigned changed_for);
/* Turns a listed replica's changes into news. Returns whether it stays listed; if not, it may have
 * been freed. */
bool cw_audience_spread(cw_replica *replica);
/* Frees the replica if it is released and nothing refers to it. */
void cw_audience_tidy(cw_replica *replica);
/* Also frees the audience. */
void cw_replica_free(cw_replica *replica);

/* changes.c */
void cw_changes_log_edit(cw_replica *replica, const cw_property *property, const cw_edit *edit);
/* Forgets the encodings so far, as it must after any change. */
void cw_changes_start_round(cw_replicator *replicator);
/* The bytes last until the next call. */
cw_changes cw_changes_encode(cw_replica *replica, cw_view view);
/* Fills in the record's checksum, unless the view has no property. */
void cw_changes_checksum(const cw_replica *replica, cw_view view, cw_record *record);
