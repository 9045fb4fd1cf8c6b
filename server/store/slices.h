/* Parts and patches taken apart, without holding their values. */
#pragma once

#include "server/store/layout.h"
#include "server/store/part.h"

#define CW_EACH_PART(role) for (cw_role role = CW_ROLE_CELL; (role) < CW_ROLE_COUNT; (role)++)

/* Bytes that someone else owns. An empty slice is absent, since any encoding takes a byte. */
typedef struct cw_slices {
    const cw_entity_type *type;
    cw_bytes states[CW_ROLE_COUNT]; /* with their sizes in front */
    cw_bytes *values;               /* indexed like the type's properties */
} cw_slices;

cw_slices cw_slices_create(const cw_entity_type *type, cw_arena *arena);
/* Lays a part or a patch over what is there. False if it is malformed. */
bool cw_slices_read(cw_slices *slices, cw_role role, cw_bytes part, bool is_patch);
/* Gives defaults to all that the role's part lacks. */
void cw_slices_complete(cw_slices *slices, cw_role role, cw_arena *arena);
/* For a whole part they must be complete. */
void cw_slices_write(const cw_slices *slices, cw_role role, bool as_patch, cw_buffer *out);

cw_bytes cw_encode_in_arena(const cw_type *type, const cw_value *value, cw_arena *arena);
