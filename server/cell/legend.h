/* What the type numbers and values of packed entities meant, written once beside them, so that they
 * can be read after the definitions have changed. */
#pragma once

#include "common/core/arena.h"
#include "server/cell/pack.h"
#include "server/store/layout.h"

typedef struct cw_legend_type {
    const cw_entity_type *type; /* as it is now */
    cw_layout layout;           /* as it was */
    const cw_property **heirs;
} cw_legend_type;

struct cw_legend {
    CW_ARRAY(cw_legend_type) types;
    cw_id_map place_of_number; /* by the number plus 1 */
    cw_arena arena;
};

void cw_legend_write(const cw_schema *schema, const cw_entity *const *entities, uint32_t count,
                     cw_buffer *out);
/* Fails if it is damaged, or if a type has gone. Free it either way. */
bool cw_legend_read(const cw_schema *schema, cw_reader *reader, cw_legend *legend, cw_error *error);
/* NULL for a number that it lacks. */
const cw_legend_type *cw_legend_find(const cw_legend *legend, uint32_t number);
void cw_legend_free(cw_legend *legend);
