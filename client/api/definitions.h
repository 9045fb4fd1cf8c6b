/* The inside of a cw_definitions, for programs that have loaded the schema themselves. */
#pragma once

#include "client/include/cellwright/client.h"
#include "client/level/levels.h"

struct cw_definitions {
    const cw_schema *schema;
    cw_levels *levels;
    bool owns_schema;
};

/* The schema must outlive them. `own_level` is the `level` in this side's own settings, or NULL:
 * unlike a name that only the server gives, it may lie outside the world's folder. */
cw_definitions *cw_definitions_of_schema(const cw_schema *schema, const char *own_level);
