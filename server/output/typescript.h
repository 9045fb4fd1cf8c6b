/* A world's client-visible definitions as a TypeScript module. */
#pragma once

#include <stdio.h>

#include "common/schema/schema.h"

/* It exports the interface `World`, and the `definitions` that a client is made with. */
void cw_typescript_write(FILE *out, const cw_schema *schema);
