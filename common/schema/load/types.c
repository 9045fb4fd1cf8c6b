/* Type expressions and aliases. Every dialect gets both engines' type names. */
#include "common/schema/load/loader.h"

enum {
    MAX_ALIASES_OFFERED = 50000 /* as hints, in one load; each costs an edit distance */
};

static const cw_type built_ins[] = {
    {.name = "INT8", .kind = CW_TYPE_INT, .size = 1},
    {.name = "INT16", .kind = CW_TYPE_INT, .size = 2},
    {.name = "INT32", .kind = CW_TYPE_INT, .size = 4},
    {.name = "INT64", .kind = CW_TYPE_INT, .size = 8},
    {.name = "UINT8", .kind = CW_TYPE_UINT, .size = 1},
    {.name = "UINT16", .kind = CW_TYPE_UINT, .size = 2},
    {.name = "UINT32", .kind = CW_TYPE_UINT, .size = 4},
    {.name = "UINT64", .kind = CW_TYPE_UINT, .size = 8},
    {.name = "FLOAT", .kind = CW_TYPE_FLOAT, .size = 4},
    {.name = "FLOAT32", .kind = CW_TYPE_FLOAT, .size = 4},
    {.name = "FLOAT64", .kind = CW_TYPE_FLOAT, .size = 8},
    {.name = "DOUBLE", .kind = CW_TYPE_FLOAT, .size = 8},
    {.name = "STRING", .kind = CW_TYPE_STRING},
    {.name = "UNICODE", .kind = CW_TYPE_UNICODE},
    {.name = "UNICODE_STRING", .kind = CW_TYPE_UNICODE},
    {.name = "BLOB", .kind = CW_TYPE_BLOB},
    {.name = "VECTOR2", .kind = CW_TYPE_VECTOR, .size = 2},
    {.name = "VECTOR3", .kind = CW_TYPE_VECTOR, .size = 3},
    {.name = "VECTOR4", .kind = CW_TYPE_VECTOR, .size = 4},
    {.name = "PYTHON", .kind = CW_TYPE_PYTHON},
    {.name = "PY_DICT", .kind = CW_TYPE_PY_DICT},
    {.name = "PY_LIST", .kind = CW_TYPE_PY_LIST},
    {.name = "PY_TUPLE", .kind = CW_TYPE_PY_TUPLE},
    {.name = "MAILBOX", .kind = CW_TYPE_MAILBOX},
    {.name = "ENTITYCALL", .kind = CW_TYPE_MAILBOX},
    {.name = "ARRAY", .kind = CW_TYPE_ARRAY},
    {.name = "TUPLE", .kind = CW_TYPE_TUPLE},
    {.name = "FIXED_DICT", .kind = CW_TYPE_FIXED_DICT},
    {.name = "CLASS", .kind = CW_TYPE_FIXED_DICT},
    {.name = "USER_TYPE", .kind = CW_TYPE_USER},
    {.name = "UDO_REF", .kind = CW_TYPE_UDO_REF},
};

static const char *const type_tags[] = {"of",     "size",          "Properties",   "AllowNone",
                                        "Parent", "implementedBy", "Default",      "Widget",
                                        "Type",   "TypeName",      "DefaultValue", "persistAsBlob",
                                        NULL};
static const char *const field_tags[] = {"Type",           "Default",     "Persistent",
                                         "DatabaseLength", "RenamedFrom", NULL};

static const cw_type *find_built_in(const char *name) {
    for (size_t i = 0; i < CW_COUNT_OF(built_ins); i++) {
        if (!strcmp(built_ins[i].name, name)) {
            return &built_ins[i];
        }
    }
    return NULL;
}

static cw_alias *find_alias(const cw_loader *loader, const char *name) {
    uint32_t index = cw_name_map_get(&loader->alias_names, name);
    return index == CW_NOT_FOUND ? NULL : &loader->aliases.items[index];
}

