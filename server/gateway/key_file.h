/* The server's lasting key, in `server.key` under its data folder. cw_key_format gives the text of
 * the public half, which clients pin. */
#pragma once

#include "common/wire/keys.h"

/* Creates the folder and the key if they are missing, for their owner alone. A file that cannot be
 * read, or that others can, is an error, and is left as it is. */
bool cw_key_file_load_or_create(const char *data_folder, cw_key_pair *key, cw_error *error);
/* Such a file at any path, which must exist. */
bool cw_key_file_load(const char *path, cw_key_pair *key, cw_error *error);
