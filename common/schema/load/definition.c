/* Finding and reading one .def file, with the files that it draws on. */
#include <math.h>
#include <stdio.h>

#include "common/schema/load/literal.h"
#include "common/schema/load/loader.h"

#define DEFAULT_HYSTERESIS 10.0F
#define STOCK_PREFIX "stock/"

static const char *const section_tags[] = {
    "Parent",        "Implements",  "Interfaces",   "Components",     "Properties",
    "ClientMethods", "CellMethods", "BaseMethods",  "Volatile",       "LoDLevels",
    "DetailLevels",  "ClientName",  "Distribution", "TempProperties", "Persistent",
    "Classnames",    NULL};

static float read_volatile_part(cw_loader *loader, const cw_xml *block, const char *name) {
    const cw_xml *element = cw_xml_child(block, name);
    if (!element) {
        return 0;
    }
    cw_value number;
    if (cw_parse_number(element->text, &number) && cw_number_as_real(&number) < 0) {
        return cw_is_kbengine(loader) ? 0 : INFINITY;
    }
    float distance = *element->text ? cw_read_distance(loader, element, INFINITY) : INFINITY;
    return cw_is_kbengine(loader) && distance > 0 ? INFINITY : distance;
}

static cw_volatile read_volatile(cw_loader *loader, const cw_xml *block) {
    static const char *const tags[] = {"position", "yaw", "pitch", "roll", "optimized", NULL};
    cw_check_tags(loader, block, tags);
    cw_volatile info = {.is_declared = true};
    info.position = read_volatile_part(loader, block, "position");
    info.yaw = read_volatile_part(loader, block, "yaw");
    info.pitch = read_volatile_part(loader, block, "pitch");
    info.roll = read_volatile_part(loader, block, "roll");
    return info;
}

static void read_absolute_levels(cw_loader *loader, const cw_xml *block,
                                 cw_definition *definition) {
    static const char *const block_tags[] = {"level", NULL};
    static const char *const level_tags[] = {"label", "hyst", NULL};
    cw_check_tags(loader, block, block_tags);
    CW_EACH_CHILD(element, block) {
        if (strcmp(element->name, "level") != 0) {
            continue;
        }
        if (definition->level_count == CW_MAX_DETAIL_LEVELS) {
            cw_load_error(loader, element->source, "a type has at most %d detail levels",
                          CW_MAX_DETAIL_LEVELS);
            return;
        }
        cw_check_tags(loader, element, level_tags);
        const cw_xml *label = cw_xml_child(element, "label");
        cw_detail_level *level = &definition->levels[definition->level_count++];
        level->label = cw_keep(loader, label ? label->text : "");
        level->distance = cw_read_distance(loader, element, INFINITY);
        level->hysteresis =
            cw_read_distance(loader, cw_xml_child(element, "hyst"), DEFAULT_HYSTERESIS);
    }
}

static void read_cumulative_levels(cw_loader *loader, const cw_xml *block,
                                   cw_definition *definition) {
    static const char *const labels[] = {"NEAR", "MEDIUM", "FAR", NULL};
    cw_check_tags(loader, block, labels);
    float reach = 0;
    for (const char *const *label = labels; *label; label++) {
        const cw_xml *element = cw_xml_child(block, *label);
        const cw_xml *radius = cw_xml_child(element, "radius");
        const cw_xml *hysteresis = cw_xml_child(element, "hyst");
        if (!radius || !hysteresis) {
            cw_load_error(loader, block->source,
                          "<DetailLevels> needs <%s> with <radius> and <hyst>", *label);
        }
        cw_detail_level *level = &definition->levels[definition->level_count++];
        level->label = *label;
        level->distance = reach + cw_read_distance(loader, radius, 0);
        level->hysteresis = cw_read_distance(loader, hysteresis, 0);
        reach = level->distance + level->hysteresis;
    }
}

static void inherit(cw_loader *loader, cw_definition *definition, const cw_definition *from) {
    if (definition->height <= from->height) {
        definition->height = from->height + 1;
    }
    if (from->volatile_info.is_declared &&
        (from == definition->parent || !cw_is_kbengine(loader))) {
        definition->volatile_info = from->volatile_info;
    }
}

static void set_parent(cw_loader *loader, cw_definition *definition, cw_definition *parent) {
    definition->parent = parent;
    if (parent) {
        inherit(loader, definition, parent);
        definition->client_name = parent->client_name;
        definition->distribution = parent->distribution;
    }
}

