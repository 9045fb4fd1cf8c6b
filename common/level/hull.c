#include "common/level/hull.h"

#include <string.h>

#include "common/level/limits.h"

bool cw_plane_through(cw_vec3 point, cw_vec3 normal, cw_plane *plane) {
    double length = cw_vec3_length(normal);
    if (!(length > 1e-9) || !isfinite(length)) {
        return false;
    }
    normal = (cw_vec3){normal.x / length, normal.y / length, normal.z / length};
    *plane = (cw_plane){.normal = normal, .distance = cw_vec3_dot(normal, point)};
    return true;
}

static void end_face(cw_hull *hull, cw_plane plane, uint32_t first_point) {
    uint32_t count = hull->points.count - first_point;
    if (count >= 3) {
        cw_array_push(&hull->faces, (cw_hull_face){plane, first_point, count});
    } else {
        hull->points.count = first_point;
    }
}

void cw_hull_set_box(cw_hull *hull, cw_bounds box) {
    /* Bits 0, 1 and 2 of a corner's number choose the high x, y and z. */
    static const uint8_t corners[6][4] = {{0, 2, 6, 4}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                          {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 5, 7, 6}};
    static const cw_vec3 normals[6] = {{-1, 0, 0}, {1, 0, 0},  {0, -1, 0},
                                       {0, 1, 0},  {0, 0, -1}, {0, 0, 1}};
    hull->faces.count = hull->points.count = 0;
    for (uint32_t face = 0; face < 6; face++) {
        for (uint32_t i = 0; i < 4; i++) {
            uint8_t corner = corners[face][i];
            cw_array_push(&hull->points, (cw_vec3){corner & 1 ? box.maxs.x : box.mins.x,
                                                   corner & 2 ? box.maxs.y : box.mins.y,
                                                   corner & 4 ? box.maxs.z : box.mins.z});
        }
        double distance = cw_vec3_dot(normals[face], face % 2 ? box.maxs : box.mins);
        end_face(hull, (cw_plane){.normal = normals[face], .distance = distance}, face * 4);
    }
}

void cw_hull_copy(cw_hull *copy, const cw_hull *hull) {
    cw_array_reserve(&copy->faces, hull->faces.count);
    cw_array_reserve(&copy->points, hull->points.count);
    copy->faces.count = hull->faces.count;
    copy->points.count = hull->points.count;
    if (hull->faces.count) {
        memcpy(copy->faces.items, hull->faces.items, hull->faces.count * sizeof(cw_hull_face));
        memcpy(copy->points.items, hull->points.items, hull->points.count * sizeof(cw_vec3));
    }
}

void cw_hull_free(cw_hull *hull) {
    cw_array_free(&hull->faces);
    cw_array_free(&hull->points);
}

/* Cutting leaves rounding errors on corners that the designer put on the grid. */
static double snapped(double value) {
    double nearest = round(value * 16) / 16;
    return fabs(value - nearest) < 1e-6 ? nearest + 0.0 : value;
}

cw_bounds cw_hull_bounds(const cw_hull *hull) {
    if (!hull->points.count) {
        return (cw_bounds){0};
    }
    cw_bounds box = {hull->points.items[0], hull->points.items[0]};
    for (uint32_t i = 1; i < hull->points.count; i++) {
        box = cw_bounds_with(box, hull->points.items[i]);
    }
    return (cw_bounds){{snapped(box.mins.x), snapped(box.mins.y), snapped(box.mins.z)},
                       {snapped(box.maxs.x), snapped(box.maxs.y), snapped(box.maxs.z)}};
}

cw_hull_side cw_hull_side_of(const cw_hull *hull, cw_plane plane, uint64_t *steps) {
    bool has_inside = false, has_outside = false;
    for (uint32_t i = 0; i < hull->points.count; i++) {
        double height = cw_plane_height(plane, hull->points.items[i]);
        has_inside |= height < -CW_HULL_EPSILON;
        has_outside |= height > CW_HULL_EPSILON;
    }
    *steps += hull->points.count + 1;
    return !has_inside ? CW_HULL_OUTSIDE : has_outside ? CW_HULL_ACROSS : CW_HULL_INSIDE;
}

/* Appends the part of an outline that is inside the plane. `out` must have room for twice the
 * outline, since the outline may be in it. */
static void cut_outline(const cw_vec3 *outline, uint32_t count, cw_plane plane, cw_points *out) {
    const double epsilon = 1e-6;
    cw_vec3 from = outline[count - 1];
    double from_height = cw_plane_height(plane, from);
    for (uint32_t i = 0; i < count; i++) {
        cw_vec3 to = outline[i];
        double height = cw_plane_height(plane, to);
        if ((height > epsilon && from_height < -epsilon) ||
            (height < -epsilon && from_height > epsilon)) {
            double share = from_height / (from_height - height);
            out->items[out->count++] =
                cw_vec3_add(from, cw_vec3_scale(cw_vec3_subtract(to, from), share));
        }
        if (height <= epsilon) {
            out->items[out->count++] = to;
        }
        from = to;
        from_height = height;
    }
}

/* A square in the plane that reaches beyond any level. */
static void add_square(cw_plane plane, cw_points *out) {
    cw_vec3 other = fabs(plane.normal.y) < 0.7 ? (cw_vec3){0, 1, 0} : (cw_vec3){1, 0, 0};
    cw_vec3 u = cw_vec3_scale(cw_level_cross(plane.normal, other), 8.0 * CW_MAX_LEVEL_EXTENT);
    cw_vec3 v = cw_level_cross(plane.normal, u);
    cw_vec3 centre = cw_vec3_scale(plane.normal, plane.distance);
    cw_array_push(out, cw_vec3_add(centre, cw_vec3_add(u, v)));
    cw_array_push(out, cw_vec3_add(centre, cw_vec3_subtract(u, v)));
    cw_array_push(out, cw_vec3_subtract(centre, cw_vec3_add(u, v)));
    cw_array_push(out, cw_vec3_subtract(centre, cw_vec3_subtract(u, v)));
}

/* Closes the hole that a cut left in `out`. */
static void add_cap(cw_hull *out, cw_plane plane, uint64_t *steps) {
    cw_points *points = &out->points;
    uint32_t first = points->count;
    add_square(plane, points);
    for (uint32_t i = 0; i < out->faces.count && points->count > first; i++) {
        uint32_t end = points->count, count = end - first;
        cw_array_reserve(points, end + 2 * count);
        cut_outline(points->items + first, count, out->faces.items[i].plane, points);
        memmove(points->items + first, points->items + end,
                (points->count - end) * sizeof(cw_vec3));
        points->count -= count;
        *steps += 2 * (uint64_t)count;
    }
    end_face(out, plane, first);
}

void cw_hull_cut(cw_hull *hull, cw_plane plane, cw_hull *spare, uint64_t *steps) {
    cw_hull_side side = cw_hull_side_of(hull, plane, steps);
    if (side == CW_HULL_INSIDE) {
        return;
    }
    spare->faces.count = spare->points.count = 0;
    if (side == CW_HULL_ACROSS) {
        cw_array_reserve(&spare->points, 2 * hull->points.count);
        for (uint32_t i = 0; i < hull->faces.count; i++) {
            const cw_hull_face *face = &hull->faces.items[i];
            uint32_t first = spare->points.count;
            cut_outline(hull->points.items + face->first_point, face->point_count, plane,
                        &spare->points);
            end_face(spare, face->plane, first);
        }
        *steps += 2 * (uint64_t)hull->points.count;
        add_cap(spare, plane, steps);
    }
    cw_hull old = *hull;
    *hull = *spare;
    *spare = old;
}
