/* The cell's part of a save: some entities of one space, and what the space itself holds. */
#pragma once

#include "server/cell/pack.h"

typedef struct cw_saved_space {
    uint32_t space, last_id, last_controller;
    double time;
    bool has_scene;
    double gravity;
    uint32_t world_entity;
    double reaches[CW_LAYER_COUNT][CW_BROAD_TIERS];
    cw_u32_array slots; /* its entities', and then the free ones, as they were to be taken */
    CW_ARRAY(cw_packed_entity) entities;
} cw_saved_space;

void cw_space_save(const cw_cell *cell, uint32_t space, const cw_entity *const *entities,
                   uint32_t count, cw_buffer *out);
/* Safe on any bytes, and changes nothing. `level` is the one that it will be put in, or NULL. Free
 * the result either way. */
bool cw_saved_space_read(const cw_cell *cell, cw_bytes bytes, const cw_level *level,
                         cw_saved_space *saved, cw_error *error);
void cw_saved_space_free(cw_saved_space *saved);

bool cw_cell_is_ticking(const cw_cell *cell);
/* An id for an entity that is to be unpacked: `wanted`, unless that is 0 or may not be kept. */
uint32_t cw_cell_claim_id(cw_cell *cell, uint32_t wanted);
/* How many more entities fit, other than players. */
uint32_t cw_cell_room(const cw_cell *cell);
/* Whether a save's ids are certain to mean nothing else, once these many entities are gone. */
bool cw_cell_is_empty_but_for(const cw_cell *cell, uint32_t count);
/* Removes the entities with these ids. Only the traps of others hear of it. */
void cw_cell_clear(cw_cell *cell, const cw_u32_array *ids);
/* For a cell that is empty: it takes over the save's counters and the order of its slots, and moves
 * its clock on to the save's time if that is later. */
void cw_cell_resume_from(cw_cell *cell, const cw_saved_space *saved);
/* Unpacks and joins them all. If it fails, it leaves none. */
bool cw_space_restore(cw_cell *cell, cw_saved_space *saved, const cw_unpacking *terms,
                      cw_error *error);
