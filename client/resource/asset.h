/* Reading a file from the assets folder, under a name that a server may have chosen. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/error.h"

enum {
    CW_MAX_ASSET_NAME_SIZE = 1024
};

/* Whether the name is a relative path that cannot climb out of a folder. Does no I/O. */
bool cw_asset_name_check(const char *name, size_t size, cw_error *error);
/* Reads an ordinary file that lies inside `folder` once links are followed. Blocks. */
bool cw_asset_read(const char *folder, const char *name, size_t max_size, cw_buffer *out,
                   cw_error *error);

/* The same two checks for any folder, which errors call `folder_label`. The caller frees the path.
 */
bool cw_name_check(const char *name, size_t size, const char *folder_label, cw_error *error);
char *cw_path_inside(const char *folder, const char *name, const char *folder_label,
                     cw_error *error);
