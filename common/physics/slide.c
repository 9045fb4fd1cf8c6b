#include "common/physics/slide.h"

#define ROUNDING 1e-10

bool cw_slide_add(cw_slide *slide, cw_vec3 normal) {
    if (slide->count == CW_MAX_SLIDE_PLANES) {
        return false;
    }
    slide->normals[slide->count++] = normal;
    return true;
}

static bool is_allowed(const cw_slide *slide, cw_vec3 vector) {
    for (unsigned i = 0; i < slide->count; i++) {
        if (cw_vec3_dot(vector, slide->normals[i]) < -ROUNDING) {
            return false;
        }
    }
    return true;
}

static cw_vec3 along_crease(cw_vec3 a, cw_vec3 b, cw_vec3 vector) {
    cw_vec3 crease = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    double square = cw_vec3_dot(crease, crease);
    return square > ROUNDING ? cw_vec3_scale(crease, cw_vec3_dot(crease, vector) / square)
                             : (cw_vec3){0};
}

cw_vec3 cw_slide_clip(const cw_slide *slide, cw_vec3 vector) {
    if (is_allowed(slide, vector)) {
        return vector;
    }
    for (unsigned i = 0; i < slide->count; i++) {
        double into = cw_vec3_dot(vector, slide->normals[i]);
        cw_vec3 along = cw_vec3_along(vector, slide->normals[i], -into);
        if (into < 0 && is_allowed(slide, along)) {
            return along;
        }
    }
    cw_vec3 best = {0};
    for (unsigned i = 0; i < slide->count; i++) {
        for (unsigned j = 0; j < i; j++) {
            cw_vec3 along = along_crease(slide->normals[i], slide->normals[j], vector);
            if (is_allowed(slide, along) && cw_vec3_dot(along, along) > cw_vec3_dot(best, best)) {
                best = along;
            }
        }
    }
    return best;
}
