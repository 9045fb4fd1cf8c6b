#include "client/api/definitions.h"

#include <stdio.h>
#include <string.h>

static void list_errors(const cw_problems *problems, char *out, size_t size) {
    out[0] = 0;
    for (uint32_t i = 0; i < problems->list.count; i++) {
        if (problems->list.items[i].severity == CW_SEVERITY_ERROR) {
            size_t used = strlen(out);
            char *text = cw_problem_text(&problems->list.items[i]);
            snprintf(out + used, size - used, "%s%s", used ? "\n" : "", text);
            free(text);
        }
    }
}

cw_definitions *cw_definitions_of_schema(const cw_schema *schema, const char *own_level) {
    cw_definitions *definitions = cw_alloc(1, sizeof *definitions);
    definitions->schema = schema;
    definitions->levels = cw_levels_create(schema, own_level);
    return definitions;
}

cw_definitions *cw_definitions_load(const char *world, char *error, size_t error_size) {
    cw_problems problems = {0};
    cw_schema *schema = cw_schema_load(world, &problems);
    if (error_size) {
        list_errors(&problems, error, error_size);
    }
    cw_problems_free(&problems);
    if (!schema) {
        return NULL;
    }
    cw_definitions *definitions = cw_definitions_of_schema(schema, NULL);
    definitions->owns_schema = true;
    return definitions;
}

void cw_definitions_free(cw_definitions *definitions) {
    if (!definitions) {
        return;
    }
    cw_levels_free(definitions->levels);
    if (definitions->owns_schema) {
        cw_schema_free((cw_schema *)definitions->schema);
    }
    free(definitions);
}
