/* A role's part of a stored entity: the role's own state, sized, and then the value of each
 * property that the role stores, in the type's order and in the wire's encoding. The store migrates
 * parts when it opens, so a role only ever sees those of the present definitions. */
#pragma once

#include "common/schema/codec.h"
#include "common/schema/schema.h"

static inline cw_role cw_home_of(const cw_property *property) {
    return property->flags & CW_ON_BASE ? CW_ROLE_BASE : CW_ROLE_CELL;
}

static inline bool cw_part_holds(cw_role role, const cw_property *property) {
    return property->is_persistent && cw_home_of(property) == role;
}

/* `values` is indexed like the type's properties. `state` is whatever else the role keeps, such as
 * a position. It is empty in a part that a migration made. */
void cw_part_write(const cw_entity_type *type, cw_role role, cw_bytes state, const cw_value *values,
                   cw_buffer *out);
/* Frees and replaces those of `values` that the part holds. FIXED_DICT fields that are not
 * persistent get their defaults. An empty part changes nothing. False if it is malformed. */
bool cw_part_read(const cw_entity_type *type, cw_role role, cw_bytes part, cw_bytes *state,
                  cw_value *values);

/* A patch is any number of these, and a later one wins. What a new part lacks gets its default. */
static inline void cw_patch_state(cw_buffer *patch, cw_bytes state) {
    cw_write_u8(patch, 0);
    cw_write_sized(patch, state);
}

static inline void cw_patch_value(cw_buffer *patch, const cw_property *property,
                                  const cw_value *value) {
    cw_write_varint(patch, property->index + 1);
    cw_value_encode(property->type, value, patch);
}