static void report_unknown(cw_loader *loader, const cw_xml *element) {
    if (!*element->text) {
        cw_load_error(loader, element->source, "<%s> names no type", element->name);
        return;
    }
    if (find_alias(loader, element->text)) {
        cw_load_error(loader, element->source, "the alias %s is used before it is declared",
                      element->text);
        return;
    }
    if (!strncmp(element->text, "ARRAY ", 6) || !strncmp(element->text, "TUPLE ", 6)) {
        cw_load_error(loader, element->source, "unknown type %.200s; write %.5s <of> TYPE </of>",
                      element->text, element->text);
        return;
    }
    cw_nearest_name nearest = {.wanted = element->text};
    for (size_t i = 0; i < CW_COUNT_OF(built_ins); i++) {
        cw_nearest_name_offer(&nearest, built_ins[i].name);
    }
    if (cw_is_own_dialect(loader)) {
        cw_nearest_name_offer(&nearest, "BOOL");
    }
    for (uint32_t i = 0; i < loader->aliases.count && loader->aliases_offered < MAX_ALIASES_OFFERED;
         i++) {
        loader->aliases_offered++;
        cw_nearest_name_offer(&nearest, loader->aliases.items[i].name);
    }
    cw_load_error(loader, element->source, "unknown type %.200s%s", element->text,
                  cw_hint(loader, &nearest));
}

static const cw_type *keep_type(cw_loader *loader, const cw_declared_type *declared) {
    cw_declared_type *kept = cw_arena_alloc(loader->arena, sizeof *kept);
    *kept = *declared;
    return &kept->type;
}

static uint64_t weigh(const cw_value *value) {
    bool has_bytes = value->kind == CW_VALUE_TEXT || value->kind == CW_VALUE_BYTES;
    uint64_t weight = 1 + (has_bytes ? value->count : 0);
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        weight += weigh(&value->items[i]);
    }
    return weight;
}

/* The type with the <Default> that is a child of `element`, if there is one. */
static const cw_type *with_default(cw_loader *loader, const cw_type *type, const cw_xml *element) {
    const cw_xml *given = cw_xml_child(element, "Default");
    if (!type || !given) {
        return type;
    }
    cw_value *value = cw_arena_alloc(loader->arena, sizeof *value);
    *value = cw_read_default(loader, type, given, given->source);
    cw_declared_type derived = *cw_declared(type);
    derived.type.default_value = value;
    uint64_t weight = weigh(value);
    derived.weight = weight > derived.weight ? weight : derived.weight;
    return keep_type(loader, &derived);
}

static void count_part(cw_declared_type *whole, const cw_type *part, uint64_t times) {
    whole->weight += cw_declared(part)->weight * times;
    if (whole->depth <= cw_declared(part)->depth) {
        whole->depth = cw_declared(part)->depth + 1;
    }
}

static bool read_sequence(cw_loader *loader, const cw_xml *element, cw_declared_type *declared) {
    cw_type *type = &declared->type;
    const cw_xml *of = cw_xml_child(element, "of");
    if (!of) {
        cw_load_error(loader, element->source, "%s needs <of>, as in %s <of> INT32 </of>",
                      type->name, type->name);
        return false;
    }
    type->size = cw_read_count(loader, cw_xml_child(element, "size"), 0);
    type->element = cw_read_type(loader, of);
    if (!type->element) {
        return false;
    }
    char *name = cw_format("%s of %s", type->name, type->element->name);
    type->name = cw_keep(loader, name);
    free(name);
    count_part(declared, type->element, type->size);
    return true;
}

static bool read_field(cw_loader *loader, const cw_xml *element, cw_field *field) {
    cw_check_tags(loader, element, field_tags);
    const cw_xml *type = cw_xml_child(element, "Type");
    if (!type) {
        cw_load_error(loader, element->source, "the field %s needs a <Type>", element->name);
        return false;
    }
    field->name = cw_keep(loader, element->name);
    field->type = with_default(loader, cw_read_type(loader, type), element);
    field->is_persistent = cw_read_flag(loader, cw_xml_child(element, "Persistent"), true);
    const cw_xml *renamed = cw_xml_child(element, "RenamedFrom");
    field->former_names = renamed ? cw_keep(loader, renamed->text) : NULL;
    return field->type != NULL;
}

/* A field with an earlier one's name takes its place. */
static void add_field(cw_loader *loader, cw_declared_type *declared, cw_field *fields,
                      cw_field field) {
    uint32_t *count = &declared->type.field_count;
    uint32_t index = cw_name_map_add(&declared->field_names, loader->arena, field.name, *count);
    *count += index == *count;
    fields[index] = field;
}

