/* What the readers refuse. docs/levels.md lists these too. */
#pragma once

enum {
    CW_MAX_LEVEL_SIZE = 256 << 20, /* all of a level's files together */
    CW_MAX_TILED_FILE_SIZE = 32 << 20,
    CW_MAX_LEVEL_FILES = 4096,
    CW_MAX_LEVEL_ENTITIES = 1 << 20,
    CW_MAX_LEVEL_KEYS = 4 << 20,
    CW_MAX_ENTITY_KEYS = 1024,
    CW_MAX_KEY_SIZE = 1 << 20,    /* of a name or a value */
    CW_MAX_KEYS_SIZE = 256 << 20, /* with a template's keys counted for each use */
    CW_MAX_LEVEL_BRUSHES = 1 << 20,
    CW_MAX_LEVEL_PLANES = 8 << 20,
    CW_MAX_BRUSH_FACES = 1024,
    CW_MAX_PATCH_SIDE = 129,
    CW_MAX_POLYGON_POINTS = 4096,
    CW_MAX_GROUP_DEPTH = 100,
    CW_MAX_BSP_DEPTH = 1024,
    CW_MAX_LEVEL_TILES = 64 << 20, /* in all layers together */
    CW_MAX_LEVEL_EXTENT = 4 << 20, /* from the origin, in the file's units */
    CW_MAX_LEVEL_STEPS = 1 << 30,  /* of geometry, each about one point tested against a plane */
    CW_MAX_LEVEL_WARNINGS = 100,
};
