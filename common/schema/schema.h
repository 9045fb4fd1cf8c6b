/* A world's entity types, as read from its definitions. A loaded schema never changes. */
#pragma once

#include "common/core/error.h"
#include "common/core/names.h"
#include "common/schema/value.h"

#define CW_NOT_ON_WIRE UINT32_MAX

enum {
    CW_DIGEST_SIZE = 16,
    CW_MAX_DETAIL_LEVELS = 6,
    CW_MAX_ARGUMENTS = 64,
};

typedef enum cw_dialect {
    CW_DIALECT_CELLWRIGHT,
    CW_DIALECT_BIGWORLD,
    CW_DIALECT_KBENGINE,
} cw_dialect;

typedef enum cw_role {
    CW_ROLE_CLIENT,
    CW_ROLE_CELL,
    CW_ROLE_BASE,
    CW_ROLE_COUNT,
} cw_role;

/* Where a property lives, and who else sees it. */
typedef enum cw_property_flags {
    CW_ON_CELL = 1 << 0,
    CW_ON_BASE = 1 << 1,
    CW_TO_GHOSTS = 1 << 2,
    CW_TO_OWN_CLIENT = 1 << 3,
    CW_TO_OTHER_CLIENTS = 1 << 4,
    CW_TO_ANY_CLIENT = CW_TO_OWN_CLIENT | CW_TO_OTHER_CLIENTS,
} cw_property_flags;

typedef struct cw_property {
    const char *name;
    const cw_type *type;
    unsigned flags; /* of cw_property_flags */
    cw_value default_value;
    uint32_t index;       /* in its entity type's `properties` */
    uint32_t wire_index;  /* in `client_type->client_properties`, or CW_NOT_ON_WIRE */
    uint8_t detail_level; /* in `detail_levels`; `detail_level_count` means at any distance */
    bool is_persistent, is_identifier, is_indexed, is_unique;
    bool sends_latest_only, is_reliable;
    bool is_of_component; /* its name is then "slot.member" */
    uint32_t database_length;
    const char *former_names; /* the words of its <RenamedFrom>, or NULL */
    cw_source source;
} cw_property;

typedef enum cw_exposure {
    CW_NOT_EXPOSED,
    CW_EXPOSED,                /* to its own client; to any client if the entity has none */
    CW_EXPOSED_TO_OWN_CLIENT,  /* to its own client alone */
    CW_EXPOSED_TO_ALL_CLIENTS, /* to any client, even if the entity is another player */
} cw_exposure;

typedef struct cw_argument {
    const char *name; /* NULL for an unnamed <Arg> */
    const cw_type *type;
} cw_argument;

typedef struct cw_method {
    const char *name;
    cw_role role;
    uint32_t index; /* in its entity type's `methods[role]` */
    /* In `client_type->methods[CW_ROLE_CLIENT]` or `client_type->exposed_methods`, or
     * CW_NOT_ON_WIRE. */
    uint32_t wire_index;
    cw_exposure exposure;
    const cw_argument *arguments, *results;
    uint32_t argument_count, result_count;
    float detail_distance; /* INFINITY unless declared */
    bool sends_latest_only, is_reliable;
    bool is_of_component; /* its name is then "slot.member" */
    cw_source source;
} cw_method;

/* The distance up to which each part streams: INFINITY for always, 0 for never. */
typedef struct cw_volatile {
    bool is_declared;
    float position, yaw, pitch, roll;
} cw_volatile;

typedef struct cw_detail_level {
    const char *label;
    float distance, hysteresis; /* absolute; levels are sorted nearest first */
} cw_detail_level;

typedef struct cw_component {
    const char *name;
    const struct cw_entity_type *type; /* its members; not one of the schema's `types` */
    bool is_persistent;
} cw_component;