static void read_parent(cw_loader *loader, cw_definition_kind kind, cw_definition *definition) {
    const cw_xml *element = cw_xml_child(definition->root, "Parent");
    if (element && *element->text) {
        set_parent(loader, definition,
                   cw_read_definition(loader, kind, element->text, element->source));
    }
}

static void read_interfaces(cw_loader *loader, const cw_xml *list, cw_definition *definition) {
    if (list && *list->text && !list->children) {
        cw_load_fault(loader, list->source, "write <Interface> %.200s </Interface> inside <%s>",
                      list->text, list->name);
    }
    CW_EACH_CHILD(element, list) {
        if (!cw_same_letters(element->name, "Interface") &&
            !cw_same_letters(element->name, "Type")) {
            cw_load_warning(loader, element->source, "<%s> is ignored; did you mean <Interface>?",
                            element->name);
            continue;
        }
        cw_definition *interface =
            *element->text
                ? cw_read_definition(loader, CW_DEFINES_INTERFACE, element->text, element->source)
                : NULL;
        if (interface) {
            inherit(loader, definition, interface);
            cw_array_push(&definition->interfaces, interface);
        }
    }
}

static void read_components(cw_loader *loader, cw_definition *definition) {
    CW_EACH_CHILD(element, cw_xml_child(definition->root, "Components")) {
        const cw_xml *type = cw_xml_child(element, "Type");
        cw_component_slot slot = {.name = cw_keep(loader, element->name)};
        slot.is_persistent = cw_read_flag(loader, cw_xml_child(element, "Persistent"), true);
        slot.definition = cw_read_definition(loader, CW_DEFINES_COMPONENT,
                                             type ? type->text : element->name, element->source);
        if (slot.definition) {
            cw_array_push(&definition->components, slot);
        }
    }
}

static void read_sections(cw_loader *loader, cw_definition_kind kind, cw_definition *definition) {
    const cw_xml *root = definition->root;
    cw_check_tags(loader, root, section_tags);
    read_parent(loader, kind, definition);
    read_interfaces(loader, cw_xml_child(root, "Implements"), definition);
    read_interfaces(loader, cw_xml_child(root, "Interfaces"), definition);
    read_components(loader, definition);
    cw_read_members(loader, definition);
    cw_read_classnames(loader, definition);

    const cw_xml *element = cw_xml_child(root, "Volatile");
    if (element) {
        definition->volatile_info = read_volatile(loader, element);
    }
    if ((element = cw_xml_child(root, "LoDLevels"))) {
        read_absolute_levels(loader, element, definition);
    } else if ((element = cw_xml_child(root, "DetailLevels"))) {
        read_cumulative_levels(loader, element, definition);
    }
    if ((element = cw_xml_child(root, "ClientName")) && !cw_is_kbengine(loader)) {
        definition->client_name = *element->text ? element : NULL;
    }
    if ((element = cw_xml_child(root, "Distribution"))) {
        definition->distribution = element;
    }
}

static const char *path_in(cw_loader *loader, const char *folder, cw_definition_kind kind,
                           const char *name) {
    static const char *const folders[] = {"", "interfaces/", "components/"};
    char relative[CW_MAX_NAME_SIZE + 64];
    snprintf(relative, sizeof relative, "%s%s.def", folders[kind], name);
    return cw_join_path(&loader->scratch, folder, relative);
}

/* The world's own file if it exists, or else the path where it is expected. */
static const char *locate(cw_loader *loader, cw_definition_kind kind, const char *name) {
    const char *expected = path_in(loader, loader->def_folders.items[0], kind, name);
    if (loader->schema->dialect != CW_DIALECT_BIGWORLD || kind == CW_DEFINES_ENTITY ||
        cw_path_exists(expected)) {
        return expected;
    }
    const char *folder = cw_join_path(&loader->scratch, loader->schema->scripts, "component_defs");
    const char *path =
        path_in(loader, folder, kind == CW_DEFINES_INTERFACE ? kind : CW_DEFINES_ENTITY, name);
    return kind == CW_DEFINES_COMPONENT || cw_path_exists(path) ? path : expected;
}

static bool is_inside_folder(const char *name) {
    return *name && *name != '/' && strlen(name) <= CW_MAX_NAME_SIZE && !strstr(name, "..") &&
           !strchr(name, '\\');
}

