/* The collision of Quake, whose compilers keep no brushes, only trees of planes.
 *
 * Each leaf of the first tree is convex and has one content, so it makes a brush. Clip brushes are
 * not in that tree. They are only in the second, which says where a player's origin can be. So the
 * open space that a player's box covers from none of those places becomes clip. */
#include "common/level/bsp.h"
#include "common/level/material.h"

enum {
    LEAF_EMPTY = -1,
    LEAF_SOLID = -2,
    LEAF_SLIME = -4,
    LEAF_LAVA = -5,
    LEAF_SKY = -6,
    LEAF_CLIP = -8,
    /* Beyond this, finding clips is given up, and the level loads without them. */
    MAX_CLIP_STEPS = CW_MAX_LEVEL_STEPS / 2,
};

static const cw_bounds player = {{-16, -24, -16}, {16, 32, 16}};
/* The reach is widened by this, or rounding would leave a sliver of clip along every wall. */
static const double slack = 0.25;

/* A node of the second tree, or what a player can touch from one of its open leaves. */
typedef struct reach {
    cw_bounds bounds;
    uint32_t end; /* of the entries below this one, which follow it */
    uint32_t first_plane, plane_count;
} reach;

typedef CW_ARRAY(cw_hull) hulls;

typedef struct walker {
    cw_bsp *bsp;
    cw_level_builder *builder;
    const cw_bsp_model *model;
    cw_bsp_part part;
    CW_ARRAY(reach) reaches;
    cw_planes planes;
    hulls open; /* leaves of the first tree */
} walker;

/* A node's number, or below 0 for a leaf. BSP29 has 16 bits for both. */
static int64_t child_of(const walker *self, const uint8_t *node, size_t side) {
    if (self->bsp->lumps[CW_BSP_CLIP_NODES].record_size > 8) {
        return cw_bsp_int(node + 4 + 4 * side);
    }
    int64_t child = cw_bsp_u16(node + 4 + 2 * side);
    return child >= self->bsp->lumps[self->part].count && child >= 0x8000 ? child - 0x10000 : child;
}

static void add_leaf(walker *self, int64_t kind, cw_hull *space) {
    bool is_solid = kind == LEAF_SOLID || kind == LEAF_SKY;
    uint32_t contents = is_solid             ? CW_CONTENTS_SOLID
                        : kind >= LEAF_EMPTY ? 0
                        : kind == LEAF_SLIME ? CW_CONTENTS_SLIME
                        : kind == LEAF_LAVA  ? CW_CONTENTS_LAVA
                        : kind == LEAF_CLIP  ? CW_MATERIAL_CLIP
                                             : CW_CONTENTS_WATER;
    for (uint32_t i = 0; i < space->faces.count; i++) {
        space->faces.items[i].plane.is_sky = kind == LEAF_SKY;
    }
    cw_level_add_hull(self->builder, space,
                      contents && self->model->is_trigger ? CW_CONTENTS_SOLID : contents);
    if (!is_solid && self->reaches.count && self->builder->steps < MAX_CLIP_STEPS) {
        cw_array_push(&self->open, (cw_hull){0});
        cw_hull_copy(&self->open.items[self->open.count - 1], space);
        self->builder->steps += 20 * (uint64_t)space->points.count; /* bounds the memory too */
    }
}

static void add_reach(walker *self, const cw_hull *space) {
    cw_bounds bounds = cw_hull_bounds(space);
    bounds =
        (cw_bounds){cw_vec3_add(bounds.mins, player.mins), cw_vec3_add(bounds.maxs, player.maxs)};
    reach leaf = {cw_bounds_widened(bounds, slack), self->reaches.count + 1, self->planes.count, 0};
    cw_hull_planes(space, &self->planes, &self->builder->steps);
    leaf.plane_count = self->planes.count - leaf.first_plane;
    for (uint32_t i = leaf.first_plane; i < self->planes.count; i++) {
        cw_plane *plane = &self->planes.items[i];
        cw_vec3 corner = {plane->normal.x > 0 ? player.maxs.x : player.mins.x,
                          plane->normal.y > 0 ? player.maxs.y : player.mins.y,
                          plane->normal.z > 0 ? player.maxs.z : player.mins.z};
        plane->distance += cw_vec3_dot(plane->normal, corner) + slack;
        plane->is_bevel = false;
    }
    cw_array_push(&self->reaches, leaf);
}

static void visit_leaf(walker *self, int64_t index, const uint8_t *from, cw_hull *space) {
    if (self->part == CW_BSP_NODES) {
        const uint8_t *leaf = cw_bsp_record(self->bsp, CW_BSP_LEAVES, -1 - index, from);
        if (leaf) {
            add_leaf(self, cw_bsp_int(leaf), space);
        }
    } else if (index != LEAF_SOLID) {
        add_reach(self, space);
    }
}

/* `space` is the part of the model that the node divides. It is used up. */
static void walk(walker *self, int64_t index, const uint8_t *from, cw_hull *space, uint32_t depth) {
    if (space->faces.count < 4) {
        return;
    }
    if (index < 0) {
        visit_leaf(self, index, from, space);
        return;
    }
    const uint8_t *node = cw_bsp_node(self->bsp, self->part, index, from, depth);
    cw_plane plane;
    if (!node || !cw_bsp_plane(self->bsp, cw_bsp_int(node), node, &plane)) {
        return;
    }
    uint32_t entry = self->reaches.count;
    if (self->part == CW_BSP_CLIP_NODES) {
        cw_array_push(&self->reaches,
                      (reach){cw_bounds_widened(cw_hull_bounds(space), 33), 0, 0, 0});
    }
    cw_hull front = {0};
    cw_hull_copy(&front, space);
    cw_hull_cut(&front, cw_plane_flipped(plane), &self->builder->spare, &self->builder->steps);
    walk(self, child_of(self, node, 0), node, &front, depth + 1);
    cw_hull_free(&front);
    cw_hull_cut(space, plane, &self->builder->spare, &self->builder->steps);
    walk(self, child_of(self, node, 1), node, space, depth + 1);
    if (self->part == CW_BSP_CLIP_NODES) {
        self->reaches.items[entry].end = self->reaches.count;
    }
}

