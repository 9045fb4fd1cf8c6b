/* A cell's dealings with the others: the ghosts that they keep of each other's entities, handing
 * entities over, and letters to entities wherever they are. A clustered cell's tick is
 *
 *     cw_cell_simulate
 *     cw_frontier_speak     tells the others, and gives away what has left its region
 *     cw_cluster_work       until cw_frontier_has_heard_all, or for as long as it can wait
 *     cw_cell_publish       clients hear of reals and ghosts as they are on the same tick */
#pragma once

#include "server/cell/ghost.h"
#include "server/cluster/cluster.h"
#include "server/cluster/courier.h"
#include "server/cluster/planner.h"

typedef struct cw_frontier cw_frontier;

/* Something that keeps state of its own for entities, such as their scripts or their stored rows.
 * Each function may be NULL. All but `on_packing` and `on_letter` must leave the cell's entities as
 * they are. */
typedef struct cw_retinue {
    void *context;

    /* An entity that is new here: a ghost, or one that is about to become real. */
    void (*on_ghost)(void *context, cw_entity *ghost);
    /* What a ghost needs. Unless `is_whole`, it writes nothing if that is as it last was. */
    void (*write_ghost)(void *context, cw_entity *real, bool is_whole, cw_buffer *out);
    void (*read_ghost)(void *context, cw_entity *ghost, cw_bytes bytes);

    /* It belongs on another cell. True keeps it here for this tick, with all that is tied to it. */
    bool (*holds_back)(void *context, cw_entity *real);
    /* It is about to be written, to leave or for a checkpoint. Only the script's has this. */
    void (*on_packing)(void *context, cw_entity *real);
    /* All that the real entity needs: for the cell `to`, or for a checkpoint if that is 0. */
    void (*write_real)(void *context, cw_entity *real, uint32_t to, cw_buffer *out);
    /* It has been written to leave, and is now a ghost. */
    void (*on_demoted)(void *context, cw_entity *ghost);
    /* Its transfer has been sent, so what is sent to that cell from now on finds it there. */
    void (*on_sent)(void *context, uint32_t id);
    /* It is real here now, and so is every entity that came with it. */
    void (*read_real)(void *context, cw_entity *real, cw_bytes bytes, bool is_restored);

    /* A real entity may have changed on this tick, or is about to be removed. */
    void (*on_stirred)(void *context, cw_entity *real);
    void (*on_removing)(void *context, cw_entity *real);
    /* An entity has been destroyed on another cell. Any ghost of it is gone by now. */
    void (*on_ended)(void *context, uint32_t id);

    void (*on_letter)(void *context, cw_entity *real, uint32_t origin, cw_bytes body);

    /* A hint that it is about to be written. What `script` points to has been asked for. */
    void (*expect)(void *context, const cw_entity *real);
} cw_retinue;

/* In the order in which they are told. Every cell has the same ones. */
typedef enum cw_retinue_kind {
    CW_RETINUE_BODY, /* the frontier's own: touches */
    CW_RETINUE_SEAT,
    CW_RETINUE_STORE,
    CW_RETINUE_MAIL,
    CW_RETINUE_SCRIPT,
    CW_RETINUE_CHECKPOINT,
    CW_RETINUE_COUNT,
} cw_retinue_kind;

/* Entities on their way to one cell: a sized dossier (dossier.h) for each. */
typedef struct cw_transfer {
    uint32_t to;
    uint64_t number; /* from 1, among those from this cell to that one */
    cw_bytes dossiers;
} cw_transfer;

/* What the pointers point to must outlive the frontier, and the cell must not have ticked. */
typedef struct cw_frontier_config {
    cw_cluster *cluster;
    cw_cell *cell;
    const cw_schema *schema;
    double margin;               /* metres by which an entity may stray from the region */
    double least_reach;          /* metres beyond the region within which ghosts are always kept */
    uint32_t handovers_per_tick; /* from the default space; the rest wait their turn */

    void *context;
    /* The cell that has a space other than the default one, or 0 for this cell. May be NULL. */
    uint32_t (*host_of)(void *context, uint32_t space);
    /* Makes a transfer survive this cell, and then calls cw_frontier_release. With NULL, transfers
     * go at once. */
    void (*secure)(void *context, const cw_transfer *transfer);
    /* Once for each transfer from another cell, before its entities are real here. May be NULL. */
    void (*on_admitting)(void *context, uint32_t from, const cw_transfer *transfer);
} cw_frontier_config;

