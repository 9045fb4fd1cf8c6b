/* A temporary folder, for the parsers that read files. It goes when the run ends well. */
#pragma once

#include "common/core/buffer.h"
#include "common/source/files.h"

/* The caller frees it. */
char *fuzz_scratch_path(const char *name);
/* Makes the folders above it. Does nothing if a file or a folder is in the way. */
void fuzz_write_file(const char *path, cw_bytes bytes);
void fuzz_remove_tree(const char *path);
/* In order, and without those that start with a dot. The caller frees the array. */
cw_file_names fuzz_list_folder(cw_arena *arena, const char *folder);

/* A file may name others. While this is on, the product reads only those in the temporary folder
 * and the stock classes, so that a finding depends on nothing else of the machine. */
void fuzz_confine_reading(bool is_confined);
