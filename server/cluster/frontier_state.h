/* What the frontier's files share. */
#pragma once

#include "server/cell/player.h"
#include "server/cluster/dossier.h"
#include "server/cluster/fields.h"
#include "server/witness/twin.h"

/* For how long a ghost lasts without a word from an owner, and how long one that a hand-over has
 * made is kept up whether or not it is wanted. Both outlast the recovery from a failure. */
#define CW_GRACE_SECONDS 5.0
/* Metres beyond a cell's want at which its ghost is dropped, so that none flickers. */
#define CW_DROPPING_SLACK 20.0

/* A cell that has a ghost of a real entity here. */
typedef struct cw_ghost_reader {
    uint32_t cell;
    bool needs_whole, has_witness;
    uint64_t kept_until; /* a tick */
} cw_ghost_reader;

/* A pose, from which a ghost goes on by its velocity if it glides. */
typedef struct cw_fix {
    cw_motion pose, ride; /* `ride.vehicle` is 0 unless it rides */
    uint64_t tick;
    bool glides;
} cw_fix;

/* What is kept for an entity that has crossed a border, or is seen across one. */
typedef struct cw_share {
    uint32_t hops;
    bool is_pinned;
    cw_fix fix;          /* the last that was told, or heard */
    int64_t database_id; /* likewise */
    bool was_loaded;

    /* A real's. */
    CW_ARRAY(cw_ghost_reader) readers;
    cw_twin_mark told;
    cw_buffer likeness; /* as it was last told */
    bool is_leaving;    /* on this tick */
    uint64_t looked_tick;
    uint32_t summoned_to;
    uint64_t summoned_until; /* a tick */

    /* A ghost's. */
    uint32_t owner;
    uint64_t expires; /* a tick, or 0 while its owner keeps it up */
    bool is_listed_gliding, is_listed_expiring;
} cw_share;

typedef struct cw_held_transfer {
    uint64_t number;
    cw_buffer dossiers;
    cw_u32_array ids;
} cw_held_transfer;

/* Another cell. */
typedef struct cw_neighbour {
    uint32_t id;
    cw_area want;
    bool is_adjacent;
    uint64_t heard_tick, told_tick;
    uint64_t unheard_ticks; /* that this cell has run since */
    bool is_lost;           /* for so long that its ghosts are left as they are until it is back */
    uint64_t last_sent, last_announced; /* the numbers of transfers to it, and from it */
    CW_ARRAY(cw_held_transfer) held;
    cw_u32_array leaving; /* the slots of this tick's transfer */
} cw_neighbour;

struct cw_frontier {
    cw_frontier_config config;
    cw_cluster *cluster;
    cw_cell *cell;
    cw_courier *courier;
    cw_retinue retinues[CW_RETINUE_COUNT];
    cw_frontier_stats stats;

    CW_ARRAY(cw_share *) shares; /* by slot */
    CW_ARRAY(cw_neighbour *) neighbours, mourned;
    CW_ARRAY(uint64_t) last_arrivals; /* from each cell that there has ever been */
    cw_id_map place_of_arrivals;
    cw_time now;
    cw_area region, want, stray_area;
    bool has_lost_one; /* of its neighbours */
    bool needs_review, must_wake_a_real;
    uint64_t spoken_tick;

    cw_u32_array gliding, expiring, witnessed; /* ghosts' ids */
    cw_u32_array due, spare;                   /* the ids of reals to look at on the next tick */
    /* Ghosts that have gone, each with the least hops that may bring it back: the newer, and the
     * older. */
    cw_id_map tombs[2];
    uint64_t tombs_tick;

    cw_buffer message, record, part, section; /* scratch space */
};

static inline uint64_t cw_frontier_tick(const cw_frontier *frontier) {
    return cw_cell_tick_number(frontier->cell);
}

static inline cw_point cw_point_of(cw_vec3 position) {
    return (cw_point){{position.x, position.z}};
}

static inline bool cw_glides(const cw_entity *entity) {
    return entity->is_running && !cw_vec3_is_zero(entity->pose.velocity) &&
           !entity->replica->is_client_driven && !cw_entity_vehicle(entity);
}

/* NULL if it has none. */
static inline cw_share *cw_share_find(const cw_frontier *frontier, const cw_entity *entity) {
    return entity->slot < frontier->shares.count ? frontier->shares.items[entity->slot] : NULL;
}

/* frontier.c */
cw_share *cw_share_of(cw_frontier *frontier, const cw_entity *entity);
/* NULL for one that is no cell, or has departed. */
cw_neighbour *cw_neighbour_of(const cw_frontier *frontier, uint32_t id);
uint64_t cw_ticks_from_now(const cw_frontier *frontier, double seconds);
/* Empties the scratch buffer for a message. */
cw_buffer *cw_start_message(cw_frontier *frontier);
void cw_send_message(cw_frontier *frontier, uint32_t to, cw_message_kind kind);

