/* What the TypeScript client needs of a world, as JSON. The caller frees the text. */
#pragma once

#include "common/level/level.h"
#include "common/schema/schema.h"

/* The types that have a client part, without their server-only members. The format is
 * `Definitions` in client/web/src/schema/definitions.ts. */
char *cw_definitions_json(const cw_schema *schema);
/* The level's solids alone: `Level` in client/web/src/prediction/level.ts. */
char *cw_level_json(const cw_level *level);

/* Whether a client holds this property of one of its types. */
static inline bool cw_client_holds(const cw_entity_type *type, const cw_property *property) {
    return cw_is_client_only(type) || property->wire_index != CW_NOT_ON_WIRE;
}

/* A type that clients see as another is not one of theirs. */
static inline bool cw_is_client_type(const cw_entity_type *type) {
    return type->has_part[CW_ROLE_CLIENT] && type->client_type == type;
}
