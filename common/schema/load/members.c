/* The properties and methods that one file declares. */
#include <math.h>

#include "common/schema/load/loader.h"

enum {
    GHOSTED = CW_ON_CELL | CW_TO_GHOSTS,
    DEFAULT_DATABASE_LENGTH = 65535,
};

static const struct {
    const char *name;
    unsigned flags;
} flag_names[] = {
    {"CELL_PRIVATE", CW_ON_CELL},
    {"CELL_PUBLIC", GHOSTED},
    {"OWN_CLIENT", CW_ON_CELL | CW_TO_OWN_CLIENT},
    {"CELL_PUBLIC_AND_OWN", GHOSTED | CW_TO_OWN_CLIENT},
    {"OTHER_CLIENTS", GHOSTED | CW_TO_OTHER_CLIENTS},
    {"ALL_CLIENTS", GHOSTED | CW_TO_ANY_CLIENT},
    {"BASE", CW_ON_BASE},
    {"BASE_AND_CLIENT", CW_ON_BASE | CW_TO_OWN_CLIENT},
    {"EDITOR_ONLY", 0},
    /* KBEngine's synonyms, then BigWorld 1.9's. */
    {"CELL", GHOSTED},
    {"CELL_AND_CLIENT", GHOSTED | CW_TO_OWN_CLIENT},
    {"CELL_AND_OTHER_CLIENTS", GHOSTED | CW_TO_OTHER_CLIENTS},
    {"CELL_AND_CLIENTS", GHOSTED | CW_TO_ANY_CLIENT},
    {"PRIVATE", CW_ON_CELL},
    {"GHOSTED", GHOSTED},
    {"CELL_AND_OWN", GHOSTED | CW_TO_OWN_CLIENT},
    {"GHOSTED_AND_OWN", GHOSTED | CW_TO_OWN_CLIENT},
    {"OTHER_CLIENT", GHOSTED | CW_TO_OTHER_CLIENTS},
    {"ALL_CLIENT", GHOSTED | CW_TO_ANY_CLIENT},
};

static const char *const property_tags[] = {
    "Type",   "Flags",          "Default",     "Persistent",     "Identifier", "Index", "Indexed",
    "Unique", "DatabaseLength", "DetailLevel", "SendLatestOnly", "IsReliable", "Utype", "Editable",
    "Editor", "RenamedFrom",    NULL};
static const char *const method_tags[] = {
    "Arg",   "Args",  "Exposed", "ReturnValues", "DetailDistance", "SendLatestOnly", "IsReliable",
    "Utype", "Flags", NULL};

/* Returns 0 for a property that is to be dropped. */
static unsigned read_flags(cw_loader *loader, const cw_xml *element) {
    bool minds_case = loader->schema->dialect == CW_DIALECT_BIGWORLD;
    for (size_t i = 0; i < CW_COUNT_OF(flag_names); i++) {
        if (minds_case ? !strcmp(flag_names[i].name, element->text)
                       : cw_same_letters(flag_names[i].name, element->text)) {
            return flag_names[i].flags;
        }
    }
    cw_nearest_name nearest = {.wanted = element->text};
    for (size_t i = 0; i < CW_COUNT_OF(flag_names); i++) {
        cw_nearest_name_offer(&nearest, flag_names[i].name);
    }
    cw_load_error(loader, element->source, "unknown flag %.200s%s",
                  *element->text ? element->text : "''",
                  nearest.best ? cw_hint(loader, &nearest)
                               : "; the usual ones are CELL_PRIVATE, OWN_CLIENT and ALL_CLIENTS");
    return 0;
}

static void read_storage(cw_loader *loader, const cw_xml *element, cw_property *property) {
    const cw_xml *index = cw_xml_child(element, "Index");
    const cw_xml *indexed = cw_xml_child(element, "Indexed");
    const cw_xml *unique = cw_xml_child(indexed, "Unique");
    property->is_persistent = cw_read_flag(loader, cw_xml_child(element, "Persistent"), false);
    property->is_identifier = cw_read_flag(loader, cw_xml_child(element, "Identifier"), false);
    const cw_xml *renamed = cw_xml_child(element, "RenamedFrom");
    property->former_names = renamed ? cw_keep(loader, renamed->text) : NULL;
    property->database_length =
        cw_read_count(loader, cw_xml_child(element, "DatabaseLength"), DEFAULT_DATABASE_LENGTH);
    if (cw_read_flag(loader, indexed, false)) {
        property->is_indexed = true;
        property->is_unique =
            cw_read_flag(loader, unique ? unique : cw_xml_child(element, "Unique"), false);
    }
    if (index && *index->text) {
        property->is_unique = cw_same_letters(index->text, "UNIQUE");
        property->is_indexed = property->is_unique || cw_same_letters(index->text, "INDEX");
        if (!property->is_indexed) {
            cw_load_fault(loader, index->source, "<Index> takes UNIQUE or INDEX, not '%.60s'",
                          index->text);
        }
    }
    if (property->is_indexed && !property->is_persistent) {
        cw_load_warning(loader, element->source, "%s is not persistent, so its index does nothing",
                        element->name);
    }
    if (property->is_identifier) {
        property->is_indexed = property->is_unique = true;
    }
}

static const cw_xml *required_child(cw_loader *loader, const cw_xml *element, const char *name) {
    const cw_xml *child = cw_xml_child(element, name);
    if (!child) {
        cw_load_error(loader, element->source, "the property %s needs <%s>", element->name, name);
    }
    return child;
}

