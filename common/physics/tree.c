/* Building the trees, by the surface area heuristic. */
#include "common/physics/tree.h"

enum {
    LEAF_SIZE = 2,
    BINS = 16,
    /* Below this, nodes are halved, which no count of brushes can do more than 32 times. */
    DEEPEST_CHOICE = CW_MAX_TREE_DEPTH - 34,
};

typedef struct pile {
    cw_bounds bounds;
    uint32_t count;
} pile;

/* Brushes whose centres are in the bins below `bin` go first. */
typedef struct split {
    unsigned axis, bin;
    double low, bins_per_metre, cost;
} split;

static pile joined(pile a, pile b) {
    if (!a.count || !b.count) {
        return a.count ? a : b;
    }
    return (pile){cw_box_union(a.bounds, b.bounds), a.count + b.count};
}

static double cost_of(pile brushes) {
    cw_vec3 half = cw_box_half(brushes.bounds);
    return (half.x * half.y + half.y * half.z + half.z * half.x) * brushes.count;
}

static unsigned bin_of(const cw_brush *brush, const split *cut) {
    double centre = cw_component(cw_box_centre(brush->bounds), cut->axis);
    return (unsigned)cw_least(cw_most((centre - cut->low) * cut->bins_per_metre, 0), BINS - 1);
}

static void try_axis(const cw_brush *brushes, uint32_t count, split cut, split *best) {
    pile bins[BINS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        pile *bin = &bins[bin_of(&brushes[i], &cut)];
        *bin = joined(*bin, (pile){brushes[i].bounds, 1});
    }
    pile above[BINS + 1] = {0};
    for (unsigned i = BINS; i-- > 0;) {
        above[i] = joined(above[i + 1], bins[i]);
    }
    pile below = {0};
    for (cut.bin = 1; cut.bin < BINS; cut.bin++) {
        below = joined(below, bins[cut.bin - 1]);
        cut.cost = cost_of(below) + cost_of(above[cut.bin]);
        if (below.count && above[cut.bin].count && cut.cost < best->cost) {
            *best = cut;
        }
    }
}

/* Its bin is 0 if all the centres coincide. */
static split best_split(const cw_brush *brushes, uint32_t count) {
    cw_bounds centres = cw_box_around(cw_box_centre(brushes[0].bounds), (cw_vec3){0});
    for (uint32_t i = 1; i < count; i++) {
        cw_vec3 centre = cw_box_centre(brushes[i].bounds);
        centres = cw_box_union(centres, (cw_bounds){centre, centre});
    }
    split best = {.cost = INFINITY};
    for (unsigned axis = 0; axis < 3; axis++) {
        double low = cw_component(centres.mins, axis);
        double width = cw_component(centres.maxs, axis) - low;
        if (width > CW_SKIN) {
            split cut = {.axis = axis, .low = low, .bins_per_metre = BINS / width};
            try_axis(brushes, count, cut, &best);
        }
    }
    return best;
}

static uint32_t partition(cw_brush *brushes, uint32_t count, const split *cut) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (bin_of(&brushes[i], cut) < cut->bin) {
            cw_brush brush = brushes[i];
            brushes[i] = brushes[below];
            brushes[below++] = brush;
        }
    }
    return below;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_TREE_DEPTH deep */
static void build(cw_collision *collision, uint32_t index, uint32_t first, uint32_t count,
                  unsigned depth) {
    cw_brush *brushes = collision->brushes.items + first;
    cw_tree_node node = {.bounds = brushes[0].bounds, .first = first, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        node.bounds = cw_box_union(node.bounds, brushes[i].bounds);
        node.contents |= brushes[i].contents;
    }
    if (count > LEAF_SIZE) {
        split cut = depth < DEEPEST_CHOICE ? best_split(brushes, count) : (split){0};
        uint32_t below = cut.bin ? partition(brushes, count, &cut) : count / 2;
        node.first = collision->nodes.count;
        node.count = 0;
        node.axis = cut.axis;
        cw_array_push(&collision->nodes, (cw_tree_node){0});
        cw_array_push(&collision->nodes, (cw_tree_node){0});
        build(collision, node.first, first, below, depth + 1);
        build(collision, node.first + 1, first + below, count - below, depth + 1);
    }
    collision->nodes.items[index] = node;
}

cw_collision *cw_collision_create(const cw_level *level) {
    cw_collision *collision = cw_alloc(1, sizeof *collision);
    collision->level = level;
    for (uint32_t i = 0; i < level->model_count; i++) {
        cw_array_push(&collision->nodes, (cw_tree_node){0});
    }
    for (uint32_t i = 0; i < level->model_count; i++) {
        const cw_model *model = &level->models[i];
        uint32_t first = collision->brushes.count;
        for (uint32_t j = 0; j < model->brush_count; j++) {
            cw_array_push(&collision->brushes, level->brushes[model->first_brush + j]);
        }
        if (model->brush_count) {
            build(collision, i, first, model->brush_count, 0);
        }
    }
    return collision;
}

void cw_collision_destroy(cw_collision *collision) {
    if (collision) {
        cw_array_free(&collision->nodes);
        cw_array_free(&collision->brushes);
        free(collision);
    }
}
