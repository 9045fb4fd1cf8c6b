/* A compiled level's lumps, read with every index checked. */
#pragma once

#include "common/level/builder.h"

typedef struct cw_bsp_lump {
    const char *name;
    const uint8_t *data;
    uint32_t count, record_size;
} cw_bsp_lump;

typedef enum cw_bsp_part {
    CW_BSP_ENTITIES,
    CW_BSP_MODELS,
    CW_BSP_PLANES,
    CW_BSP_NODES,
    CW_BSP_LEAVES,
    CW_BSP_CLIP_NODES,
    CW_BSP_LEAF_BRUSHES,
    CW_BSP_BRUSHES,
    CW_BSP_SIDES,
    CW_BSP_TEXTURES,
    CW_BSP_VERTICES,
    CW_BSP_SURFACES,
    CW_BSP_PART_COUNT,
} cw_bsp_part;

typedef struct cw_bsp {
    cw_level_builder *builder;
    cw_bytes file;
    cw_bsp_lump lumps[CW_BSP_PART_COUNT]; /* empty where the format has none */
    /* For each record, the last walk that reached it. A tree reaches each node once. */
    uint32_t *visits[CW_BSP_PART_COUNT];
    uint32_t walk;
} cw_bsp;

/* A model's record, and what its entity makes of it. */
typedef struct cw_bsp_model {
    const uint8_t *record;
    cw_bounds bounds;
    bool is_world, is_trigger;
} cw_bsp_model;

/* Reports an error at the offset of `at`, which is in the file. Returns false. */
bool cw_bsp_fail(const cw_bsp *bsp, const uint8_t *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A record that the one at `from` refers to. NULL after any error. */
const uint8_t *cw_bsp_record(const cw_bsp *bsp, cw_bsp_part part, int64_t index,
                             const uint8_t *from);
bool cw_bsp_plane(const cw_bsp *bsp, int64_t index, const uint8_t *from, cw_plane *plane);
/* Three floats, which must be within a level's extent. */
cw_vec3 cw_bsp_point(const cw_bsp *bsp, const uint8_t *at);
/* Whether this walk has not yet reached a record, which must exist. */
bool cw_bsp_is_new(cw_bsp *bsp, cw_bsp_part part, int64_t index);
/* A node that this walk has not yet reached. NULL after any error. */
const uint8_t *cw_bsp_node(cw_bsp *bsp, cw_bsp_part part, int64_t index, const uint8_t *from,
                           uint32_t depth);

static inline uint16_t cw_bsp_u16(const uint8_t *at) {
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t cw_bsp_u32(const uint8_t *at) {
    return cw_bsp_u16(at) | (uint32_t)cw_bsp_u16(at + 2) << 16;
}

static inline int64_t cw_bsp_int(const uint8_t *at) {
    return (int32_t)cw_bsp_u32(at);
}

/* Each adds a model's brushes. */
void cw_bsp_add_quake(cw_bsp *bsp, const cw_bsp_model *model);
void cw_bsp_add_quake2(cw_bsp *bsp, const cw_bsp_model *model);
void cw_bsp_add_quake3(cw_bsp *bsp, const cw_bsp_model *model);
