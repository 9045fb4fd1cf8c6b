/* Small files in the data folder that only their owner may read. */
#pragma once

#include "common/core/error.h"

typedef struct cw_secret_file {
    const char *name;
    const char *description; /* for errors: "the server's key" */
} cw_secret_file;

typedef struct cw_secret_text {
    char text[513];
} cw_secret_text;

/* Creates the folder and the file if they are missing. `make` gives the file's one line. */
bool cw_secret_file_ensure(const char *folder, cw_secret_file file,
                           void (*make)(cw_secret_text *line), cw_error *error);
/* The text has no byte order mark, and is empty if the file is too long or is not text. A file that
 * others can read is an error. */
bool cw_secret_file_read(const char *folder, cw_secret_file file, cw_secret_text *out,
                         cw_error *error);
