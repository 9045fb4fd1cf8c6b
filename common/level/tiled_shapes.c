/* Tiled's flat shapes, as upright prisms. */
#include "common/level/tiled.h"

enum {
    ARC_STEPS = 4 /* in a quarter of a circle */
};

static const double line_width = 1; /* in pixels */

typedef struct prism {
    cw_level_builder *builder;
    double middle, reach; /* of its height */
    cw_points outline;
} prism;

static cw_tiled_point turned(cw_tiled_frame frame, cw_tiled_point by) {
    return (cw_tiled_point){by.x * frame.across.x + by.y * frame.down.x,
                            by.x * frame.across.y + by.y * frame.down.y};
}

cw_tiled_point cw_tiled_apply(cw_tiled_frame frame, cw_tiled_point point) {
    point = turned(frame, point);
    return (cw_tiled_point){frame.origin.x + point.x, frame.origin.y + point.y};
}

static cw_tiled_frame within(cw_tiled_frame parent, cw_tiled_frame child) {
    return (cw_tiled_frame){cw_tiled_apply(parent, child.origin), turned(parent, child.across),
                            turned(parent, child.down)};
}

/* Exact for right angles, so that a turned rectangle is still a plain box. */
static cw_tiled_point heading(double degrees) {
    cw_tiled_point unit = {cos(degrees * CW_PI / 180), sin(degrees * CW_PI / 180)};
    return fmod(degrees, 90) == 0 ? (cw_tiled_point){round(unit.x), round(unit.y)} : unit;
}

cw_tiled_frame cw_tiled_object_frame(const cw_tiled_object *object, cw_tiled_frame parent) {
    cw_tiled_point across = heading(object->rotation);
    return within(parent, (cw_tiled_frame){object->position, across, {-across.y, across.x}});
}

cw_tiled_frame cw_tiled_tile_frame(cw_tiled_gid gid, cw_tiled_frame parent, cw_tiled_point corner,
                                   cw_tiled_point size) {
    cw_tiled_point image = {fmax(gid.tile->size.x, 1), fmax(gid.tile->size.y, 1)};
    bool flips_x = gid.flips & CW_TILED_FLIP_X, flips_y = gid.flips & CW_TILED_FLIP_Y;
    cw_tiled_frame box = {{corner.x + gid.tileset->offset.x + (flips_x ? size.x : 0),
                           corner.y + gid.tileset->offset.y + (flips_y ? size.y : 0)},
                          {flips_x ? -size.x : size.x, 0},
                          {0, flips_y ? -size.y : size.y}};
    cw_tiled_frame unit = gid.flips & CW_TILED_FLIP_DIAGONAL
                              ? (cw_tiled_frame){{0, 0}, {0, 1 / image.x}, {1 / image.y, 0}}
                              : (cw_tiled_frame){{0, 0}, {1 / image.x, 0}, {0, 1 / image.y}};
    return within(parent, within(box, unit));
}

void cw_tiled_cover(cw_tiled *self, cw_tiled_point point) {
    cw_vec3 place = {point.x, 0, point.y};
    self->extent =
        cw_bounds_with(self->has_extent ? self->extent : (cw_bounds){place, place}, place);
    self->has_extent = true;
}

static void add_point(prism *self, cw_tiled_frame frame, double x, double y) {
    cw_tiled_point point = cw_tiled_apply(frame, (cw_tiled_point){x, y});
    cw_array_push(&self->outline, (cw_vec3){point.x, self->middle, point.y});
}

static void add_convex(const prism *self, const cw_vec3 *outline, uint32_t count) {
    cw_level_add_slab(self->builder, outline, count, self->reach, CW_CONTENTS_SOLID);
}

static void add_lines(const prism *self, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        cw_vec3 from = self->outline.items[i];
        cw_vec3 to = self->outline.items[(i + 1) % self->outline.count];
        cw_vec3 side = {from.z - to.z, 0, to.x - from.x};
        side = cw_vec3_scale(side, line_width / 2 / fmax(cw_vec3_length(side), 1e-9));
        const cw_vec3 corners[] = {cw_vec3_add(from, side), cw_vec3_add(to, side),
                                   cw_vec3_subtract(to, side), cw_vec3_subtract(from, side)};
        add_convex(self, corners, 4);
    }
}

