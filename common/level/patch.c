/* Quake 3's curved surfaces, as thin flat brushes. */
#include "common/level/builder.h"

enum {
    MAX_STEPS = 8 /* along each side of one 3 x 3 piece */
};

/* How far a facet may be from the curve, and half of its thickness. */
static const double tolerance = 2, depth = 0.0625;

bool cw_level_is_patch_side(double count) {
    return count >= 3 && count <= CW_MAX_PATCH_SIDE && fmod(count, 2) == 1;
}

static cw_vec3 along_curve(cw_vec3 a, cw_vec3 b, cw_vec3 c, double t) {
    return cw_vec3_add(
        cw_vec3_add(cw_vec3_scale(a, (1 - t) * (1 - t)), cw_vec3_scale(b, 2 * t * (1 - t))),
        cw_vec3_scale(c, t * t));
}

static cw_vec3 on_piece(const cw_vec3 *corner, size_t columns, double down, double across) {
    cw_vec3 rows[3];
    for (size_t i = 0; i < 3; i++) {
        const cw_vec3 *row = corner + i * columns;
        rows[i] = along_curve(row[0], row[1], row[2], across);
    }
    return along_curve(rows[0], rows[1], rows[2], down);
}

/* The steps that the most bent of `count` parallel curves needs. Every piece in a band gets the
 * same number, so that no crack opens between neighbours. */
static uint32_t steps_for(const cw_vec3 *first, size_t along, size_t between, uint32_t count) {
    double bulge = 0;
    for (size_t i = 0; i < count; i++) {
        const cw_vec3 *curve = first + i * between;
        cw_vec3 chord_middle = cw_vec3_scale(cw_vec3_add(curve[0], curve[2 * along]), 0.5);
        bulge = fmax(bulge, cw_vec3_length(cw_vec3_subtract(curve[along], chord_middle)) / 2);
    }
    return (uint32_t)fmax(1, fmin(MAX_STEPS, ceil(sqrt(bulge / tolerance))));
}

static bool is_flat_and_convex(const cw_vec3 quad[4]) {
    cw_plane plane;
    cw_vec3 normal =
        cw_level_cross(cw_vec3_subtract(quad[2], quad[0]), cw_vec3_subtract(quad[3], quad[1]));
    if (!cw_plane_through(quad[0], normal, &plane) ||
        fabs(cw_plane_height(plane, quad[1])) > CW_HULL_EPSILON) {
        return false;
    }
    for (int i = 0; i < 4; i++) {
        cw_vec3 turn = cw_level_cross(cw_vec3_subtract(quad[(i + 1) % 4], quad[i]),
                                      cw_vec3_subtract(quad[(i + 2) % 4], quad[(i + 1) % 4]));
        if (cw_vec3_dot(turn, normal) < 0) {
            return false;
        }
    }
    return true;
}

static void add_piece(cw_level_builder *self, const cw_vec3 *corner, uint32_t columns,
                      uint32_t down, uint32_t across, uint32_t contents) {
    for (uint32_t i = 0; i < down; i++) {
        for (uint32_t j = 0; j < across; j++) {
            double top = (double)i / down, bottom = (i + 1.0) / down;
            double left = (double)j / across, right = (j + 1.0) / across;
            cw_vec3 quad[5] = {
                on_piece(corner, columns, top, left), on_piece(corner, columns, top, right),
                on_piece(corner, columns, bottom, right), on_piece(corner, columns, bottom, left)};
            quad[4] = quad[0];
            self->steps += 50;
            if (is_flat_and_convex(quad)) {
                cw_level_add_slab(self, quad, 4, depth, contents);
            } else {
                cw_level_add_slab(self, quad, 3, depth, contents);
                cw_level_add_slab(self, quad + 2, 3, depth, contents);
            }
        }
    }
}

void cw_level_add_patch(cw_level_builder *self, const cw_vec3 *points, uint32_t rows,
                        uint32_t columns, uint32_t contents) {
    uint32_t across[CW_MAX_PATCH_SIDE];
    for (uint32_t column = 0; column + 2 < columns; column += 2) {
        across[column] = steps_for(points + column, 1, columns, rows);
    }
    for (uint32_t row = 0; row + 2 < rows && contents; row += 2) {
        const cw_vec3 *band = points + (size_t)row * columns;
        uint32_t down = steps_for(band, columns, 1, columns);
        for (uint32_t column = 0; column + 2 < columns && cw_level_can_go_on(self, 0);
             column += 2) {
            add_piece(self, band + column, columns, down, across[column], contents);
        }
    }
}
