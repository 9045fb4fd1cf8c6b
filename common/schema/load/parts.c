/* Which of the client, cell and base parts each type has, and where their scripts are. */
#include <stdio.h>

#include "common/schema/load/loader.h"

/* A role's folder, listed once. */
typedef struct script_folder {
    const char *path;
    cw_file_names files;
    cw_name_map exact, folded; /* to indices in `files` */
} script_folder;

typedef struct script_name {
    char text[CW_MAX_NAME_SIZE + sizeof "components/.py"];
} script_name;

typedef struct role_scripts {
    script_folder own, stock;
} role_scripts;

static script_name name_script(const char *prefix, const char *type_name) {
    script_name name;
    snprintf(name.text, sizeof name.text, "%s%s.py", prefix, type_name);
    return name;
}

static script_folder list_scripts(cw_loader *loader, const char *path) {
    cw_arena *arena = &loader->scratch;
    script_folder folder = {.path = path, .files = cw_list_folder(arena, path)};
    for (uint32_t i = 0; i < folder.files.count; i++) {
        const char *name = folder.files.items[i];
        cw_name_map_add(&folder.exact, arena, name, i);
        cw_name_map_add(&folder.folded, arena, cw_fold_case(cw_arena_copy_string(arena, name)), i);
    }
    return folder;
}

static bool has_script(const script_folder *folder, const char *type_name) {
    script_name name = name_script("", type_name);
    return cw_name_map_get(&folder->exact, name.text) != CW_NOT_FOUND;
}

static const char *find_script(cw_loader *loader, const script_folder *folder,
                               const char *type_name) {
    const char *parent = folder->path;
    script_name name = name_script("", type_name);
    if (has_script(folder, type_name)) {
        const char *path = cw_join_path(loader->arena, parent, name.text);
        if (cw_path_is_file(path)) {
            return path;
        }
        cw_load_error(loader, (cw_source){path, 0}, "a script must be a regular file");
        return NULL;
    }
    uint32_t other = cw_name_map_get(&folder->folded, cw_fold_case(name.text));
    if (other < folder->files.count) {
        cw_source source = {cw_join_path(&loader->scratch, parent, folder->files.items[other]), 0};
        cw_load_warning(loader, source, "this is not used for %s: it differs in case from %s.py",
                        type_name, type_name);
    }
    return NULL;
}

/* Whether the definition alone gives the role something to do. */
static bool has_members(const cw_entity_type *type, int role) {
    static const unsigned flags[CW_ROLE_COUNT] = {CW_TO_ANY_CLIENT, CW_ON_CELL, CW_ON_BASE};
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (type->properties[i].flags & flags[role]) {
            return true;
        }
    }
    return type->method_count[role] || (role == CW_ROLE_CLIENT && type->exposed_method_count) ||
           (role != CW_ROLE_BASE && type->volatile_info.is_declared);
}

/* A type without a script of its own runs its nearest ancestor's. */
static bool inherits_script(const role_scripts *scripts, const cw_entity_type *type) {
    bool is_found = has_script(&scripts->own, type->name) ||
                    (type->is_stock && has_script(&scripts->stock, type->name));
    for (uint32_t i = 0; i < type->ancestor_count && !is_found; i++) {
        is_found = has_script(i < type->own_ancestor_count ? &scripts->own : &scripts->stock,
                              type->ancestors[i]);
    }
    return is_found;
}

/* The `player` setting, with its default. */
static const char *name_of_player(cw_loader *loader) {
    cw_source source;
    const char *name = cw_read_setting(loader, "player", &source);
    for (uint32_t i = 0; !source.line && i < loader->schema->type_count; i++) {
        if (!strcmp(loader->types[i].name, "Avatar")) {
            return "Avatar";
        }
    }
    return source.line ? name : "Player";
}