static double turn(cw_vec3 a, cw_vec3 b, cw_vec3 c) {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

/* Whether a corner can be cut off: it points outwards, and no other corner is in it. */
static bool is_ear(const prism *self, const cw_vec3 corner[3], double sense) {
    if (turn(corner[0], corner[1], corner[2]) * sense <= 0) {
        return turn(corner[0], corner[1], corner[2]) == 0;
    }
    self->builder->steps += 3 * (uint64_t)self->outline.count;
    for (uint32_t i = 0; i < self->outline.count; i++) {
        cw_vec3 point = self->outline.items[i];
        bool is_inside = true;
        for (int j = 0; j < 3 && is_inside; j++) {
            is_inside = turn(corner[j], corner[(j + 1) % 3], point) * sense >= 0 &&
                        (point.x != corner[j].x || point.z != corner[j].z);
        }
        if (is_inside) {
            return false;
        }
    }
    return true;
}

static void add_polygon(prism *self, uint32_t line) {
    cw_points *outline = &self->outline;
    cw_vec3 *points = outline->items;
    double sense = 0;
    bool turns_left = false, turns_right = false;
    for (uint32_t i = 0, count = outline->count; i < count; i++) {
        double bend = turn(points[i], points[(i + 1) % count], points[(i + 2) % count]);
        turns_left |= bend > 0;
        turns_right |= bend < 0;
        sense += turn(points[0], points[i], points[(i + 1) % count]);
    }
    if (!(turns_left && turns_right) && outline->count <= CW_MAX_BRUSH_FACES - 2) {
        add_convex(self, points, outline->count);
        return;
    }
    for (uint32_t at = 0, tries = 0;
         outline->count >= 3 && cw_level_can_go_on(self->builder, line);) {
        uint32_t count = outline->count;
        const cw_vec3 corner[] = {points[(at + count - 1) % count], points[at],
                                  points[(at + 1) % count]};
        self->builder->steps += 4;
        if (is_ear(self, corner, sense)) {
            add_convex(self, corner, 3);
            memmove(points + at, points + at + 1, (--outline->count - at) * sizeof *points);
            tries = 0;
        } else if (++tries > count) {
            cw_level_warn(self->builder, line, "a polygon crosses itself, so only its edges block");
            add_lines(self, count);
            return;
        }
        at = (at + 1) % outline->count;
    }
}

static void add_rounded(prism *self, cw_tiled_frame frame, cw_tiled_point size,
                        cw_tiled_point radius) {
    for (int quarter = 0; quarter < 4; quarter++) {
        double x = quarter == 0 || quarter == 3 ? size.x - radius.x : radius.x;
        double y = quarter < 2 ? size.y - radius.y : radius.y;
        for (int step = 0; step <= (radius.x == 0 ? 0 : ARC_STEPS); step++) {
            cw_tiled_point unit = heading(90 * (quarter + (double)step / ARC_STEPS));
            add_point(self, frame, x + radius.x * unit.x, y + radius.y * unit.y);
        }
    }
    add_convex(self, self->outline.items, self->outline.count);
}

void cw_tiled_add_shape(cw_tiled *self, const cw_tiled_object *object, cw_tiled_frame frame,
                        double top) {
    double units = self->builder->level.units_per_metre;
    prism shape = {
        self->builder, (top + CW_TILED_FLOOR) / 2 * units, (top - CW_TILED_FLOOR) / 2 * units, {0}};
    cw_tiled_point size = object->size;
    double radius = fmin(size.x, size.y) / 2;
    self->builder->steps += 20 + object->point_count;
    for (uint32_t i = 0; i < object->point_count && object->shape >= CW_TILED_POLYGON; i++) {
        add_point(&shape, frame, object->points[i].x, object->points[i].y);
    }
    if (object->shape == CW_TILED_RECTANGLE) {
        add_rounded(&shape, frame, size, (cw_tiled_point){0, 0});
    } else if (object->shape == CW_TILED_ELLIPSE) {
        add_rounded(&shape, frame, size, (cw_tiled_point){size.x / 2, size.y / 2});
    } else if (object->shape == CW_TILED_CAPSULE) {
        add_rounded(&shape, frame, size, (cw_tiled_point){radius, radius});
    } else if (object->shape == CW_TILED_POLYGON && shape.outline.count) {
        add_polygon(&shape, object->element->source.line);
    } else if (object->shape == CW_TILED_POLYLINE && shape.outline.count) {
        add_lines(&shape, shape.outline.count - 1);
    }
    cw_array_free(&shape.outline);
}

void cw_tiled_add_tile_shapes(cw_tiled *self, const cw_tiled_tile *tile, cw_tiled_frame frame) {
    for (uint32_t i = 0; i < tile->shape_count && cw_level_can_go_on(self->builder, 0); i++) {
        const cw_tiled_object *shape = &tile->shapes[i];
        cw_tiled_add_shape(self, shape, cw_tiled_object_frame(shape, frame), CW_TILED_WALL_TOP);
    }
}
