/* What a level's entities mean to a world. The server and its clients each apply these rules to
 * their own copy of the level, so that every entity is created on exactly one side. */
#pragma once

#include "common/level/level.h"
#include "common/schema/schema.h"

/* The settings of the same names. */
typedef struct cw_placement_rules {
    uint32_t skill;
    bool deathmatch;
} cw_placement_rules;

typedef enum cw_fate {
    CW_FATE_SERVER,
    CW_FATE_CLIENT,   /* by its type, or by the key `client_only` */
    CW_FATE_FILTERED, /* by the skill or the mode */
    CW_FATE_UNKNOWN,  /* its classname means no type */
} cw_fate;

/* `type` is what cw_find_class gives for its classname, and may be NULL. */
cw_fate cw_placed_fate(const cw_level *level, const cw_level_entity *entity,
                       const cw_entity_type *type, cw_placement_rules rules);
uint32_t cw_placed_spawnflags(const cw_level_entity *entity);

/* A key's value as scripts get it: outside Tiled, `\n` is a new line. The caller frees it. */
char *cw_placed_text(const cw_level *level, const char *raw);

/* Whether a key can give a value of this type. */
bool cw_is_placeable(const cw_type *type);
/* The value of the key that has the property's name, in any case; the caller frees it. False if the
 * default stands: there is no such key, it is blank, or it does not convert. Only in the last case
 * is the message of `error` (which may be NULL) not left empty. */
bool cw_placed_property(const cw_level *level, const cw_level_entity *entity,
                        const cw_property *property, cw_value *value, cw_error *error);
