#include "common/schema/schema.h"

#include <sodium.h>
#include <stdio.h>

#include "common/schema/load/loader.h"

/* Before the world's, whose parents may be named by these files' classnames. */
static void read_stock_definitions(cw_loader *loader) {
    CW_EACH_CHILD(entry, loader->stock_list) {
        cw_definition *definition = cw_read_stock_definition(loader, entry->name, entry->source);
        if (!definition) {
            continue;
        }
        cw_note_stock_class(loader, definition->name, definition);
        for (uint32_t i = 0; i < definition->classnames.count; i++) {
            cw_note_stock_class(loader, definition->classnames.items[i], definition);
        }
    }
}

static void read_types(cw_loader *loader) {
    uint32_t count = loader->listed.count;
    loader->types = cw_arena_alloc(loader->arena, count * sizeof *loader->types);
    loader->schema->types = loader->types;
    loader->schema->type_count = count;
    for (uint32_t i = 0; i < count; i++) {
        const cw_xml *entry = loader->listed.items[i].entry;
        bool is_stock = i >= loader->own_type_count;
        loader->types[i] = (cw_entity_type){.name = cw_keep(loader, entry->name),
                                            .index = i,
                                            .source = entry->source,
                                            .is_stock = is_stock};
        loader->listed.items[i].definition =
            is_stock ? cw_find_stock_class(loader, entry->name)
                     : cw_read_definition(loader, CW_DEFINES_ENTITY, entry->name, entry->source);
    }
    cw_read_component_list(loader);
    for (uint32_t i = 0; i < count; i++) {
        cw_flatten(loader, &loader->types[i], loader->listed.items[i].definition);
    }
}

static void free_loader(cw_loader *loader) {
    for (uint32_t i = 0; i < loader->definitions.count; i++) {
        cw_definition_free(loader->definitions.items[i]);
    }
    cw_array_free(&loader->definitions);
    cw_array_free(&loader->aliases);
    cw_array_free(&loader->listed);
    cw_array_free(&loader->def_folders);
    cw_array_free(&loader->stock_classes);
    cw_arena_free(&loader->scratch);
}

cw_schema *cw_schema_load_with(const char *world, cw_schema_options options,
                               cw_problems *problems) {
    if (sodium_init() < 0) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, world, 0, "libsodium could not start");
        return NULL;
    }
    cw_schema_storage *storage = cw_alloc(1, sizeof *storage);
    cw_loader loader = {.storage = storage,
                        .schema = &storage->schema,
                        .arena = &storage->arena,
                        .problems = problems};
    storage->schema.root = cw_keep(&loader, *world ? world : ".");
    bool has_list = cw_read_extends(&loader, options.extends) && cw_read_layout(&loader);
    cw_warn_of_misnamed_files(&loader);
    if (has_list) {
        cw_read_aliases(&loader);
        read_stock_definitions(&loader);
        read_types(&loader);
        cw_assign_classnames(&loader);
        cw_apply_client_names(&loader);
        cw_decide_parts(&loader);
        if (!cw_path_is_folder(storage->schema.script_folder[CW_ROLE_CLIENT])) {
            cw_schema_use_bots(&storage->schema);
        }
        cw_review_unused_files(&loader);
    }
    if (has_list && !loader.error_count && options.inspect) {
        options.inspect(options.context, &loader);
    }
    free_loader(&loader);
    if (!has_list || loader.is_list_broken || (loader.error_count && !options.tolerates_errors)) {
        cw_schema_free(&storage->schema);
        return NULL;
    }
    return &storage->schema;
}

cw_schema *cw_schema_load(const char *world, cw_problems *problems) {
    return cw_schema_load_with(world, (cw_schema_options){0}, problems);
}

void cw_schema_free(cw_schema *schema) {
    if (!schema) {
        return;
    }
    cw_schema_storage *storage = (cw_schema_storage *)schema;
    for (uint32_t i = 0; i < storage->defaults.count; i++) {
        cw_value_free(&storage->defaults.items[i]);
    }
    cw_array_free(&storage->defaults);
    cw_arena_free(&storage->arena);
    free(storage);
}

const cw_entity_type *cw_find_type(const cw_schema *schema, const char *name) {
    uint32_t index = cw_name_map_get(&schema->type_names, name);
    return index == CW_NOT_FOUND ? NULL : &schema->types[index];
}

const cw_entity_type *cw_find_class(const cw_schema *schema, const char *classname) {
    uint32_t index = cw_name_map_get(&schema->type_names, classname);
    char folded[CW_MAX_NAME_SIZE + 2]; /* what is cut short is still too long to match */
    if (index == CW_NOT_FOUND) {
        snprintf(folded, sizeof folded, "%s", classname);
        index = cw_name_map_get(&schema->classnames, cw_fold_case(folded));
    }
    return index == CW_NOT_FOUND ? NULL : &schema->types[index];
}

const cw_property *cw_find_property(const cw_entity_type *type, const char *name) {
    uint32_t index = cw_name_map_get(&type->property_names, name);
    return index == CW_NOT_FOUND ? NULL : &type->properties[index];
}

const cw_method *cw_find_method(const cw_entity_type *type, cw_role role, const char *name) {
    uint32_t index = cw_name_map_get(&type->method_names[role], name);
    return index == CW_NOT_FOUND ? NULL : &type->methods[role][index];
}

const cw_component *cw_find_component(const cw_entity_type *type, const char *name) {
    for (uint32_t i = 0; i < type->component_count; i++) {
        if (!strcmp(type->components[i].name, name)) {
            return &type->components[i];
        }
    }
    return NULL;
}