static void apply_our_rule(cw_entity_type *type, const role_scripts *folders, bool is_player) {
    bool client = inherits_script(&folders[CW_ROLE_CLIENT], type);
    bool cell = inherits_script(&folders[CW_ROLE_CELL], type);
    bool base = inherits_script(&folders[CW_ROLE_BASE], type);
    type->has_part[CW_ROLE_CLIENT] =
        client || is_player || has_members(type, CW_ROLE_CLIENT) || type->client_type != type;
    type->has_part[CW_ROLE_CELL] =
        cell || (base ? has_members(type, CW_ROLE_CELL) : !client || is_player);
    type->has_part[CW_ROLE_BASE] = base;
}

static void apply_engine_rule(cw_entity_type *type, bool set_has_scripts) {
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        const cw_entity_type *owner = role == CW_ROLE_CLIENT ? type->client_type : type;
        type->has_part[role] =
            set_has_scripts ? owner->script[role] != NULL : has_members(type, role);
    }
    if (!set_has_scripts && !type->has_part[CW_ROLE_BASE]) {
        type->has_part[CW_ROLE_CELL] = true;
    }
}

/* What entities.xml or <Distribution> says outright overrides every rule. */
static void apply_statements(cw_loader *loader, cw_entity_type *type) {
    static const char *const attributes[CW_ROLE_COUNT] = {"hasClient", "hasCell", "hasBase"};
    static const char *const tags[CW_ROLE_COUNT] = {"Client", "Cell", "Base"};
    const cw_listed_type *listed = &loader->listed.items[type->index];
    const cw_xml *distribution =
        listed->definition && !cw_is_kbengine(loader) ? listed->definition->distribution : NULL;
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        const char *attribute = cw_xml_attribute(listed->entry, attributes[role]);
        cw_xml stated = {
            .name = attributes[role], .text = attribute, .source = listed->entry->source};
        type->has_part[role] =
            cw_read_flag(loader, attribute ? &stated : cw_xml_child(distribution, tags[role]),
                         type->has_part[role]);
    }
    if (listed->group != CW_GROUP_NONE) {
        type->has_part[CW_ROLE_CLIENT] = listed->group == CW_GROUP_CLIENT_SERVER;
    }
}

static role_scripts list_role(cw_loader *loader, int role) {
    const char *own = loader->schema->script_folder[role];
    const char *stock = loader->schema->stock_scripts;
    role_scripts scripts = {.own = list_scripts(loader, own)};
    if (stock) {
        scripts.stock =
            list_scripts(loader, cw_join_path(&loader->scratch, stock, strrchr(own, '/') + 1));
    }
    return scripts;
}

void cw_decide_parts(cw_loader *loader) {
    role_scripts folders[CW_ROLE_COUNT];
    bool set_has_scripts = false;
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        folders[role] = list_role(loader, role);
        for (uint32_t i = 0; i < loader->schema->type_count; i++) {
            cw_entity_type *type = &loader->types[i];
            type->script[role] = find_script(loader, &folders[role].own, type->name);
            if (!type->script[role] && type->is_stock) {
                type->script[role] = find_script(loader, &folders[role].stock, type->name);
            }
            set_has_scripts |= type->script[role] != NULL;
        }
    }
    const char *player = name_of_player(loader);
    for (uint32_t i = 0; i < loader->schema->type_count; i++) {
        if (cw_is_own_dialect(loader)) {
            apply_our_rule(&loader->types[i], folders, !strcmp(loader->types[i].name, player));
        } else {
            apply_engine_rule(&loader->types[i], set_has_scripts);
        }
        apply_statements(loader, &loader->types[i]);
    }
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        cw_array_free(&folders[role].own.files);
        cw_array_free(&folders[role].stock.files);
    }
}

void cw_decide_component_parts(cw_loader *loader, cw_entity_type *component) {
    script_name name = name_script("components/", component->name);
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        const char *path =
            cw_join_path(loader->arena, loader->schema->script_folder[role], name.text);
        component->script[role] = cw_path_is_file(path) ? path : NULL;
        component->has_part[role] = component->script[role] || has_members(component, role);
    }
}
