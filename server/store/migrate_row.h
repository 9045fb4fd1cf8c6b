/* One stored entity, from its old layout to its present type. */
#pragma once

#include "server/store/slices.h"

typedef struct cw_migration_plan {
    const cw_entity_type *type;
    cw_layout layout;
    const cw_property **heirs; /* see cw_layout_match */
} cw_migration_plan;

typedef struct cw_row_content {
    cw_bytes parts[CW_ROLE_COUNT];
    cw_bytes kept; /* the values that no part holds any longer, newest first */
} cw_row_content;

/* Replaces `content`, and gives its values in `slices`. The arena holds both. The error starts with
 * the property's name, if one is to blame. */
bool cw_migrate_row(const cw_migration_plan *plan, cw_row_content *content, cw_slices *slices,
                    cw_arena *arena, cw_error *error);