/* Inherited members are included, and after those its components' members. */
typedef struct cw_entity_type {
    const char *name;
    uint32_t index; /* in the schema's `types` */
    cw_source source;
    const char *const *ancestors; /* the names of its <Parent> chain, nearest first */
    uint32_t ancestor_count;
    uint32_t own_ancestor_count; /* the rest are stock's */
    bool is_stock;
    const char *const *classnames; /* what else levels call it */
    uint32_t classname_count;

    /* The parts that it has. Without a client part no client hears of it; with nothing but a
     * client part it is client-only. */
    bool has_part[CW_ROLE_COUNT];
    const char *script[CW_ROLE_COUNT];        /* the file's path, or NULL where there is none */
    const struct cw_entity_type *client_type; /* what clients see: itself, or its <ClientName> */

    const cw_property *properties;
    uint32_t property_count;
    const cw_method *methods[CW_ROLE_COUNT];
    uint32_t method_count[CW_ROLE_COUNT];
    const cw_component *components;
    uint32_t component_count;

    /* The client-visible members, by wire index. */
    const cw_property *const *client_properties;
    uint32_t client_property_count;
    const cw_method *const *exposed_methods;
    uint32_t exposed_method_count;
    uint8_t digest[CW_DIGEST_SIZE]; /* of its name and those members, and of nothing else */

    cw_volatile volatile_info;
    cw_detail_level detail_levels[CW_MAX_DETAIL_LEVELS];
    uint8_t detail_level_count;

    cw_name_map property_names, method_names[CW_ROLE_COUNT]; /* to indices */
} cw_entity_type;

typedef struct cw_schema {
    cw_dialect dialect;
    const char *root;                         /* the world's folder */
    const char *scripts;                      /* the folder that holds the roles' folders */
    const char *script_folder[CW_ROLE_COUNT]; /* which need not exist */
    bool uses_bots;              /* the client's scripts are those of another engine's bots */
    const char *stock_scripts;   /* stock's `scripts`; NULL unless the world extends stock */
    const cw_entity_type *types; /* the world's own, then stock's */
    uint32_t type_count;
    cw_name_map type_names; /* to indices */
    cw_name_map classnames; /* in lower case, to indices */
} cw_schema;

struct cw_loader;

typedef struct cw_schema_options {
    const char *extends; /* overrides world.toml's, unless it is NULL */
    /* After errors, return what could be read, so that `check` can go on to the scripts, and NULL
     * only if there is no list of types. Never run a world on that. */
    bool tolerates_errors;
    /* Optional. Sees the files that a sound schema was made of, before they are freed. */
    void (*inspect)(void *context, struct cw_loader *loader);
    void *context;
} cw_schema_options;

/* Reads a world in our layout, or a BigWorld or KBEngine folder or its `scripts` folder. Adds every
 * problem that it finds, and returns NULL if any of them is an error. */
cw_schema *cw_schema_load(const char *world, cw_problems *problems);
cw_schema *cw_schema_load_with(const char *world, cw_schema_options options, cw_problems *problems);
/* Takes the client's scripts from KBEngine's `bots` or BigWorld's `bot` folder, before any is
 * loaded. False if that changes nothing. Loading does it where there is no `client` folder. */
bool cw_schema_use_bots(cw_schema *schema);
void cw_schema_free(cw_schema *schema);

/* Each returns NULL for an unknown name, without scanning the members. */
const cw_entity_type *cw_find_type(const cw_schema *schema, const char *name);
/* By a type's name; or else, in any case, by a classname or the name of a world's own type. */
const cw_entity_type *cw_find_class(const cw_schema *schema, const char *classname);
const cw_property *cw_find_property(const cw_entity_type *type, const char *name);
const cw_method *cw_find_method(const cw_entity_type *type, cw_role role, const char *name);
/* By the name of its slot. It scans the type's components. */
const cw_component *cw_find_component(const cw_entity_type *type, const char *name);

static inline bool cw_is_client_only(const cw_entity_type *type) {
    return type->has_part[CW_ROLE_CLIENT] && !type->has_part[CW_ROLE_CELL] &&
           !type->has_part[CW_ROLE_BASE];
}