static void walk_tree(walker *self, cw_bsp_part part, const uint8_t *root, double margin) {
    cw_hull space = {0};
    cw_hull_set_box(&space, cw_bounds_widened(self->model->bounds, margin));
    self->part = part;
    if (self->bsp->lumps[part].count) {
        walk(self, cw_bsp_int(root), root, &space, 0);
    }
    cw_hull_free(&space);
}

static bool overlap(cw_bounds a, cw_bounds b) {
    return a.mins.x < b.maxs.x && a.mins.y < b.maxs.y && a.mins.z < b.maxs.z &&
           b.mins.x < a.maxs.x && b.mins.y < a.maxs.y && b.mins.z < a.maxs.z;
}

/* Whether some of the piece is in reach. */
static bool is_touched(walker *self, const cw_hull *piece, const reach *leaf) {
    cw_level_builder *builder = self->builder;
    const cw_plane *planes = self->planes.items + leaf->first_plane;
    for (uint32_t i = 0; i < leaf->plane_count; i++) {
        if (cw_hull_side_of(piece, planes[i], &builder->steps) == CW_HULL_OUTSIDE) {
            return false;
        }
    }
    cw_hull_copy(&builder->hull, piece);
    for (uint32_t i = 0; i < leaf->plane_count; i++) {
        cw_hull_cut(&builder->hull, planes[i], &builder->spare, &builder->steps);
    }
    return builder->hull.faces.count >= 4;
}

/* Moves what is out of reach from `piece` to the end of `rest`. */
static void subtract(walker *self, cw_hull piece, const reach *leaf, hulls *rest) {
    cw_level_builder *builder = self->builder;
    if (builder->steps >= MAX_CLIP_STEPS || !is_touched(self, &piece, leaf)) {
        cw_array_push(rest, piece);
        return;
    }
    for (uint32_t i = 0; i < leaf->plane_count; i++) {
        cw_plane plane = self->planes.items[leaf->first_plane + i];
        if (cw_hull_side_of(&piece, plane, &builder->steps) == CW_HULL_ACROSS) {
            cw_hull outside = {0};
            cw_hull_copy(&outside, &piece);
            cw_hull_cut(&outside, cw_plane_flipped(plane), &builder->spare, &builder->steps);
            cw_array_push(rest, outside);
            cw_hull_cut(&piece, plane, &builder->spare, &builder->steps);
        }
    }
    cw_hull_free(&piece);
}

/* A sliver of clip stops nothing that its neighbours do not. */
static bool is_thick(const cw_hull *piece, uint64_t *steps) {
    for (uint32_t i = 0; i < piece->faces.count; i++) {
        cw_plane inner = piece->faces.items[i].plane;
        inner.distance -= 2 * slack;
        if (cw_hull_side_of(piece, inner, steps) == CW_HULL_OUTSIDE) {
            return false;
        }
    }
    return true;
}

/* Frees the leaf. */
static void add_clips(walker *self, cw_hull open) {
    cw_level_builder *builder = self->builder;
    cw_bounds bounds = cw_hull_bounds(&open);
    hulls pieces = {0};
    cw_array_push(&pieces, open);
    for (uint32_t i = 0;
         i < self->reaches.count && pieces.count && builder->steps < MAX_CLIP_STEPS;) {
        const reach *entry = &self->reaches.items[i];
        bool is_near = overlap(bounds, entry->bounds);
        builder->steps++;
        if (is_near && entry->plane_count) {
            hulls rest = {0};
            for (uint32_t j = 0; j < pieces.count; j++) {
                subtract(self, pieces.items[j], entry, &rest);
            }
            cw_array_free(&pieces);
            pieces = rest;
        }
        i = is_near ? i + 1 : entry->end;
    }
    for (uint32_t i = 0; i < pieces.count; i++) {
        if (builder->steps < MAX_CLIP_STEPS && is_thick(&pieces.items[i], &builder->steps)) {
            cw_level_add_hull(builder, &pieces.items[i], CW_MATERIAL_CLIP);
        }
        cw_hull_free(&pieces.items[i]);
    }
    cw_array_free(&pieces);
}

void cw_bsp_add_quake(cw_bsp *bsp, const cw_bsp_model *model) {
    walker self = {.bsp = bsp, .builder = bsp->builder, .model = model};
    /* Everything outside the world is solid, so its walls need a thickness. */
    double margin = model->is_world ? 16 : 0;
    bool wants_clips = !model->is_trigger && bsp->builder->steps < MAX_CLIP_STEPS;
    if (wants_clips) {
        walk_tree(&self, CW_BSP_CLIP_NODES, model->record + 40, 64);
    }
    if (!self.planes.count) {
        self.reaches.count = 0; /* it was compiled without a second tree */
    }
    walk_tree(&self, CW_BSP_NODES, model->record + 36, margin);
    for (uint32_t i = 0; i < self.open.count; i++) {
        add_clips(&self, self.open.items[i]);
    }
    if (wants_clips && bsp->builder->steps >= MAX_CLIP_STEPS) {
        cw_level_warn(bsp->builder, 0,
                      "the level is too intricate to find all of its clip "
                      "brushes; load its .map to have them");
    }
    cw_array_free(&self.open);
    cw_array_free(&self.reaches);
    cw_array_free(&self.planes);
}
