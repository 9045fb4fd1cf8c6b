#pragma once

#include <stdio.h>

/* Writes one file of `cellwright generate`, and prints its path. Returns an exit status. */
int cw_write_generated(const char *folder, const char *name, void (*write)(FILE *, const void *),
                       const void *content);
