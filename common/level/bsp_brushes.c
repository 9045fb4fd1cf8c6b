/* The collision of Quake 2 and Quake 3, whose compilers keep the brushes. */
#include "common/level/bsp.h"
#include "common/level/material.h"

enum {
    QUAKE2_TEXTURE_FLAGS = 32,
    QUAKE3_TEXTURE_FLAGS = 64,
    QUAKE3_TEXTURE_CONTENTS = 68,
    QUAKE3_PATCH = 2, /* a surface type */
};

static bool read_side(const cw_bsp *bsp, const uint8_t *side, cw_game game, cw_plane *plane) {
    bool is_quake3 = game == CW_GAME_QUAKE3;
    if (!cw_bsp_plane(bsp, is_quake3 ? cw_bsp_int(side) : cw_bsp_u16(side), side, plane)) {
        return false;
    }
    /* Compilers give the bevels that they add no texture. */
    int64_t texture = is_quake3 ? cw_bsp_int(side + 4) : cw_bsp_u16(side + 2);
    const cw_bsp_lump *textures = &bsp->lumps[CW_BSP_TEXTURES];
    if (texture >= 0 && texture < textures->count) {
        const uint8_t *record = textures->data + texture * textures->record_size;
        plane->is_sky =
            cw_bsp_u32(record + (is_quake3 ? QUAKE3_TEXTURE_FLAGS : QUAKE2_TEXTURE_FLAGS)) &
            CW_SURFACE_SKY;
    }
    return true;
}

static void add_brush(cw_bsp *bsp, const cw_bsp_model *model, const uint8_t *brush, uint32_t bits,
                      cw_game game) {
    uint32_t contents = model->is_trigger ? CW_CONTENTS_SOLID : cw_material_from_bits(bits, game);
    int64_t first = cw_bsp_int(brush), count = cw_bsp_int(brush + 4);
    if (count < 0 || count > CW_MAX_BRUSH_FACES) {
        cw_bsp_fail(bsp, brush, "a brush has %lld sides; the limit is %d", (long long)count,
                    CW_MAX_BRUSH_FACES);
        return;
    }
    cw_level_begin_brush(bsp->builder);
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *side = cw_bsp_record(bsp, CW_BSP_SIDES, first + i, brush);
        cw_plane plane;
        if (!side || !read_side(bsp, side, game, &plane)) {
            return;
        }
        cw_level_cut_brush(bsp->builder, plane);
    }
    const char *fault = cw_level_brush_fault(bsp->builder);
    if (!fault) {
        cw_level_add_hull(bsp->builder, &bsp->builder->hull, contents);
    } else if (count && contents) {
        cw_level_warn(bsp->builder, 0, "the brush at offset %td is skipped: it %s",
                      brush - bsp->file.data, fault);
    }
}

static void add_leaf(cw_bsp *bsp, const cw_bsp_model *model, const uint8_t *leaf) {
    uint32_t first = cw_bsp_u16(leaf + 24), count = cw_bsp_u16(leaf + 26);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *entry = cw_bsp_record(bsp, CW_BSP_LEAF_BRUSHES, first + i, leaf);
        const uint8_t *brush =
            entry ? cw_bsp_record(bsp, CW_BSP_BRUSHES, cw_bsp_u16(entry), entry) : NULL;
        if (!brush) {
            return;
        }
        if (cw_bsp_is_new(bsp, CW_BSP_BRUSHES, cw_bsp_u16(entry))) {
            add_brush(bsp, model, brush, cw_bsp_u32(brush + 8), CW_GAME_QUAKE2);
        }
    }
}

/* Only its tree says which brushes a Quake 2 model has. */
static void add_subtree(cw_bsp *bsp, const cw_bsp_model *model, const uint8_t *link,
                        uint32_t depth) {
    int64_t index = cw_bsp_int(link);
    if (index < 0) {
        const uint8_t *leaf = cw_bsp_record(bsp, CW_BSP_LEAVES, -1 - index, link);
        if (leaf) {
            add_leaf(bsp, model, leaf);
        }
        return;
    }
    const uint8_t *node = cw_bsp_node(bsp, CW_BSP_NODES, index, link, depth);
    if (node) {
        add_subtree(bsp, model, node + 4, depth + 1);
        add_subtree(bsp, model, node + 8, depth + 1);
    }
}

void cw_bsp_add_quake2(cw_bsp *bsp, const cw_bsp_model *model) {
    if (bsp->lumps[CW_BSP_BRUSHES].count) {
        add_subtree(bsp, model, model->record + 36, 0);
    }
}

static void add_patch(const cw_bsp *bsp, const uint8_t *surface) {
    const uint8_t *texture = cw_bsp_record(bsp, CW_BSP_TEXTURES, cw_bsp_int(surface), surface);
    uint32_t columns = cw_bsp_u32(surface + 96), rows = cw_bsp_u32(surface + 100);
    if (!cw_level_is_patch_side(rows) || !cw_level_is_patch_side(columns)) {
        cw_bsp_fail(bsp, surface,
                    "a patch has %u by %u points; each side must be odd, from 3 to %d", columns,
                    rows, CW_MAX_PATCH_SIDE);
        return;
    }
    if (!texture) {
        return;
    }
    cw_vec3 *points = cw_alloc((size_t)rows * columns, sizeof *points);
    for (uint32_t i = 0; i < rows * columns; i++) {
        const uint8_t *vertex =
            cw_bsp_record(bsp, CW_BSP_VERTICES, cw_bsp_int(surface + 12) + i, surface);
        points[i] = vertex ? cw_bsp_point(bsp, vertex) : (cw_vec3){0};
    }
    uint32_t contents =
        cw_material_from_bits(cw_bsp_u32(texture + QUAKE3_TEXTURE_CONTENTS), CW_GAME_QUAKE3);
    cw_level_add_patch(bsp->builder, points, rows, columns,
                       contents & (CW_CONTENTS_SOLID | CW_MATERIAL_CLIP));
    free(points);
}

void cw_bsp_add_quake3(cw_bsp *bsp, const cw_bsp_model *model) {
    const uint8_t *surfaces = model->record + 24, *brushes = model->record + 32;
    for (uint32_t i = 0; i < cw_bsp_u32(brushes + 4); i++) {
        const uint8_t *brush = cw_bsp_record(bsp, CW_BSP_BRUSHES, cw_bsp_int(brushes) + i, brushes);
        const uint8_t *texture =
            brush ? cw_bsp_record(bsp, CW_BSP_TEXTURES, cw_bsp_int(brush + 8), brush) : NULL;
        if (!texture) {
            return;
        }
        add_brush(bsp, model, brush, cw_bsp_u32(texture + QUAKE3_TEXTURE_CONTENTS), CW_GAME_QUAKE3);
    }
    for (uint32_t i = 0; i < cw_bsp_u32(surfaces + 4); i++) {
        const uint8_t *surface =
            cw_bsp_record(bsp, CW_BSP_SURFACES, cw_bsp_int(surfaces) + i, surfaces);
        if (!surface) {
            return;
        }
        if (cw_bsp_int(surface + 8) == QUAKE3_PATCH) {
            add_patch(bsp, surface);
        }
    }
}