typedef struct cw_frontier_stats {
    uint32_t ghosts, shared; /* here now; and reals of which others have ghosts */
    uint32_t strays;         /* reals that belong elsewhere, and wait their turn */
    uint32_t unreleased;     /* transfers */
    uint64_t departures, arrivals, restores, transfer_bytes;
    uint64_t ghost_records, ghost_bytes;
    uint64_t ghosts_refused;  /* for want of room */
    uint64_t letters_dropped; /* likewise */
    uint64_t conflicts;       /* entities that arrived while they were real here */
} cw_frontier_stats;

cw_frontier *cw_frontier_create(const cw_frontier_config *config);
/* Before the cell. */
void cw_frontier_destroy(cw_frontier *frontier);
void cw_frontier_set_retinue(cw_frontier *frontier, cw_retinue_kind kind, cw_retinue retinue);

void cw_frontier_speak(cw_frontier *frontier);
bool cw_frontier_has_heard_all(const cw_frontier *frontier);
/* Sends the secured transfers to that cell, up to this number. */
void cw_frontier_release(cw_frontier *frontier, uint32_t to, uint64_t number);
/* The number of the last transfer that has come from that cell. */
uint64_t cw_frontier_last_arrival(const cw_frontier *frontier, uint32_t from);
/* Takes a transfer, unless it has already. False if it is malformed. */
bool cw_frontier_admit(cw_frontier *frontier, uint32_t from, const cw_transfer *transfer);

/* To the retinue of that kind, on whichever cell the entity is real. It runs at once if that is
 * this one, and nothing that was sent earlier is still on its way. */
void cw_frontier_send(cw_frontier *frontier, uint32_t id, cw_retinue_kind kind, cw_bytes body);
cw_courier *cw_frontier_courier(cw_frontier *frontier);
cw_cluster *cw_frontier_cluster(cw_frontier *frontier);
/* Gives that cell a ghost of a real or a ghost, for a while at least, ahead of whatever is sent to
 * it next. It does nothing outside the default space. */
void cw_frontier_introduce(cw_frontier *frontier, cw_entity *entity, uint32_t cell);

/* The cell where a real entity at this place belongs. */
uint32_t cw_frontier_home_of(const cw_frontier *frontier, uint32_t space, cw_vec3 position);
/* The cell where it is real, as far as this one knows. */
uint32_t cw_frontier_owner_of(const cw_frontier *frontier, const cw_entity *entity);
/* Whether a ghost has no owner that keeps it up, and will go unless one comes. */
bool cw_frontier_is_orphan(const cw_frontier *frontier, const cw_entity *ghost);
/* Every cell keeps a ghost of it from now on, while it is in the default space. */
void cw_frontier_pin(cw_frontier *frontier, cw_entity *real);
/* Hands it to that cell, if it can leave within a second. From there it goes where it belongs. */
void cw_frontier_summon(cw_frontier *frontier, cw_entity *real, uint32_t cell);
/* A base can make an entity again under its id. The first gives what the second needs, on the cell
 * where it ended; the second clears its way on a cell where it is not real. */
uint32_t cw_frontier_least_hops(const cw_frontier *frontier, uint32_t id);
void cw_frontier_entomb(cw_frontier *frontier, uint32_t id, uint32_t least_hops);
/* Looks again at where every entity belongs, as it must when a space gets another host. */
void cw_frontier_review(cw_frontier *frontier);

/* Fills in the samples, and `movable_load` as a part of the report's `load`. */
void cw_frontier_sample_load(const cw_frontier *frontier, cw_report *report);
cw_frontier_stats cw_frontier_get_stats(const cw_frontier *frontier);
