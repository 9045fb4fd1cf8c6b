/* Where a world keeps its definitions, whose dialect they are in, and which types they list. */
#include "common/schema/load/loader.h"

static bool holds(cw_loader *loader, const char *folder, const char *name) {
    return cw_path_exists(cw_join_path(&loader->scratch, folder, name));
}

static void use_folders(cw_loader *loader, const char *defs, const char *scripts) {
    static const char *const roles[CW_ROLE_COUNT] = {"client", "cell", "base"};
    cw_array_push(&loader->def_folders, defs);
    loader->schema->scripts = scripts;
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        loader->schema->script_folder[role] = cw_join_path(loader->arena, scripts, roles[role]);
    }
}

static const char *find_engine_scripts(cw_loader *loader, const char *world) {
    const char *candidates[] = {cw_join_path(loader->arena, world, "scripts"), world,
                                cw_join_path(loader->arena, world, "res/scripts")};
    for (size_t i = 0; i < CW_COUNT_OF(candidates); i++) {
        if (holds(loader, candidates[i], "entity_defs") ||
            (candidates[i] != world && holds(loader, candidates[i], "entities.xml"))) {
            return candidates[i];
        }
    }
    return NULL;
}

static const char *explain_no_world(cw_loader *loader, const char *world, const char *defs) {
    if (holds(loader, world, "entities.xml")) {
        return "; name the folder above this one";
    }
    const char *hint = cw_name_hint(loader, defs);
    return *hint || !holds(loader, world, "world.toml")
               ? hint
               : "; to use only the stock types, put extends = \"stock\" at the top of world.toml";
}

static void report_no_world(cw_loader *loader, const char *world, const char *defs) {
    cw_source source = {world, 0};
    if (!cw_path_is_folder(world)) {
        cw_load_error(loader, source, "%s",
                      cw_path_exists(world) ? "a world is a folder, and this is a file"
                                            : "there is no such folder");
    } else {
        cw_load_error(loader, source,
                      "this is not a world: it has no defs/entities.xml or scripts/entities.xml%s",
                      explain_no_world(loader, world, defs));
    }
}

/* Returns the folder that should hold entities.xml, or NULL. */
static const char *find_folders(cw_loader *loader, const char *world) {
    const char *defs = cw_join_path(loader->arena, world, "defs");
    const char *scripts =
        holds(loader, defs, "entities.xml") ? NULL : find_engine_scripts(loader, world);
    if (scripts) {
        loader->schema->dialect = CW_DIALECT_BIGWORLD;
        use_folders(loader, cw_join_path(loader->arena, scripts, "entity_defs"), scripts);
        return scripts;
    }
    if (!cw_path_is_folder(loader->stock_defs ? world : defs)) {
        report_no_world(loader, world, defs);
        return NULL;
    }
    use_folders(loader, defs, cw_join_path(loader->arena, world, "entities"));
    return defs;
}

static cw_group group_of(const cw_xml *element) {
    if (!strcmp(element->name, "ClientServerEntities")) {
        return CW_GROUP_CLIENT_SERVER;
    }
    return strcmp(element->name, "ServerOnlyEntities") ? CW_GROUP_NONE : CW_GROUP_SERVER_ONLY;
}

/* `cellwright pack` leaves out the files that would tell, and says it outright. */
static bool read_stated_engine(cw_loader *loader, const cw_xml *list) {
    const char *engine = list ? cw_xml_attribute(list, "engine") : NULL;
    if (!engine) {
        return false;
    }
    if (!strcmp(engine, "kbengine")) {
        loader->schema->dialect = CW_DIALECT_KBENGINE;
    }
    loader->puts_own_members_first = cw_xml_attribute(list, "ownMembersFirst") != NULL;
    return true;
}

