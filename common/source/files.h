/* The few things that loaders ask of the file system. */
#pragma once

#include "common/core/arena.h"
#include "common/core/buffer.h"
#include "common/core/error.h"

typedef CW_ARRAY(const char *) cw_file_names;

char *cw_join_path(cw_arena *arena, const char *folder, const char *name);
bool cw_path_exists(const char *path);
bool cw_path_is_file(const char *path);
bool cw_path_is_folder(const char *path);
/* Refuses anything but a regular file, since reading a pipe or a device may never end. */
bool cw_read_regular_file(const char *path, size_t limit, cw_buffer *out, cw_error *error);
/* Empty if the folder cannot be read. The caller frees the array; the arena holds the names. */
cw_file_names cw_list_folder(cw_arena *arena, const char *folder);
/* For a path that does not exist, "; X differs only in case..." or "; X has .txt added...", if
 * that is why. Otherwise "". */
const char *cw_misnaming_hint(cw_arena *arena, const char *path);
/* Makes a folder, and those above it. */
bool cw_make_folders(const char *folder, cw_error *error);
/* Makes a data folder, and those above it, for this user alone. */
bool cw_make_private_folders(const char *folder, cw_error *error);
/* Makes the names in a folder last through a power cut. */
void cw_sync_folder(const char *folder);
