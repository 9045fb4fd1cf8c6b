/* What a server holds that must never reach a player. */
#pragma once

#include "server/cli/world.h"

#include "common/source/files.h"

/* The paths of the keys and credentials that the settings name. The caller frees the array. */
cw_file_names cw_secret_files(cw_arena *arena, const cw_world *world);
/* Fails if serving that folder would give away those, the world's settings or scripts, the data
 * folder or the key file. The last two may be NULL. */
bool cw_check_page_folder(const char *page, const cw_world *world, const char *data,
                          const char *key_file, cw_error *error);
