/* Hit tests against the world as a player's client was showing it. */
#pragma once

#include "server/cell/player.h"
#include "server/physics/history.h"

/* The moment of the call that its client is making, or else of its latest input, but no further
 * back than movement.rewind_seconds. The present if there is neither. */
cw_rewind cw_player_rewind(const cw_cell *cell, const cw_entity *player);
/* How far back that is, in seconds. */
double cw_rewind_seconds(const cw_cell *cell, cw_rewind rewind);
/* The one in force for scripts' traces. It is the present again when a tick ends. */
cw_rewind *cw_cell_rewind(cw_cell *cell);
