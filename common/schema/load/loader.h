/* The state of one load, and the steps that share it. schema.c runs them in order. */
#pragma once

#include "common/schema/load/limits.h"
#include "common/schema/schema.h"
#include "common/source/files.h"
#include "common/source/xml.h"

/* A schema with all that it owns. */
typedef struct cw_schema_storage {
    cw_schema schema;
    cw_arena arena;
    CW_ARRAY(cw_value) defaults;
} cw_schema_storage;

/* Every cw_type that the loader makes is one of these. */
typedef struct cw_declared_type {
    cw_type type;
    cw_name_map field_names;
    uint8_t digest[CW_DIGEST_SIZE]; /* equal for types of one shape */
    uint64_t weight;                /* the values and bytes in its default */
    uint32_t depth;
} cw_declared_type;

static inline const cw_declared_type *cw_declared(const cw_type *type) {
    return (const cw_declared_type *)type;
}

typedef struct cw_alias {
    const char *name;
    const cw_type *type; /* NULL until it is read, or if it is broken */
    bool is_read;
} cw_alias;

typedef struct cw_declared_property {
    cw_property property;
    const cw_xml *detail_level; /* a label, which each inheriting type resolves for itself */
} cw_declared_property;

typedef enum cw_definition_kind {
    CW_DEFINES_ENTITY,
    CW_DEFINES_INTERFACE,
    CW_DEFINES_COMPONENT,
} cw_definition_kind;

typedef struct cw_component_slot {
    const char *name;
    struct cw_definition *definition;
    bool is_persistent;
} cw_component_slot;

/* One .def file, read once however many types use it. */
typedef struct cw_definition {
    const char *name;
    const cw_xml *root; /* NULL if the file could not be read */
    bool is_stock;
    struct cw_definition *parent;
    cw_file_names classnames;
    CW_ARRAY(struct cw_definition *) interfaces;
    CW_ARRAY(cw_declared_property) properties;
    CW_ARRAY(cw_method) methods;
    CW_ARRAY(cw_component_slot) components;
    cw_detail_level levels[CW_MAX_DETAIL_LEVELS];
    uint32_t level_count;

    /* Its own, or else inherited. */
    cw_volatile volatile_info;
    const cw_xml *client_name, *distribution;

    bool is_being_read;
    uint32_t height;                      /* the longest chain of files that it draws on */
    const cw_entity_type *merged_into;    /* the latest, so that a type takes a file only once */
    const cw_entity_type *component_type; /* its members as a component, once needed */
} cw_definition;

typedef enum cw_group {
    CW_GROUP_NONE,
    CW_GROUP_CLIENT_SERVER,
    CW_GROUP_SERVER_ONLY,
} cw_group;

/* An entry of entities.xml. */
typedef struct cw_listed_type {
    const cw_xml *entry;
    cw_group group;
    cw_definition *definition; /* NULL if it could not be read */
} cw_listed_type;

typedef struct cw_loader {
    cw_schema_storage *storage;
    cw_schema *schema;
    cw_arena *arena;  /* the schema's */
    cw_arena scratch; /* lasts for the load */
    cw_problems *problems;
    uint32_t error_count, warning_count;
    uint64_t bytes_read, node_count, expansion;
    uint32_t aliases_offered; /* as hints */

    cw_file_names def_folders; /* searched in order */
    bool puts_own_members_first;
    bool is_list_broken; /* entities.xml is there, but could not be read */
    CW_ARRAY(cw_listed_type) listed;
    uint32_t own_type_count; /* stock's follow them in `listed` */
    cw_entity_type *types;   /* one for each of `listed` */

    const char *stock_defs; /* NULL unless the world extends stock */
    const cw_xml *stock_list;
    CW_ARRAY(cw_definition *) stock_classes;
    cw_name_map stock_class_names; /* types' names and classnames, to indices in `stock_classes` */
    cw_definition *reading;        /* the innermost file that is being read, or NULL */

    CW_ARRAY(cw_alias) aliases;
    cw_name_map alias_names;
    CW_ARRAY(cw_definition *) definitions;
    cw_name_map definition_paths;
    uint32_t reading_depth;
} cw_loader;

static inline bool cw_is_own_dialect(const cw_loader *loader) {
    return loader->schema->dialect == CW_DIALECT_CELLWRIGHT;
}

static inline bool cw_is_kbengine(const cw_loader *loader) {
    return loader->schema->dialect == CW_DIALECT_KBENGINE;
}

static inline bool cw_has_read_too_much(const cw_loader *loader) {
    return loader->bytes_read > CW_MAX_DEFS_SIZE || loader->node_count > CW_MAX_XML_NODES;
}