typedef struct wanted_file {
    cw_definition_kind kind;
    const char *name, *path;
    bool is_stock;
    cw_source used_at;
} wanted_file;

static cw_definition *add_definition(cw_loader *loader, const char *name, const char *path) {
    cw_definition *definition = cw_arena_alloc(&loader->scratch, sizeof *definition);
    cw_name_map_add(&loader->definition_paths, &loader->scratch, path, loader->definitions.count);
    cw_array_push(&loader->definitions, definition);
    definition->name = cw_keep(loader, name);
    return definition;
}

static cw_definition *find_definition(const cw_loader *loader, const char *path) {
    uint32_t index = cw_name_map_get(&loader->definition_paths, path);
    return index == CW_NOT_FOUND ? NULL : loader->definitions.items[index];
}

static cw_definition *read_file(cw_loader *loader, const wanted_file *wanted) {
    cw_definition *definition = add_definition(loader, wanted->name, wanted->path);
    cw_definition *outer = loader->reading;
    definition->is_stock = wanted->is_stock;
    definition->root = cw_read_xml(loader, wanted->path);
    definition->is_being_read = true;
    loader->reading = definition;
    loader->reading_depth++;
    read_sections(loader, wanted->kind, definition);
    loader->reading_depth--;
    loader->reading = outer;
    definition->is_being_read = false;
    return definition;
}

static cw_definition *read_wanted(cw_loader *loader, wanted_file wanted) {
    static const char *const nouns[] = {"type", "interface", "component"};
    cw_source used_at = wanted.used_at;
    if (!cw_path_exists(wanted.path)) {
        cw_load_error(loader, used_at, "the %s %s has no file %s%s", nouns[wanted.kind],
                      wanted.name, wanted.path, cw_name_hint(loader, wanted.path));
        return NULL;
    }
    cw_definition *known = find_definition(loader, wanted.path);
    if (known && known->is_being_read) {
        cw_load_error(loader, used_at, "this makes a cycle: the %s %s inherits from itself",
                      nouns[wanted.kind], wanted.name);
        return NULL;
    }
    if (loader->reading_depth + (known ? known->height : 0) > CW_MAX_INHERITANCE_DEPTH) {
        cw_load_error(loader, used_at, "parents and interfaces are nested more than %d deep",
                      CW_MAX_INHERITANCE_DEPTH);
        return NULL;
    }
    cw_definition *definition = known ? known : read_file(loader, &wanted);
    return definition->root ? definition : NULL;
}

/* A stock type may be named by a classname. */
static wanted_file in_stock(cw_loader *loader, cw_definition_kind kind, const char *name,
                            cw_source used_at) {
    const cw_definition *known =
        kind == CW_DEFINES_ENTITY ? cw_find_stock_class(loader, name) : NULL;
    name = known ? known->name : name;
    return (wanted_file){kind, name, path_in(loader, loader->stock_defs, kind, name), true,
                         used_at};
}

cw_definition *cw_read_stock_definition(cw_loader *loader, const char *name, cw_source used_at) {
    return read_wanted(loader, in_stock(loader, CW_DEFINES_ENTITY, name, used_at));
}

/* A type that takes a stock name or classname needs no file: it then adds nothing to its parent. */
static cw_definition *derive_without_file(cw_loader *loader, wanted_file own, wanted_file stock) {
    cw_definition *definition = find_definition(loader, own.path);
    cw_definition *parent = read_wanted(loader, stock);
    if (definition || !parent) {
        return definition;
    }
    cw_xml *root = cw_arena_alloc(&loader->scratch, sizeof *root);
    *root = (cw_xml){.name = "root", .text = "", .source = own.used_at};
    definition = add_definition(loader, own.name, own.path);
    definition->root = root;
    set_parent(loader, definition, parent);
    return definition;
}

/* The world's own file wins, except in a stock file, and where a file names itself. */
static cw_definition *read_with_stock(cw_loader *loader, wanted_file own) {
    bool has_prefix = !strncmp(own.name, STOCK_PREFIX, strlen(STOCK_PREFIX));
    const char *name = own.name + (has_prefix ? strlen(STOCK_PREFIX) : 0);
    wanted_file stock = in_stock(loader, own.kind, name, own.used_at);
    if (has_prefix || (loader->reading && loader->reading->is_stock)) {
        return read_wanted(loader, stock);
    }
    if (!cw_path_exists(stock.path)) {
        return read_wanted(loader, own);
    }
    if (cw_path_exists(own.path)) {
        const cw_definition *known = find_definition(loader, own.path);
        return read_wanted(loader, known && known == loader->reading ? stock : own);
    }
    if (*cw_name_hint(loader, own.path)) {
        return read_wanted(loader, own);
    }
    bool is_listed = own.kind == CW_DEFINES_ENTITY &&
                     cw_name_map_get(&loader->schema->type_names, name) < loader->own_type_count;
    return is_listed ? derive_without_file(loader, own, stock) : read_wanted(loader, stock);
}

