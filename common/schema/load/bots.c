/* The other engines keep their bots' scripts apart from their clients'. */
#include "common/schema/load/loader.h"

bool cw_schema_use_bots(cw_schema *schema) {
    if (schema->dialect == CW_DIALECT_CELLWRIGHT || schema->uses_bots) {
        return false;
    }
    cw_arena *arena = &((cw_schema_storage *)schema)->arena;
    const char *folder = cw_join_path(arena, schema->scripts,
                                      schema->dialect == CW_DIALECT_KBENGINE ? "bots" : "bot");
    if (!cw_path_is_folder(folder)) {
        return false;
    }
    schema->uses_bots = true;
    schema->script_folder[CW_ROLE_CLIENT] = folder;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        cw_entity_type *type = (cw_entity_type *)&schema->types[i];
        char *name = cw_format("%s.py", type->name);
        const char *path = cw_join_path(arena, folder, name);
        type->script[CW_ROLE_CLIENT] = cw_path_is_file(path) ? path : NULL;
        free(name);
    }
    return true;
}
