/* What the files of this folder share. */
#pragma once

#include "client/manager/manager.h"
#include "common/schema/edit.h"
#include "common/wire/record.h"

/* A record, with the packet that it counts as part of. */
typedef struct cw_incoming {
    cw_record record;
    uint64_t sequence;
    int64_t tick;
    uint32_t bytes;
} cw_incoming;

/* ---- manager.c: the lists ---- */

/* A new entity, on the cached list, whose values are all None. */
cw_replica *cw_replica_add(cw_manager *manager, int32_t id, const cw_entity_type *type);
void cw_replica_move(cw_manager *manager, cw_replica *replica, cw_entity_list list);
void cw_replica_remove(cw_manager *manager, cw_replica *replica);
bool cw_manager_is_full(const cw_manager *manager);
/* An event about the entity, which may be NULL, on the newest tick. */
cw_event cw_event_about(const cw_manager *manager, const cw_replica *replica, cw_event_kind kind);

static inline void cw_manager_emit(cw_manager *manager, const cw_event *event) {
    manager->listener(manager->context, event);
}

/* ---- presence.c: from list to list. Each may end a doomed client-only entity. ---- */

/* A cached entity becomes pending, and active too if nothing needs loading. */
void cw_replica_arrive(cw_manager *manager, cw_replica *replica, cw_entry entry, int64_t tick);
/* Any entity becomes cached. `bytes` is the size of the record that says so, or 0. */
void cw_replica_depart(cw_manager *manager, cw_replica *replica, uint32_t bytes, int64_t tick);
/* Departs it and frees it. */
void cw_replica_forget(cw_manager *manager, cw_replica *replica, bool is_destroyed, int64_t tick);

/* ---- changes.c: a record's values ---- */

typedef struct cw_changes {
    CW_ARRAY(struct cw_decoded_change) list;
    cw_replica *replica; /* once they are applied */
    uint32_t current;    /* the one being announced */
} cw_changes;

/* Free them whatever this returns. */
bool cw_changes_decode(cw_changes *changes, const cw_entity_type *type, const cw_record *record);
/* Applies all of them, or none if an edit does not fit. */
bool cw_changes_apply(cw_changes *changes, cw_replica *replica, const cw_record *record);
void cw_changes_announce(cw_changes *changes, cw_manager *manager, int64_t tick);
void cw_changes_free(cw_changes *changes);
bool cw_checksum_matches(const cw_replica *replica, const cw_record *record);

/* ---- calls.c ---- */

bool cw_calls_are_valid(const cw_entity_type *type, cw_bytes calls);
/* Runs or holds the valid calls that it has not taken before. */
void cw_calls_take(cw_manager *manager, cw_replica *replica, cw_bytes calls, int64_t tick);
void cw_calls_run(cw_manager *manager, const cw_replica *replica, cw_bytes calls, int64_t tick);

/* ---- driving.c ---- */

void cw_driving_update(cw_manager *manager);
/* Takes an Update.walk, which may be empty. False if it is malformed. */
bool cw_driving_take(cw_manager *manager, cw_bytes walk, uint64_t sequence, uint32_t tick);

/* ---- epoch.c ---- */

/* Takes an Update.epoch, which may start one. False if the packet is from an earlier one. */
bool cw_epoch_admits(cw_manager *manager, uint32_t epoch, uint64_t sequence);
/* Before an enter with an owner section. */
void cw_epoch_drop_former_player(cw_manager *manager, int32_t new_player);
void cw_epoch_sweep(cw_manager *manager);

/* ---- pose.c ---- */

/* Takes the owner and motion sections. */
void cw_pose_take(cw_manager *manager, cw_replica *replica, const cw_incoming *arrival);
/* Notes that the motion's vehicle carries the rider. False if that vehicle is not in view. */
bool cw_pose_board(cw_manager *manager, const cw_replica *rider, const cw_motion *motion);
/* Stops an entity that is about to be cached, and sets its riders down. */
void cw_pose_park(cw_manager *manager, cw_replica *replica, int64_t tick);

/* ---- whereabouts.c ---- */

/* Follows cw_pose_take. Ends what belonged to the old space, and returns whether the level is new.
 */
bool cw_whereabouts_take(cw_manager *manager, const cw_incoming *arrival, uint32_t old_space);
/* Where the player is. False until there is one, with an area of interest. */
bool cw_whereabouts_eye(const cw_manager *manager, cw_vec3 *eye);
void cw_whereabouts_clear(cw_manager *manager);

/* ---- props.c ---- */

void cw_props_update(cw_manager *manager);
void cw_props_clear(cw_manager *manager);

/* ---- temporary.c ---- */

/* False for a malformed record. */
bool cw_temporary_take(cw_manager *manager, const cw_incoming *arrival);

/* ---- visual.c ---- */

/* Starts its lifetime. */
void cw_visual_enter(cw_manager *manager, cw_replica *replica);
void cw_visual_remove(cw_manager *manager, cw_replica *replica);
void cw_visuals_update(cw_manager *manager);
void cw_visuals_end(cw_manager *manager);
