#pragma once

#include "server/cell/cell.h"

/* Replaces `hooks.handled` between two ticks, and brings every entity into line with it. The old
 * array must still be there. */
void cw_cell_change_handled(cw_cell *cell, const uint32_t *handled);
