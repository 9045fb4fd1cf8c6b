/* Writing levels to a temporary folder, loading them, and asking what is where. */
#pragma once

#include "common/core/buffer.h"
#include "common/level/level.h"
#include "tests/unit/support/suite.h"

#define FIXTURES "tests/unit/level/fixtures/"

enum {
    SOLID = CW_CONTENTS_SOLID,
    CLIP = CW_CONTENTS_PLAYER_CLIP | CW_CONTENTS_MONSTER_CLIP,
};

/* It starts with a copy of the fixtures' parts. */
typedef struct folder {
    char path[256];
    cw_problems problems; /* of the last load */
    cw_level *level;      /* the same */
} folder;

folder open_folder(void);
void close_folder(folder *self);
cw_bytes text_bytes(const char *text);
/* With a NUL beyond its size. */
cw_buffer read_file(const char *path);
void put(const folder *self, const char *name, cw_bytes bytes);
bool is_sound_level(const cw_level *level);
/* These check that a level is sound, or that its absence is explained. */
const cw_level *load_path(folder *self, const char *path);
const cw_level *load_bytes(folder *self, const char *name, cw_bytes bytes);
const cw_level *load_text(folder *self, const char *name, const char *text);
/* Whether a problem's printed form contains the text. Prints them if not. */
bool says(const folder *self, const char *text);

/* From the axes and units of Quake, where a Tiled map's ground is at z = 0 too. */
cw_vec3 quake(double x, double y, double z);
bool is_near(cw_vec3 a, cw_vec3 b, double tolerance);
/* What is at a point in an entity's model. The world is entity 0. */
uint32_t contents_of(const cw_level *level, const cw_level_entity *entity, cw_vec3 point);
uint32_t contents_at(const cw_level *level, double x, double y, double z);
bool has_key(const cw_level_entity *entity, const char *name, const char *value);
/* Keys, origins and collision. */
bool is_same_level(const cw_level *a, const cw_level *b);

/* compiled.c: one small level in each format. Its world is solid below z = 0, with a sky in the
 * Quake formats and clip beyond x = 64; *1 is a door from (0, 0, 0) to (32, 32, 32). */
extern const char *const bsp_formats[5];
cw_buffer compile_bsp(const char *format);
/* Where a lump starts. */
uint8_t *bsp_lump(const cw_buffer *file, size_t index);