static void check_stray_type_tags(cw_loader *loader, const cw_xml *property) {
    static const char *const tags[] = {"of", "size", "AllowNone", "implementedBy"};
    for (size_t i = 0; cw_is_own_dialect(loader) && i < CW_COUNT_OF(tags); i++) {
        const cw_xml *stray = cw_xml_child(property, tags[i]);
        if (stray) {
            cw_load_warning(loader, stray->source, "<%s> is ignored here; move it inside <Type>",
                            tags[i]);
        }
    }
}

static void read_property(cw_loader *loader, const cw_xml *element, cw_definition *definition) {
    check_stray_type_tags(loader, element);
    cw_check_tags(loader, element, property_tags);
    const cw_xml *type = required_child(loader, element, "Type");
    const cw_xml *flags = required_child(loader, element, "Flags");
    cw_property property = {.name = cw_keep(loader, element->name), .source = element->source};
    property.type = type ? cw_read_type(loader, type) : NULL;
    property.flags = flags ? read_flags(loader, flags) : 0;
    cw_check_property_name(loader, element, property.flags);
    if (!property.type || !property.flags) {
        return;
    }
    property.default_value =
        cw_read_default(loader, property.type, cw_xml_child(element, "Default"), element->source);
    property.sends_latest_only =
        cw_read_flag(loader, cw_xml_child(element, "SendLatestOnly"), false);
    property.is_reliable = cw_read_flag(loader, cw_xml_child(element, "IsReliable"), true);
    read_storage(loader, element, &property);
    cw_array_push(&definition->properties,
                  (cw_declared_property){property, cw_xml_child(element, "DetailLevel")});
}

/* Reads the children of `list`: all of them with their names, or else each <Arg>. */
static bool read_arguments(cw_loader *loader, const cw_xml *list, bool are_named,
                           const cw_argument **arguments, uint32_t *count) {
    cw_argument found[CW_MAX_ARGUMENTS];
    bool is_good = true;
    CW_EACH_CHILD(element, list) {
        if (!are_named && strcmp(element->name, "Arg") != 0) {
            continue;
        }
        if (*count == CW_MAX_ARGUMENTS) {
            cw_load_error(loader, element->source, "a method has at most %d arguments",
                          CW_MAX_ARGUMENTS);
            return false;
        }
        const cw_type *type = cw_read_type(loader, element);
        is_good &= type != NULL;
        found[(*count)++] = (cw_argument){are_named ? cw_keep(loader, element->name) : NULL, type};
    }
    size_t size = *count * sizeof *found;
    *arguments = size ? memcpy(cw_arena_alloc(loader->arena, size), found, size) : NULL;
    return is_good;
}

static cw_exposure read_exposure(cw_loader *loader, const cw_xml *element, cw_role role) {
    if (!element) {
        return CW_NOT_EXPOSED;
    }
    if (role == CW_ROLE_CLIENT) {
        cw_load_fault(loader, element->source, "only cell and base methods can be <Exposed>");
        return CW_NOT_EXPOSED;
    }
    if (cw_same_letters(element->text, "OWN_CLIENT")) {
        return CW_EXPOSED_TO_OWN_CLIENT;
    }
    if (cw_same_letters(element->text, "ALL_CLIENTS")) {
        if (role == CW_ROLE_CELL) {
            return CW_EXPOSED_TO_ALL_CLIENTS;
        }
        cw_load_fault(loader, element->source, "only a cell method can be exposed to ALL_CLIENTS");
    } else if (*element->text && !cw_same_letters(element->text, "true")) {
        cw_load_fault(loader, element->source,
                      "<Exposed> is empty or holds OWN_CLIENT or ALL_CLIENTS, not '%.60s'; "
                      "to keep clients out, remove it",
                      element->text);
    }
    return CW_EXPOSED;
}

static void read_method(cw_loader *loader, const cw_xml *element, cw_role role,
                        cw_definition *definition) {
    cw_check_name(loader, element);
    cw_check_tags(loader, element, method_tags);
    cw_method method = {
        .name = cw_keep(loader, element->name), .role = role, .source = element->source};
    method.exposure = read_exposure(loader, cw_xml_child(element, "Exposed"), role);
    method.detail_distance =
        cw_read_distance(loader, cw_xml_child(element, "DetailDistance"), INFINITY);
    method.sends_latest_only = cw_read_flag(loader, cw_xml_child(element, "SendLatestOnly"), false);
    method.is_reliable = cw_read_flag(loader, cw_xml_child(element, "IsReliable"), true);

    if (*element->text && cw_is_own_dialect(loader)) {
        cw_load_warning(loader, element->source,
                        "'%.60s' is ignored; write <Arg> TYPE </Arg> for each argument of %s",
                        element->text, element->name);
    }
    const cw_xml *named = cw_xml_child(element, "Args");
    if (named && (*named->text || cw_xml_child(element, "Arg"))) {
        cw_load_fault(loader, named->source,
                      "write either <Arg> TYPE </Arg> for each argument, or one <Args> that holds "
                      "<name> TYPE </name> for each");
    }
    bool is_good = read_arguments(loader, named ? named : element, named != NULL, &method.arguments,
                                  &method.argument_count);
    is_good &= read_arguments(loader, cw_xml_child(element, "ReturnValues"), true, &method.results,
                              &method.result_count);
    if (is_good) {
        cw_array_push(&definition->methods, method);
    }
}

void cw_read_members(cw_loader *loader, cw_definition *definition) {
    static const char *const sections[CW_ROLE_COUNT] = {"ClientMethods", "CellMethods",
                                                        "BaseMethods"};
    CW_EACH_CHILD(element, cw_xml_child(definition->root, "Properties")) {
        read_property(loader, element, definition);
    }
    for (int role = 0; role < CW_ROLE_COUNT; role++) {
        CW_EACH_CHILD(element, cw_xml_child(definition->root, sections[role])) {
            read_method(loader, element, (cw_role)role, definition);
        }
    }
}