cw_definition *cw_read_definition(cw_loader *loader, cw_definition_kind kind, const char *name,
                                  cw_source used_at) {
    if (!is_inside_folder(name)) {
        cw_load_error(loader, used_at, "'%.200s' is not the name of a file among the definitions",
                      name);
        return NULL;
    }
    wanted_file own = {kind, name, locate(loader, kind, name), false, used_at};
    return loader->stock_defs ? read_with_stock(loader, own) : read_wanted(loader, own);
}

static void add_to_host(cw_loader *loader, const char *host, cw_definition *component) {
    uint32_t index = cw_name_map_get(&loader->schema->type_names, host);
    cw_definition *definition =
        index == CW_NOT_FOUND ? NULL : loader->listed.items[index].definition;
    if (definition) {
        cw_array_push(&definition->components,
                      (cw_component_slot){component->name, component, true});
    }
}

/* Groups may nest; an element without children names a component. */
static void read_listed_components(cw_loader *loader, const cw_xml *group) {
    CW_EACH_CHILD(entry, group) {
        if (entry->children) {
            read_listed_components(loader, entry);
            continue;
        }
        if (!cw_path_exists(locate(loader, CW_DEFINES_COMPONENT, entry->name))) {
            if (!strstr(entry->name, "Components")) { /* which would be an empty group */
                cw_load_warning(loader, entry->source,
                                "the component %s has no file in component_defs", entry->name);
            }
            continue;
        }
        cw_definition *component =
            cw_read_definition(loader, CW_DEFINES_COMPONENT, entry->name, entry->source);
        const cw_xml *hosts = component ? cw_xml_child(component->root, "ofEntity") : NULL;
        if (hosts && cw_spend(loader, cw_xml_child_count(hosts), entry->source)) {
            add_to_host(loader, hosts->text, component);
            CW_EACH_CHILD(host, hosts) {
                add_to_host(loader, *host->text ? host->text : host->name, component);
            }
        }
    }
}

void cw_read_component_list(cw_loader *loader) {
    const char *path = cw_join_path(&loader->scratch, loader->schema->scripts, "components.xml");
    if (loader->schema->dialect == CW_DIALECT_BIGWORLD && cw_path_exists(path)) {
        read_listed_components(loader, cw_read_xml(loader, path));
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void review_file(cw_loader *loader, const char *folder, const char *file) {
    const char *suffix = strrchr(file, '.');
    const char *path = cw_join_path(&loader->scratch, folder, file);
    if (*file == '.' || !suffix || strcmp(suffix, ".def") != 0 ||
        cw_name_map_get(&loader->definition_paths, path) != CW_NOT_FOUND) {
        return;
    }
    char *name = cw_copy_bytes(file, (size_t)(suffix - file));
    if (loader->is_list_broken) {
        cw_read_definition(loader, CW_DEFINES_ENTITY, name, (cw_source){path, 0});
    } else {
        cw_load_warning(loader, (cw_source){path, 0},
                        "this file is not used; to make it a type, add <%s/> to entities.xml",
                        name);
    }
    free(name);
}

void cw_review_unused_files(cw_loader *loader) {
    /* After an error, a file may be the parent of one that could not be read. */
    if (!loader->is_list_broken && (!cw_is_own_dialect(loader) || loader->error_count)) {
        return;
    }
    const char *folder = loader->def_folders.items[0];
    cw_file_names files = cw_list_folder(&loader->scratch, folder);
    if (files.count) {
        qsort(files.items, files.count, sizeof *files.items, compare_names);
    }
    for (uint32_t i = 0; i < files.count; i++) {
        review_file(loader, folder, files.items[i]);
    }
    cw_array_free(&files);
}

void cw_definition_free(cw_definition *definition) {
    cw_array_free(&definition->classnames);
    cw_array_free(&definition->interfaces);
    cw_array_free(&definition->properties);
    cw_array_free(&definition->methods);
    cw_array_free(&definition->components);
}
