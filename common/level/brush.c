/* Adding models and brushes to a level. */
#include "common/level/builder.h"

int32_t cw_level_begin_model(cw_level_builder *self) {
    cw_array_push(&self->models, (cw_model){.first_brush = self->brushes.count});
    return (int32_t)self->models.count - 1;
}

static cw_bounds rebased(cw_bounds bounds, cw_vec3 origin) {
    return (cw_bounds){cw_vec3_subtract(bounds.mins, origin),
                       cw_vec3_subtract(bounds.maxs, origin)};
}

void cw_level_rebase_model(cw_level_builder *self, int32_t model, cw_vec3 origin) {
    cw_model *moved = &self->models.items[model];
    moved->bounds = rebased(moved->bounds, origin);
    for (uint32_t i = 0; i < moved->brush_count; i++) {
        cw_brush *brush = &self->brushes.items[moved->first_brush + i];
        brush->bounds = rebased(brush->bounds, origin);
        for (uint32_t j = 0; j < brush->plane_count; j++) {
            cw_plane *plane = &self->planes.items[brush->first_plane + j];
            plane->distance -= cw_vec3_dot(plane->normal, origin);
        }
    }
}

void cw_level_add_hull(cw_level_builder *self, const cw_hull *hull, uint32_t contents) {
    if (!contents || hull->faces.count < 4 || self->has_failed) {
        return;
    }
    cw_brush brush = {self->planes.count, 0, contents, cw_hull_bounds(hull)};
    cw_hull_planes(hull, &self->planes, &self->steps);
    brush.plane_count = self->planes.count - brush.first_plane;
    cw_array_push(&self->brushes, brush);
    cw_model *model = &self->models.items[self->models.count - 1];
    cw_bounds so_far = model->brush_count++ ? model->bounds : brush.bounds;
    model->bounds = cw_bounds_with(cw_bounds_with(so_far, brush.bounds.mins), brush.bounds.maxs);
    if (self->brushes.count > CW_MAX_LEVEL_BRUSHES || self->planes.count > CW_MAX_LEVEL_PLANES) {
        cw_level_fail(self, 0, "the level's collision needs more than %d brushes or %d planes",
                      CW_MAX_LEVEL_BRUSHES, CW_MAX_LEVEL_PLANES);
    }
}

void cw_level_add_box(cw_level_builder *self, cw_bounds box, uint32_t contents) {
    cw_hull_set_box(&self->hull, box);
    cw_level_add_hull(self, &self->hull, contents);
}

void cw_level_begin_brush(cw_level_builder *self) {
    cw_hull_set_box(&self->hull, cw_bounds_widened((cw_bounds){0}, CW_MAX_LEVEL_EXTENT + 1.0));
}

void cw_level_cut_brush(cw_level_builder *self, cw_plane plane) {
    if (self->steps <= CW_MAX_LEVEL_STEPS) {
        cw_hull_cut(&self->hull, plane, &self->spare, &self->steps);
    }
}

const char *cw_level_brush_fault(const cw_level_builder *self) {
    if (self->hull.faces.count < 4) {
        return "has no volume";
    }
    cw_bounds bounds = cw_hull_bounds(&self->hull);
    bool is_closed = cw_vec3_is_within(bounds.mins, CW_MAX_LEVEL_EXTENT) &&
                     cw_vec3_is_within(bounds.maxs, CW_MAX_LEVEL_EXTENT);
    return is_closed ? NULL : "is open on one side, or too far away";
}

void cw_level_add_slab(cw_level_builder *self, const cw_vec3 *outline, uint32_t count, double depth,
                       uint32_t contents) {
    cw_vec3 area = {0};
    for (uint32_t i = 2; i < count; i++) {
        area = cw_vec3_add(area, cw_level_cross(cw_vec3_subtract(outline[i - 1], outline[0]),
                                                cw_vec3_subtract(outline[i], outline[0])));
    }
    cw_plane front;
    self->steps += count;
    if (count < 3 || !cw_plane_through(outline[0], area, &front)) {
        return;
    }
    cw_plane back = cw_plane_flipped(front);
    front.distance += depth;
    back.distance += depth;
    cw_level_begin_brush(self);
    cw_level_cut_brush(self, front);
    cw_level_cut_brush(self, back);
    for (uint32_t i = 0; i < count; i++) {
        cw_vec3 edge = cw_vec3_subtract(outline[(i + 1) % count], outline[i]);
        cw_plane side;
        if (cw_vec3_length(edge) > CW_HULL_EPSILON &&
            cw_plane_through(outline[i], cw_level_cross(edge, front.normal), &side)) {
            cw_level_cut_brush(self, side);
        }
    }
    if (!cw_level_brush_fault(self)) {
        cw_level_add_hull(self, &self->hull, contents);
    }
}
