#pragma once

#include "server/cli/world.h"

/* Writes world.h. Returns an exit status. */
int cw_generate_c(const cw_world *world, const char *folder);
