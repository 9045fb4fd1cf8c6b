/* An entity's properties, and the stamps that say what each client is owed. */
#pragma once

#include "common/schema/edit.h"
#include "common/schema/schema.h"
#include "common/wire/motion.h"
#include "server/witness/replicator.h"

/* Encoded bytes, over all the properties of one entity that any client sees. */
enum {
    CW_MAX_VISIBLE_SIZE = 4 << 20
};

typedef struct cw_stored_value {
    cw_value value;
    uint32_t size;     /* encoded */
    uint32_t changed;  /* the version of its last change */
    uint32_t replaced; /* the version of the last change that is not in the log of edits */
    bool is_unsaved;   /* it is in the ledger; the keeper's to write */
} cw_stored_value;

/* Read any field. Write only those that say so. */
struct cw_replica {
    cw_replicator *replicator;
    const cw_entity_type *type;
    const cw_motion *pose;        /* in the world; NULL once it is destroyed */
    const cw_motion *ride;        /* relative to its vehicle, or NULL */
    struct cw_audience *audience; /* NULL while no witness is concerned with it */
    void *owner;                  /* the caller's to write; NULL once released */
    const cw_u32_array *riders;   /* the caller's to write: their ids, or NULL for none */
    uint32_t id, space, layers;
    uint32_t version, last_call;
    uint32_t visible_size;
    uint32_t row;            /* the keeper's to write: 0 unless it is stored */
    uint8_t coasts;          /* the caller's to set: this many steps straight on do not stir it */
    uint8_t sure_steps;      /* straight on, for which clients' extrapolation is known to hold */
    bool is_client_driven;   /* the caller's to write: its own client knows where it is */
    bool is_place_saved : 1; /* the keeper's to write: its next move goes into the ledger */
    bool is_released : 1, is_unlinked : 1;
    /* The caller's to set before it is destroyed: its entity lives on, out of this cell's reach,
     * and clients that see it cache it. */
    bool has_departed : 1;
    bool is_calm : 1; /* the caller's to set: its next change lists it as stirred */
    /* Only while it is listed. It is here so that moving need not touch the audience. */
    bool has_moved : 1;
    bool has_stepped : 1;         /* its last move was reported by cw_replica_stepped */
    cw_stored_value properties[]; /* by property index */
};

/* The pose stays the caller's, who reports changes with cw_replica_moved. */
cw_replica *cw_replica_create(cw_replicator *replicator, const cw_entity_type *type, uint32_t id,
                              uint32_t space, const cw_motion *pose);
/* Tells every client that knows it. Its properties can be read until it is released. */
void cw_replica_destroy(cw_replica *replica);
/* It is freed when the last client has been told. */
void cw_replica_release(cw_replica *replica);

/* Swaps in a checked value, unless it is equal; the caller frees what is left in `value`. */
bool cw_replica_set(cw_replica *replica, uint32_t property, cw_value *value, cw_error *error);
/* Applies an edit as cw_edit_apply does. */
bool cw_replica_edit(cw_replica *replica, uint32_t property, cw_edit *edit, cw_error *error);

void cw_replica_list_stirred(cw_replica *replica);
/* Something about its entity may have changed. */
static inline void cw_replica_stir(cw_replica *replica) {
    if (replica->is_calm) {
        cw_replica_list_stirred(replica);
    }
}

void cw_replica_moved(cw_replica *replica);
/* In place of that, if the move was one tick's step at an unchanged velocity: see `coasts`. */
void cw_replica_coasted(cw_replica *replica);
/* The same, where clients have foreseen such steps too, so that no tick looks at it while they go
 * on. Whoever stops taking them, or lets a tick pass without one, must call
 * cw_replica_stop_stepping. */
void cw_replica_stepped(cw_replica *replica);
void cw_replica_stop_stepping(cw_replica *replica);
/* Sends its motion on this tick, however small the change. */
void cw_replica_resend_motion(cw_replica *replica);
/* `ride` stays the caller's, like the pose. NULL when it alights. */
void cw_replica_set_ride(cw_replica *replica, const cw_motion *ride);
void cw_replica_set_space(cw_replica *replica, uint32_t space);
/* A witness sees it only if their layers overlap. */
void cw_replica_set_layers(cw_replica *replica, uint32_t layers);
/* No client but its own sees one that is not linked. */
void cw_replica_set_linked(cw_replica *replica, bool is_linked);

/* Queues a call for the clients that see it now. `audience` is of CW_TO_OWN_CLIENT and
 * CW_TO_OTHER_CLIENTS; `only`, unless 0, narrows that to the client of the player with that id. */
void cw_replica_call(cw_replica *replica, const cw_method *method, cw_bytes arguments,
                     unsigned audience, uint32_t only);
