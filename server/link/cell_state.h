/* A cell part as its base holds it: what it is made from, and what is left when it ends. */
#pragma once

#include "common/core/vector.h"
#include "server/link/mailbox.h"

typedef struct cw_indexed_value {
    uint32_t index; /* of the property */
    cw_value value;
} cw_indexed_value;

/* A zeroed one is a part with its defaults, at the default space's start. It owns its parts. */
typedef struct cw_cell_state {
    CW_ARRAY(cw_indexed_value) values;
    bool has_position, has_direction;
    cw_vec3 position;
    cw_direction direction;
    bool is_proxy;
    int64_t database_id, epoch; /* of the row that its base lends it, or 0 */
    bool was_loaded;

    /* Its space: a new one; or else that of the entity `nearby`; or else `space`, if that exists;
     * or else the default one. */
    bool has_new_space;
    char *level; /* of the new space, or NULL */
    uint32_t nearby, space;
} cw_cell_state;

void cw_cell_state_write(cw_buffer *out, const cw_entity_type *type, const cw_cell_state *state);
cw_cell_state cw_cell_state_read(cw_bytes bytes, const cw_entity_type *type);
void cw_cell_state_free(cw_cell_state *state);
