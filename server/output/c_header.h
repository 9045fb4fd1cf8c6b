/* A C header that gives typed access to what clients see of a world. See docs/c-client.md. */
#pragma once

#include <stdio.h>

#include "common/schema/schema.h"

void cw_c_header_write(FILE *out, const cw_schema *schema);