/* loader.c: reporting, limits and small readers. */
void cw_report(cw_loader *loader, cw_severity severity, cw_source source, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define cw_load_error(loader, ...) cw_report(loader, CW_SEVERITY_ERROR, __VA_ARGS__)
#define cw_load_warning(loader, ...) cw_report(loader, CW_SEVERITY_WARNING, __VA_ARGS__)
/* An error in our dialect; a warning in the engines', whose real files have such faults. */
#define cw_load_fault(loader, ...)                                                                 \
    cw_report(loader, cw_is_own_dialect(loader) ? CW_SEVERITY_ERROR : CW_SEVERITY_WARNING,         \
              __VA_ARGS__)
/* "; did you mean X?", or "". */
const char *cw_hint(cw_loader *loader, const cw_nearest_name *nearest);
/* cw_misnaming_hint, while hints are wanted. */
const char *cw_name_hint(cw_loader *loader, const char *path);
/* Counts towards CW_MAX_EXPANSION, and reports going beyond it. */
bool cw_spend(cw_loader *loader, uint64_t amount, cw_source source);
const char *cw_keep(cw_loader *loader, const char *string); /* a copy that the schema owns */
const cw_xml *cw_read_xml(cw_loader *loader, const char *path);
/* In our dialect, warns of misspelt and repeated children. `known` ends with NULL. */
void cw_check_tags(cw_loader *loader, const cw_xml *element, const char *const *known);
/* These take NULL for an absent element. */
bool cw_read_flag(cw_loader *loader, const cw_xml *element, bool fallback);
float cw_read_distance(cw_loader *loader, const cw_xml *element, float fallback);
uint32_t cw_read_count(cw_loader *loader, const cw_xml *element, uint32_t fallback);

/* extends.c: the text of a top-level key of world.toml, or "" with a `source` of line 0. */
const char *cw_read_setting(cw_loader *loader, const char *key, cw_source *source);
/* Sets `stock_defs` and the schema's `stock_scripts`. False after an error. */
bool cw_read_extends(cw_loader *loader, const char *override);

/* layout.c: finds the folders and the dialect, and fills `listed`. False if there is no list. */
bool cw_read_layout(cw_loader *loader);

/* types.c. NULL means that an error has been reported. */
void cw_read_aliases(cw_loader *loader);
const cw_type *cw_read_type(cw_loader *loader, const cw_xml *element);

/* defaults.c: what `element` (or NULL) gives, or else the type's default. The schema owns it. */
cw_value cw_read_default(cw_loader *loader, const cw_type *type, const cw_xml *element,
                         cw_source source);

/* reserved.c: the tag must be a name that scripts can use, and a property's must be free. */
void cw_check_name(cw_loader *loader, const cw_xml *element);
void cw_check_property_name(cw_loader *loader, const cw_xml *element, unsigned flags);

/* members.c */
void cw_read_members(cw_loader *loader, cw_definition *definition);

/* definition.c. NULL means that a problem has been reported, perhaps earlier. */
cw_definition *cw_read_definition(cw_loader *loader, cw_definition_kind kind, const char *name,
                                  cw_source used_at);
cw_definition *cw_read_stock_definition(cw_loader *loader, const char *name, cw_source used_at);
/* Gives types the components that components.xml lists and that name them in <ofEntity>. */
void cw_read_component_list(cw_loader *loader);
/* Deals with the .def files that nothing led to: reads them for their problems if the list of
 * types is broken, and otherwise, in our dialect, warns of them. */
void cw_review_unused_files(cw_loader *loader);
void cw_definition_free(cw_definition *definition);

/* classnames.c */
void cw_read_classnames(cw_loader *loader, cw_definition *definition);
void cw_note_stock_class(cw_loader *loader, const char *name, cw_definition *definition);
/* The listed stock type with this name or classname, or NULL. */
cw_definition *cw_find_stock_class(const cw_loader *loader, const char *name);
void cw_assign_classnames(cw_loader *loader);

/* flatten.c: gives the type its own and inherited members. */
void cw_flatten(cw_loader *loader, cw_entity_type *type, cw_definition *definition);

/* wire.c */
void cw_number_client_members(cw_loader *loader, cw_entity_type *type);
void cw_apply_client_names(cw_loader *loader);

/* digest.c */
void cw_digest_type(cw_declared_type *declared);
void cw_digest_entity_type(cw_entity_type *type);
bool cw_same_type(const cw_type *a, const cw_type *b);
bool cw_same_signature(const cw_method *a, const cw_method *b);

/* misnamed.c */
void cw_warn_of_misnamed_files(cw_loader *loader);

/* parts.c */
void cw_decide_parts(cw_loader *loader);
void cw_decide_component_parts(cw_loader *loader, cw_entity_type *component);