/* speaking.c */
bool cw_neighbour_is_silent(const cw_frontier *frontier, const cw_neighbour *neighbour);
/* For each turn of a loop over ids: now and then it fetches the next entities from memory. */
void cw_frontier_expect(const cw_frontier *frontier, const cw_u32_array *ids, uint32_t first);
void cw_speaking_listen(cw_frontier *frontier);

/* wants.c */
/* Tells every neighbour, if it has changed. */
void cw_want_update(cw_frontier *frontier);
void cw_want_tell(cw_frontier *frontier, cw_neighbour *neighbour);
void cw_wants_listen(cw_frontier *frontier);

/* coasting.c: how many steps straight on it can take before a border or a want concerns it. */
uint8_t cw_coasting_steps(const cw_frontier *frontier, const cw_entity *real, double reach);

/* ghost_records.c */
enum {
    CW_GHOST_IS_WHOLE = 1 << 0,
    CW_GHOST_HAS_LIKENESS = 1 << 1,
    CW_GHOST_HAS_FIX = 1 << 2,
    CW_GHOST_HAS_CHANGES = 1 << 3,
    CW_GHOST_HAS_RETINUE = 1 << 4,
    CW_GHOST_IS_PINNED = 1 << 5,
};

typedef struct cw_ghost_record {
    uint32_t id, hops, owner;
    unsigned sections;
    const cw_entity_type *type; /* if it is whole */
    cw_likeness likeness;
    cw_fix fix;
    cw_bytes changes, retinue;
} cw_ghost_record;

cw_fix cw_fix_of(const cw_frontier *frontier, const cw_entity *entity);
cw_motion cw_fix_at(const cw_frontier *frontier, const cw_fix *fix, uint64_t tick);
/* Of a real or of a ghost. */
void cw_ghost_write_whole(cw_frontier *frontier, cw_entity *entity, bool has_retinue,
                          cw_buffer *out);
/* What its readers have not been told, which then counts as told. False if there is nothing. */
bool cw_ghost_write_news(cw_frontier *frontier, cw_entity *real, cw_buffer *out);
bool cw_ghost_record_read(const cw_frontier *frontier, cw_bytes bytes, cw_ghost_record *record);

/* sharing.c: a real's side. */
cw_ghost_reader *cw_reader_of_cell(cw_frontier *frontier, cw_entity *real, uint32_t cell);
/* Adds and drops readers to suit where it is, and tells them all what is new. */
void cw_share_out(cw_frontier *frontier, cw_entity *real);
void cw_share_end(cw_frontier *frontier, cw_entity *real);
void cw_share_temporaries(cw_frontier *frontier);
void cw_share_count_witnesses(cw_frontier *frontier, cw_entity *real);
void cw_sharing_forget_cell(cw_frontier *frontier, cw_entity *real, uint32_t cell);
void cw_sharing_listen(cw_frontier *frontier);

/* haunting.c: a ghost's side. */
/* Anything said of this entity with fewer hops is from before its ghost went. */
uint32_t cw_least_hops(const cw_frontier *frontier, uint32_t id);
/* Makes the ghost if there is none. NULL if it cannot, or if the record is bad. */
cw_entity *cw_ghost_apply(cw_frontier *frontier, const cw_ghost_record *record, bool starts_anew);
void cw_ghost_follow_fix(cw_frontier *frontier, cw_entity *ghost);
void cw_ghost_orphan(cw_frontier *frontier, cw_entity *ghost);
void cw_ghosts_advance(cw_frontier *frontier);
void cw_ghosts_report_witnesses(cw_frontier *frontier);
void cw_haunting_listen(cw_frontier *frontier);

/* handover.c */
/* Puts it, and all that must stay with it, on this tick's transfer if it belongs elsewhere. */
void cw_consider_handover(cw_frontier *frontier, cw_entity *real, uint32_t *allowance);
void cw_hand_over(cw_frontier *frontier, cw_neighbour *neighbour);
void cw_neighbour_drop_transfers(cw_frontier *frontier, cw_neighbour *neighbour);
void cw_handover_listen(cw_frontier *frontier);

/* audit.c */
void cw_audit_listen(cw_frontier *frontier);

/* touches.c */
void cw_touches_forward(void *context, cw_entity *ghost, cw_entity *other,
                        const struct cw_contact *contact);
void cw_touches_take(void *context, cw_entity *real, uint32_t origin, cw_bytes body);

/* dossier.c */
/* Before one is written. It may run scripts, and so destroy any entity. */
void cw_dossier_prepare(cw_frontier *frontier, cw_entity *real);
void cw_dossier_write_leaving(cw_frontier *frontier, cw_entity *real, uint32_t to, cw_buffer *out);
bool cw_dossiers_admit(cw_frontier *frontier, cw_bytes dossiers);
