/* What a world gives the TypeScript client. */
#pragma once

#include "server/cli/world.h"

/* The starting level's solids as JSON, or NULL if there is none or after adding an error. The
 * caller frees it. */
char *cw_world_level_json(const cw_world *world, cw_problems *problems);
/* Writes world.ts, and level.json if there is a level. Prints their paths; returns a status. */
int cw_generate_ts(const cw_world *world, const char *folder);
