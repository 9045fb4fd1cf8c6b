/* What packing and unpacking need of the rest of this folder. */
#pragma once

#include "server/cell/internal.h"
#include "server/cell/pack.h"
#include "server/witness/tape.h"

/* pack.c */
/* But for its flags. */
void cw_tape_traits(cw_tape tape, cw_body_traits *traits);

/* unpack.c */
void cw_entity_take_limits(cw_cell *cell, cw_entity *entity, const cw_packed_entity *packed);
/* 0 for nobody. */
uint32_t cw_unpacked_id(const cw_unpacking *terms, uint32_t id);
bool cw_check_packed_model(const cw_packed_entity *packed, const cw_level *level, cw_error *error);

/* timers.c and traps.c. A description borrows the user data, and a restoration takes it. */
void cw_timers_describe(const cw_cell *cell, const cw_entity *entity, cw_packed_entity *packed);
void cw_timers_restore(cw_cell *cell, cw_entity *entity, cw_packed_timer packed, bool owes_think);
void cw_traps_describe(const cw_cell *cell, const cw_entity *entity, cw_packed_entity *packed);
/* Returns the key that cw_traps_hold takes. */
uint32_t cw_traps_restore(cw_cell *cell, cw_entity *owner, uint32_t id, double range, double height,
                          cw_value user_data);
/* The entity is in it, and has been announced. */
void cw_traps_hold(cw_cell *cell, uint32_t key, cw_entity *entity);
void cw_traps_remove_own(cw_cell *cell, cw_entity *entity);