static void decide_engine(cw_loader *loader, const cw_xml *list) {
    const char *scripts = loader->schema->scripts;
    bool is_kbengine = holds(loader, scripts, "entity_defs/types.xml") ||
                       holds(loader, scripts, "entity_defs/components");
    CW_EACH_CHILD(entry, list) {
        if (group_of(entry) != CW_GROUP_NONE) {
            return;
        }
        is_kbengine |= cw_xml_attribute(entry, "hasClient") || cw_xml_attribute(entry, "hasCell") ||
                       cw_xml_attribute(entry, "hasBase");
    }
    /* The order of members reaches the wire, so scripts must have no say in it. */
    loader->puts_own_members_first = is_kbengine;
    if (is_kbengine || holds(loader, scripts, "base/kbemain.py") ||
        holds(loader, scripts, "cell/kbemain.py") || holds(loader, scripts, "client/kbemain.py")) {
        loader->schema->dialect = CW_DIALECT_KBENGINE;
    }
}

static void list_type(cw_loader *loader, const cw_xml *entry, cw_group group) {
    cw_name_map *names = &loader->schema->type_names;
    uint32_t earlier = cw_name_map_get(names, entry->name);
    if (earlier != CW_NOT_FOUND) {
        cw_load_fault(loader, entry->source, "%s is already listed on line %u", entry->name,
                      loader->listed.items[earlier].entry->source.line);
    } else if (loader->listed.count == CW_MAX_ENTITY_TYPES) {
        cw_load_error(loader, (cw_source){entry->source.file, 0},
                      "more than %d entity types are listed", CW_MAX_ENTITY_TYPES);
    } else {
        cw_check_name(loader, entry);
        cw_name_map_add(names, loader->arena, cw_keep(loader, entry->name), loader->listed.count);
        cw_array_push(&loader->listed, (cw_listed_type){.entry = entry, .group = group});
    }
}

static void list_group(cw_loader *loader, const cw_xml *list, cw_group group) {
    CW_EACH_CHILD(child, list) {
        if (group_of(child) == group && group == CW_GROUP_NONE) {
            list_type(loader, child, group);
        } else if (group_of(child) == group) {
            CW_EACH_CHILD(entry, child) {
                list_type(loader, entry, group);
            }
        }
    }
}

static bool list_own_types(cw_loader *loader, const char *folder) {
    const char *path = cw_join_path(&loader->scratch, folder, "entities.xml");
    if (!cw_path_exists(path)) {
        const char *hint = cw_name_hint(loader, path);
        bool is_needed = !loader->stock_defs || *hint;
        if (is_needed) {
            cw_load_error(loader, (cw_source){path, 0}, "the list of entity types is missing%s",
                          hint);
        }
        return !is_needed;
    }
    const cw_xml *list = cw_read_xml(loader, path);
    if (!cw_is_own_dialect(loader) && !read_stated_engine(loader, list)) {
        decide_engine(loader, list);
    }
    list_group(loader, list, CW_GROUP_CLIENT_SERVER);
    list_group(loader, list, CW_GROUP_NONE);
    list_group(loader, list, CW_GROUP_SERVER_ONLY);
    loader->is_list_broken = !list;
    loader->own_type_count = loader->listed.count;
    return true;
}

static bool list_stock_types(cw_loader *loader) {
    if (!cw_is_own_dialect(loader)) {
        cw_load_error(loader, (cw_source){loader->schema->root, 0},
                      "a BigWorld or KBEngine folder cannot extend stock; that takes a world with "
                      "defs/ and entities/");
        return false;
    }
    cw_array_push(&loader->def_folders, loader->stock_defs);
    loader->stock_list =
        cw_read_xml(loader, cw_join_path(&loader->scratch, loader->stock_defs, "entities.xml"));
    CW_EACH_CHILD(entry, loader->stock_list) {
        if (cw_name_map_get(&loader->schema->type_names, entry->name) == CW_NOT_FOUND) {
            list_type(loader, entry, CW_GROUP_NONE);
        }
    }
    return true;
}

bool cw_read_layout(cw_loader *loader) {
    const char *folder = find_folders(loader, loader->schema->root);
    return folder && list_own_types(loader, folder) &&
           (!loader->stock_defs || list_stock_types(loader));
}