static bool read_fields(cw_loader *loader, const cw_xml *list, const cw_type *parent,
                        cw_declared_type *declared) {
    uint32_t inherited = parent ? parent->field_count : 0;
    uint32_t room = inherited + cw_xml_child_count(list);
    if (list && room > CW_MAX_FIELDS) {
        cw_load_error(loader, list->source, "a FIXED_DICT has at most %d fields", CW_MAX_FIELDS);
        return false;
    }
    cw_field *fields = cw_arena_alloc(loader->arena, room * sizeof *fields);
    declared->type.fields = fields;
    for (uint32_t i = 0; i < inherited; i++) {
        add_field(loader, declared, fields, parent->fields[i]);
    }
    bool is_good = true;
    CW_EACH_CHILD(element, list) {
        uint32_t earlier = cw_name_map_get(&declared->field_names, element->name);
        if (earlier != CW_NOT_FOUND && earlier >= inherited) {
            cw_load_fault(loader, element->source, "the field %s is declared twice", element->name);
        }
        cw_field field;
        if (read_field(loader, element, &field)) {
            add_field(loader, declared, fields, field);
        } else {
            is_good = false;
        }
    }
    for (uint32_t i = 0; i < declared->type.field_count; i++) {
        count_part(declared, fields[i].type, 1);
    }
    return is_good;
}

static bool read_dict(cw_loader *loader, const cw_xml *element, cw_declared_type *declared) {
    const cw_xml *list = cw_xml_child(element, "Properties");
    const cw_xml *parent_name = cw_xml_child(element, "Parent");
    if (!list && !parent_name) {
        cw_load_error(loader, element->source, "%s needs <Properties>", element->text);
        return false;
    }
    const cw_type *parent = parent_name ? cw_read_type(loader, parent_name) : NULL;
    if (parent && parent->kind != CW_TYPE_FIXED_DICT) {
        cw_load_error(loader, parent_name->source, "the parent %s is not a FIXED_DICT",
                      parent_name->text);
        return false;
    }
    if (parent_name && (!parent || !cw_spend(loader, parent->field_count, parent_name->source))) {
        return false;
    }
    return read_fields(loader, list, parent, declared);
}

static bool read_parameters(cw_loader *loader, const cw_xml *element, cw_declared_type *declared) {
    cw_type *type = &declared->type;
    const cw_xml *converter = cw_xml_child(element, "implementedBy");
    bool takes_converter = type->kind == CW_TYPE_FIXED_DICT || type->kind == CW_TYPE_USER;
    if (takes_converter && converter && *converter->text) {
        type->implemented_by = cw_keep(loader, converter->text);
        if (!strchr(converter->text, '.')) {
            cw_load_fault(loader, converter->source,
                          "<implementedBy> takes module.object, not %.200s", converter->text);
        }
    }
    if (type->kind == CW_TYPE_USER && !type->implemented_by) {
        cw_load_error(loader, element->source, "USER_TYPE needs <implementedBy>");
        return false;
    }
    declared->depth = type->kind >= CW_TYPE_PY_DICT && type->kind <= CW_TYPE_PY_TUPLE;
    if (type->kind < CW_TYPE_ARRAY || type->kind > CW_TYPE_FIXED_DICT) {
        return true;
    }
    declared->depth = 1;
    type->allows_none = cw_read_flag(loader, cw_xml_child(element, "AllowNone"), false);
    return type->kind == CW_TYPE_FIXED_DICT ? read_dict(loader, element, declared)
                                            : read_sequence(loader, element, declared);
}

static const cw_type *read_built_in(cw_loader *loader, const cw_xml *element,
                                    const char *alias_name) {
    bool is_bool = cw_is_own_dialect(loader) && !strcmp(element->text, "BOOL");
    const cw_type *built_in = find_built_in(is_bool ? "UINT8" : element->text);
    if (!built_in) {
        report_unknown(loader, element);
        return NULL;
    }
    cw_declared_type declared = {.type = *built_in, .weight = 1};
    if (alias_name && built_in->kind == CW_TYPE_FIXED_DICT) {
        declared.type.name = cw_keep(loader, alias_name);
    }
    if (!read_parameters(loader, element, &declared)) {
        return NULL;
    }
    if (declared.depth > CW_MAX_VALUE_DEPTH) {
        cw_load_error(loader, element->source, "types are nested more than %d deep",
                      CW_MAX_VALUE_DEPTH);
        return NULL;
    }
    if (declared.weight > CW_MAX_VALUE_SIZE) {
        cw_load_error(loader, element->source, "a value of this type would have more than %d parts",
                      CW_MAX_VALUE_SIZE);
        return NULL;
    }
    cw_digest_type(&declared);
    return keep_type(loader, &declared);
}

