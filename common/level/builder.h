/* What the readers fill. Until it is finished, it has our axes but the file's units. */
#pragma once

#include <sodium.h>

#include "common/core/arena.h"
#include "common/core/buffer.h"
#include "common/level/hull.h"
#include "common/level/limits.h"

typedef CW_ARRAY(cw_level_entity) cw_level_entities;

typedef struct cw_level_builder {
    crypto_generichash_state digest;
    cw_level level;   /* its arrays are set at the end */
    cw_arena arena;   /* keys and other text, which the level keeps */
    cw_arena scratch; /* freed after loading */
    cw_level_entities written, entities;
    CW_ARRAY(cw_model) models;
    CW_ARRAY(cw_brush) brushes;
    cw_planes planes;
    CW_ARRAY(const char *) files;
    CW_ARRAY(cw_level_key) keys; /* of the entity being read */
    cw_hull hull, spare;

    const char *file; /* that problems are reported against */
    cw_problems *problems;
    bool has_failed;
    uint32_t warning_count, key_count;
    uint64_t steps, files_size, keys_size;
} cw_level_builder;

/* builder.c. Only the first error is reported. cw_level_fail returns false. */
bool cw_level_fail(cw_level_builder *self, uint32_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void cw_level_warn(cw_level_builder *self, uint32_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* False after an error, and reports one when the steps are used up. */
bool cw_level_can_go_on(cw_level_builder *self, uint32_t line);
/* Fills an empty buffer, and adds it to the digest. */
bool cw_level_read_file(cw_level_builder *self, const char *path, cw_buffer *out, cw_error *error);
/* Frees the builder's working space. Returns NULL if it has failed. */
cw_level *cw_level_finish(cw_level_builder *self);

/* entity.c */
/* A copy in the level's arena. Bytes that are not UTF-8 are read as Latin-1. */
const char *cw_level_text(cw_level_builder *self, const void *bytes, size_t size);
/* Borrows both strings. Returns whether the key replaced an earlier one. */
bool cw_level_set_key(cw_level_builder *self, uint32_t line, const char *name, const char *value);
/* An entity with the keys that were set since the last one. */
cw_level_entity cw_level_take_keys(cw_level_builder *self, uint32_t line);
void cw_level_add_written(cw_level_builder *self, cw_level_entity entity);
/* The first written worldspawn, or NULL. */
const cw_level_entity *cw_level_find_world(const cw_level_builder *self);
/* Places the world first: `written`, or a bare worldspawn for NULL. */
void cw_level_place_world(cw_level_builder *self, const cw_level_entity *written);
/* A copy with the origin and direction that Quake's keys give it, and no model. */
cw_level_entity cw_level_posed(cw_level_builder *self, const cw_level_entity *written);
/* Whether a brush entity's `origin` key is meant, rather than an editor's default. */
bool cw_level_has_own_origin(const cw_level_entity *posed);
/* Whether the entity is worldspawn, or a group or detail whose brushes are the world's. */
bool cw_level_is_world_part(const cw_level_entity *entity);
/* Reads a decimal number in any locale. Returns its end, or NULL and 0 if none starts there. */
const char *cw_level_read_number(const char *text, double *number);
/* These ignore the case of the text; the other string is in lower case. */
bool cw_level_starts_with(const char *text, const char *prefix);
bool cw_level_contains(const char *text, const char *part);

/* brush.c. Brushes go into the model that was begun last. */
int32_t cw_level_begin_model(cw_level_builder *self);
/* Makes a model's brushes relative to a point. */
void cw_level_rebase_model(cw_level_builder *self, int32_t model, cw_vec3 origin);
void cw_level_add_hull(cw_level_builder *self, const cw_hull *hull, uint32_t contents);
void cw_level_add_box(cw_level_builder *self, cw_bounds box, uint32_t contents);
/* A brush is cut out of `self->hull`: begin it, cut with each face, and ask what is wrong. */
void cw_level_begin_brush(cw_level_builder *self);
void cw_level_cut_brush(cw_level_builder *self, cw_plane plane);
/* "has no volume", or the like; NULL for a good brush. */
const char *cw_level_brush_fault(const cw_level_builder *self);
/* Adds a flat convex outline as a brush that reaches `depth` to each side, if it has an area. */
void cw_level_add_slab(cw_level_builder *self, const cw_vec3 *outline, uint32_t count, double depth,
                       uint32_t contents);

/* patch.c. `points` has `rows` runs of `columns`; both are odd and at least 3. */
void cw_level_add_patch(cw_level_builder *self, const cw_vec3 *points, uint32_t rows,
                        uint32_t columns, uint32_t contents);
bool cw_level_is_patch_side(double count);

/* game.c. Neither changes a game that is already known. */
void cw_level_guess(cw_level_builder *self, cw_game game, const char *reason);
/* By the classnames, among the games from `oldest` on; `oldest` itself if they do not tell. */
void cw_level_guess_by_classes(cw_level_builder *self, cw_game oldest, const char *otherwise);

/* The readers. `text` ends in a NUL. */
void cw_level_read_map(cw_level_builder *self, const char *text);
void cw_level_read_bsp(cw_level_builder *self, cw_bytes bytes);
void cw_level_read_tiled(cw_level_builder *self, cw_bytes bytes);
/* Decodes a .map or an .ent into an empty buffer, and returns it with a NUL at its end. */
const char *cw_level_decode(cw_level_builder *self, cw_bytes bytes, cw_buffer *text);
