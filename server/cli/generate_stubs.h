/* Stubs of the script API and of a world's types, for editors and mypy. Each function returns an
 * exit status, and prints what went wrong. */
#pragma once

#include "server/cli/world.h"

/* Also prints the folder of each role. */
int cw_generate_stubs(const cw_world *world, const char *folder);
/* Into the world's own .stubs, where its editor settings look. */
int cw_refresh_stubs(const cw_world *world, const char *command);
/* Refreshes those, and runs mypy on each role's scripts. */
int cw_check_types(const cw_world *world, const char *command);
