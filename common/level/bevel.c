/* A box that slides around a convex solid touches it with a corner on a face, a face on a corner,
 * or an edge on an edge. The second kind needs the planes of the solid's bounds. The third needs a
 * plane through each edge of the solid's outline as seen along each axis. */
#include "common/level/hull.h"

typedef struct flat_point {
    double u, v;
} flat_point;

typedef struct bevels {
    cw_planes *planes;
    uint32_t first;
    bool is_sky;
    uint64_t *steps;
} bevels;

static void add_bevel(const bevels *self, cw_vec3 normal, double distance, double tolerance) {
    *self->steps += self->planes->count - self->first;
    for (uint32_t i = self->first; i < self->planes->count; i++) {
        if (cw_vec3_is_within(cw_vec3_subtract(self->planes->items[i].normal, normal), tolerance)) {
            return;
        }
    }
    cw_array_push(self->planes, (cw_plane){normal, distance, self->is_sky, true});
}

static int compare_points(const void *left, const void *right) {
    const flat_point *a = left, *b = right;
    return a->u != b->u ? (a->u > b->u) - (a->u < b->u) : (a->v > b->v) - (a->v < b->v);
}

static bool turns_left(flat_point a, flat_point b, flat_point c) {
    return (b.u - a.u) * (c.v - a.v) > (b.v - a.v) * (c.u - a.u);
}

/* One half of the outline of sorted points, anticlockwise. Returns how many points it has. */
static uint32_t half_outline(const flat_point *points, uint32_t count, bool is_upper,
                             flat_point *chain) {
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        flat_point next = points[is_upper ? count - 1 - i : i];
        while (length >= 2 && !turns_left(chain[length - 2], chain[length - 1], next)) {
            length--;
        }
        chain[length++] = next;
    }
    return length;
}

static void add_chain(const bevels *self, const flat_point *chain, uint32_t count, int axis) {
    for (uint32_t i = 1; i < count; i++) {
        double u = chain[i].v - chain[i - 1].v, v = chain[i - 1].u - chain[i].u;
        double length = sqrt(u * u + v * v);
        if (length > 4 * CW_HULL_EPSILON) {
            u /= length;
            v /= length;
            const cw_vec3 normals[3] = {{0, u, v}, {u, 0, v}, {u, v, 0}};
            add_bevel(self, normals[axis], u * chain[i].u + v * chain[i].v, 1e-5);
        }
    }
}

static void add_edge_bevels(const bevels *self, const cw_points *corners) {
    uint32_t count = corners->count;
    flat_point *points = cw_alloc(2 * (size_t)count, sizeof *points);
    flat_point *chain = points + count;
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++) {
            cw_vec3 at = corners->items[i];
            points[i] = (flat_point){axis == 0 ? at.y : at.x, axis == 2 ? at.y : at.z};
        }
        qsort(points, count, sizeof *points, compare_points);
        add_chain(self, chain, half_outline(points, count, false, chain), axis);
        add_chain(self, chain, half_outline(points, count, true, chain), axis);
    }
    *self->steps += 60 * (uint64_t)count;
    free(points);
}

void cw_hull_planes(const cw_hull *hull, cw_planes *planes, uint64_t *steps) {
    bevels self = {planes, planes->count, true, steps};
    bool is_box = true;
    for (uint32_t i = 0; i < hull->faces.count; i++) {
        cw_plane plane = hull->faces.items[i].plane;
        self.is_sky &= plane.is_sky;
        is_box &= (plane.normal.x != 0) + (plane.normal.y != 0) + (plane.normal.z != 0) == 1;
        cw_array_push(planes, plane);
    }
    cw_bounds box = cw_hull_bounds(hull);
    add_bevel(&self, (cw_vec3){0, 1, 0}, box.maxs.y, 1e-9);
    add_bevel(&self, (cw_vec3){0, -1, 0}, -box.mins.y, 1e-9);
    add_bevel(&self, (cw_vec3){1, 0, 0}, box.maxs.x, 1e-9);
    add_bevel(&self, (cw_vec3){-1, 0, 0}, -box.mins.x, 1e-9);
    add_bevel(&self, (cw_vec3){0, 0, 1}, box.maxs.z, 1e-9);
    add_bevel(&self, (cw_vec3){0, 0, -1}, -box.mins.z, 1e-9);
    if (!is_box) {
        add_edge_bevels(&self, &hull->points);
    }
}