static const cw_type *read_type(cw_loader *loader, const cw_xml *element, const char *alias_name) {
    cw_check_tags(loader, element, type_tags);
    const cw_alias *alias = find_alias(loader, element->text);
    const cw_type *type =
        alias && alias->is_read ? alias->type : read_built_in(loader, element, alias_name);
    return with_default(loader, type, element);
}

const cw_type *cw_read_type(cw_loader *loader, const cw_xml *element) {
    return read_type(loader, element, NULL);
}

static void read_alias(cw_loader *loader, const cw_xml *element) {
    cw_alias *alias = find_alias(loader, element->name);
    if (alias->is_read) {
        bool keeps_first = loader->schema->dialect == CW_DIALECT_BIGWORLD;
        cw_report(loader, keeps_first ? CW_SEVERITY_WARNING : CW_SEVERITY_ERROR, element->source,
                  "the alias %s is already declared", element->name);
        return;
    }
    alias->type = read_type(loader, element, element->name);
    alias->is_read = true;
    const cw_type *hidden = find_built_in(element->name);
    if (hidden && alias->type &&
        (hidden->kind != alias->type->kind || hidden->size != alias->type->size)) {
        cw_load_warning(loader, element->source, "the alias %s hides the built-in type",
                        element->name);
    }
}

/* Each tag in a broken file may be an alias, whose uses are not to be reported as unknown. */
static void declare_lost_aliases(cw_loader *loader, const char *path) {
    cw_buffer text = {0}, bytes = {0};
    if (!cw_has_read_too_much(loader) &&
        cw_read_regular_file(path, CW_MAX_DEF_FILE_SIZE, &bytes, NULL)) {
        cw_xml_clean(cw_buffer_bytes(&bytes), &text);
    }
    cw_write_u8(&text, 0);
    for (const char *tag = (const char *)text.data; (tag = strchr(tag, '<'));) {
        size_t size = strcspn(++tag, "</> \t\n");
        if (!size || size > CW_MAX_NAME_SIZE) {
            continue;
        }
        char name[CW_MAX_NAME_SIZE + 1] = {0};
        memcpy(name, tag, size);
        if (!find_built_in(name) && !find_alias(loader, name)) {
            const char *kept = cw_arena_copy_string(&loader->scratch, name);
            cw_name_map_add(&loader->alias_names, &loader->scratch, kept, loader->aliases.count);
            cw_array_push(&loader->aliases, (cw_alias){.name = kept, .is_read = true});
        }
    }
    cw_buffer_free(&text);
    cw_buffer_free(&bytes);
}

static void read_alias_file(cw_loader *loader, const char *path) {
    if (!cw_path_exists(path)) {
        const char *hint = cw_name_hint(loader, path);
        if (*hint) {
            cw_load_warning(loader, (cw_source){path, 0}, "there is no such file%s", hint);
        }
        return;
    }
    const cw_xml *root = cw_read_xml(loader, path);
    if (!root) {
        declare_lost_aliases(loader, path);
    }
    /* Names come first, so that an early use gets a better message than "unknown". */
    CW_EACH_CHILD(element, root) {
        uint32_t next = loader->aliases.count;
        if (cw_name_map_add(&loader->alias_names, &loader->scratch, element->name, next) == next) {
            cw_array_push(&loader->aliases, (cw_alias){.name = element->name});
        }
    }
    CW_EACH_CHILD(element, root) {
        read_alias(loader, element);
    }
}

void cw_read_aliases(cw_loader *loader) {
    static const char *const files[] = {"alias.xml", "alias_ext.xml", "types.xml"};
    /* The last folder comes first, since the earlier ones build on it. */
    for (uint32_t folder = loader->def_folders.count; folder--;) {
        for (size_t i = 0; i < CW_COUNT_OF(files); i++) {
            read_alias_file(loader, cw_join_path(&loader->scratch,
                                                 loader->def_folders.items[folder], files[i]));
        }
    }
}
