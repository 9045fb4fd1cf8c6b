/* What one client sees and knows. */
#pragma once

#include "common/core/array.h"
#include "common/wire/whereabouts.h"
#include "server/witness/replica.h"

/* Bytes of calls that a client may leave unacknowledged. */
enum {
    CW_MAX_CALL_BACKLOG = 3 << 20
};

/* A client sees an entity while at least one reason holds, they share a space and a layer, and the
 * entity is not hidden from it. */
typedef enum cw_reason {
    CW_SEEN_AS_PLAYER = 1 << 0, /* nothing overrules this one */
    CW_SEEN_IN_RANGE = 1 << 1,
    CW_SEEN_FROM_AFAR = 1 << 2,
    CW_SEEN_ALWAYS = 1 << 3,
    CW_SEEN_BY_HAND = 1 << 4,
    CW_HIDDEN = 1 << 5,
} cw_reason;

typedef struct cw_client_identity {
    uint32_t session;
    const uint32_t *wire_types; /* by type index; copied */
    uint32_t type_count;
    bool is_modern; /* as in its Login */
} cw_client_identity;

/* `announces` turns on cw_witness_next_sighting. */
cw_witness *cw_witness_create(cw_replica *player, cw_client_identity client, bool announces);
void cw_witness_destroy(cw_witness *witness);
/* Call it before destroying the player. The witness then only delivers what is still owed. */
void cw_witness_retire(cw_witness *witness);
bool cw_witness_is_finished(const cw_witness *witness);
/* Another client takes the player over. It knows nothing, and sees what the old one saw. */
void cw_witness_hand_to(cw_witness *witness, cw_client_identity client);
/* Its client gets another player, once it has acknowledged that the old one has gone. */
void cw_witness_change_player(cw_witness *witness, cw_replica *player, bool announces);
/* The same entity goes on as another replica. The calls that its client is owed still arrive. */
void cw_witness_succeed(cw_witness *witness, cw_replica *replica, bool announces);
/* Turns on cw_witness_next_sighting. What is in view already does not count as entering. */
void cw_witness_start_announcing(cw_witness *witness);
bool cw_witness_knows_player(const cw_witness *witness);
/* False while its client may still hold what an earlier witness showed it. */
bool cw_witness_is_in_line(const cw_witness *witness);

/* Tells its client, unless they are as they were. */
void cw_witness_set_whereabouts(cw_witness *witness, const cw_whereabouts *whereabouts);

void cw_witness_set_reason(cw_witness *witness, cw_replica *replica, cw_reason reason, bool holds);

typedef struct cw_encounter {
    cw_witness *witness;
    cw_replica *replica;
} cw_encounter;

enum {
    CW_MOST_ENCOUNTERS = 32,
    CW_MOST_EXPECTED = 16,
};

/* Asks memory for all that cw_witness_set_reason will need for each of these. */
void cw_expect_encounters(const cw_encounter *encounters, uint32_t count, bool holds);
/* For every witness. */
void cw_replica_clear_reason(cw_replica *replica, cw_reason reason);
void cw_witness_set_layers(cw_witness *witness, uint32_t layers);
uint32_t cw_witness_layers(const cw_witness *witness);
bool cw_witness_sees(const cw_witness *witness, uint32_t id);
/* Whether its client is extrapolating anything, and so hears of every tick. */
bool cw_witness_sees_movement(const cw_witness *witness);
/* Appends the ids of the other entities that it sees. */
void cw_witness_list_seen(const cw_witness *witness, cw_u32_array *ids);

typedef struct cw_sighting_event {
    cw_replica *replica; /* which may be destroyed, if it left */
    bool has_entered;
} cw_sighting_event;

/* How often cw_witness_next_sighting must be called to hear of all that has happened so far. */
uint32_t cw_witness_sighting_count(const cw_witness *witness);
/* False if this one came to nothing. For each entity, entering and leaving alternate. */
bool cw_witness_next_sighting(cw_witness *witness, cw_sighting_event *event);

/* Asks memory for all that these witnesses' next fates will touch. */
void cw_expect_fates(const cw_witness *const *witnesses, uint32_t count);
/* The fate of an update. */
void cw_witness_delivered(cw_witness *witness, uint32_t ticket, uint32_t round_trip);
void cw_witness_lost(cw_witness *witness, uint32_t ticket);
/* The client needs an entity whole. */
void cw_witness_refresh(cw_witness *witness, uint32_t id);
/* The client says whether it is still loading an entity's prerequisites. */
void cw_witness_set_loading(cw_witness *witness, uint32_t id, bool is_loading);
/* Why this client can no longer be served, or NULL. */
const char *cw_witness_failure(const cw_witness *witness);

/* Overrules the moves that the client has made, and tells it where its player is. */
void cw_witness_correct(cw_witness *witness);
uint32_t cw_witness_correction(const cw_witness *witness);
/* An empty buffer for this tick's Update.walk, which is sent once if the budget allows. */
cw_buffer *cw_witness_walk(cw_witness *witness);

typedef enum cw_progress {
    CW_PROGRESS_NONE, /* it is not in view, and not cached */
    CW_PROGRESS_CACHED,
    CW_PROGRESS_WAITING, /* for its turn in the budget */
    CW_PROGRESS_SENT,
    CW_PROGRESS_LOADING,
    CW_PROGRESS_DONE,
} cw_progress;

typedef struct cw_sight {
    unsigned reasons; /* of cw_reason */
    cw_progress progress;
    uint32_t waiting; /* records that the budget has put off for this client */
    uint32_t bytes_per_second;
    bool is_silent;
} cw_sight;

cw_sight cw_witness_sight_of(const cw_witness *witness, uint32_t id);

/* What a client was owed at some moment. A zeroed one holds nothing. */
typedef struct cw_debt_item {
    uint32_t pair, serial;
} cw_debt_item;
typedef CW_ARRAY(cw_debt_item) cw_debt;

/* Call it after cw_replicate. */
void cw_witness_note_debt(cw_witness *witness, cw_debt *debt);
/* Whether the client has acknowledged all of that. */
bool cw_witness_has_paid(const cw_witness *witness, const cw_debt *debt);
