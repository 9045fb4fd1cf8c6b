/* A level from any editor, as entities and convex brushes. See docs/levels.md.
 * Everything here but the raw keys is in metres and radians, with Y up. A loaded level never
 * changes, so threads and spaces may share it. */
#pragma once

#include <stdint.h>

#include "common/core/error.h"
#include "common/core/vector.h"

/* What a brush or an entity is made of. A trace takes a mask of these. */
enum {
    CW_CONTENTS_SOLID = 1 << 0,
    CW_CONTENTS_WATER = 1 << 1,
    CW_CONTENTS_SLIME = 1 << 2,
    CW_CONTENTS_LAVA = 1 << 3,
    CW_CONTENTS_PLAYER_CLIP = 1 << 4,
    CW_CONTENTS_MONSTER_CLIP = 1 << 5,
    CW_CONTENTS_BODY = 1 << 6, /* entities only */
    CW_CONTENTS_CORPSE = 1 << 7,
};

enum {
    CW_LEVEL_NO_MODEL = -1,
    CW_LEVEL_DIGEST_SIZE = 32,
};

#define CW_DEFAULT_UNITS_PER_METRE 32.0

typedef enum cw_level_format {
    CW_LEVEL_MAP,
    CW_LEVEL_ENT,
    CW_LEVEL_BSP,
    CW_LEVEL_TMX,
    CW_LEVEL_TMJ,
} cw_level_format;

/* Whose spawnflags and key defaults a level uses. */
typedef enum cw_game {
    CW_GAME_GUESS, /* in options only */
    CW_GAME_QUAKE,
    CW_GAME_QUAKE2,
    CW_GAME_QUAKE3,
} cw_game;

/* Zeroed options guess the game, at CW_DEFAULT_UNITS_PER_METRE. */
typedef struct cw_level_options {
    double units_per_metre;
    cw_game game;
} cw_level_options;

typedef struct cw_bounds {
    cw_vec3 mins, maxs;
} cw_bounds;

/* The inside is where dot(normal, point) <= distance. */
typedef struct cw_plane {
    cw_vec3 normal; /* outward, of length 1 */
    double distance;
    bool is_sky;
    bool is_bevel; /* no face lies in it: it only touches an edge or a corner */
} cw_plane;

/* A convex solid. Its planes, bevels included, are all that a swept box needs: moving each one out
 * by the box gives exactly the shape that the box cannot enter. Faces come before bevels. */
typedef struct cw_brush {
    uint32_t first_plane, plane_count; /* in the level's planes */
    uint32_t contents;                 /* never 0 */
    cw_bounds bounds;
} cw_brush;

/* Model 0 is the world. Any other belongs to an entity, and is relative to its origin. A model may
 * have bounds but no brushes. */
typedef struct cw_model {
    uint32_t first_brush, brush_count; /* in the level's brushes */
    cw_bounds bounds;
} cw_model;

/* Both are UTF-8, in the case that the file has. Backslashes stay, except in \". */
typedef struct cw_level_key {
    const char *name, *value;
} cw_level_key;

typedef struct cw_level_entity {
    const char *classname;    /* "" if it has none */
    const cw_level_key *keys; /* in file order; no two names are the same but for case */
    uint32_t key_count;
    uint32_t line; /* 0 where the format has none */
    cw_vec3 origin;
    /* From `angles`, `angle` or `mangle`. `angle` -1 is a pitch of -pi/2 (up), and -2 of pi/2.
     * Brushes are already where they belong: a model is not to be turned by this. */
    cw_direction direction;
    int32_t model; /* an index in the level's models, or CW_LEVEL_NO_MODEL */
} cw_level_entity;

typedef struct cw_level {
    cw_level_format format;
    const char *dialect; /* for people: "Valve 220", "IBSP38", "orthogonal" */
    cw_game game;
    const char *game_reason; /* "it has brushDef brushes"; "it was given" if not guessed */
    bool is_game_guessed;
    double units_per_metre;
    /* Of every file that was read, but not of the options, nor of a text's line ends or BOM. */
    uint8_t digest[CW_LEVEL_DIGEST_SIZE];
    const char *const *files; /* their paths: its own, then any tilesets and templates */
    uint32_t file_count;

    /* The file as written. Only classname, keys and line are set. */
    const cw_level_entity *written;
    uint32_t written_count, written_brush_count;

    /* What to spawn: groups and detail are merged into the world, omitted layers are dropped and
     * origin brushes are applied. The first is always a worldspawn, with model 0 and origin 0. */
    const cw_level_entity *entities;
    uint32_t entity_count;

    const cw_model *models; /* at least one */
    const cw_brush *brushes;
    const cw_plane *planes;
    uint32_t model_count, brush_count, plane_count;
} cw_level;

/* Returns NULL after adding at least one error; warnings may be added either way. `options` may be
 * NULL. */
cw_level *cw_level_load(const char *path, const cw_level_options *options, cw_problems *problems);
/* Accepts NULL. */
void cw_level_free(cw_level *level);

/* The value of a key, whatever its case, or NULL. */
const char *cw_level_value(const cw_level_entity *entity, const char *name);

const char *cw_level_format_name(cw_level_format format); /* "map", "ent", "bsp", "tmx", "tmj" */
const char *cw_game_name(cw_game game);                   /* "quake", "quake2", "quake3" */
/* CW_GAME_GUESS for any other name, and for NULL. */
cw_game cw_game_from_name(const char *name);
