#include <stdarg.h>
#include <stdio.h>

#include "common/level/bsp.h"

bool cw_bsp_fail(const cw_bsp *bsp, const uint8_t *at, const char *format, ...) {
    cw_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return cw_level_fail(bsp->builder, 0, "at offset %td, %s", at - bsp->file.data, cause.message);
}

const uint8_t *cw_bsp_record(const cw_bsp *bsp, cw_bsp_part part, int64_t index,
                             const uint8_t *from) {
    const cw_bsp_lump *lump = &bsp->lumps[part];
    bsp->builder->steps += 4;
    if (index < 0 || index >= lump->count) {
        cw_bsp_fail(bsp, from, "there is a reference to number %lld of the %s, but the file has %u",
                    (long long)index, lump->name, lump->count);
    }
    return cw_level_can_go_on(bsp->builder, 0) ? lump->data + index * lump->record_size : NULL;
}

static double read_float(const uint8_t *at) {
    uint32_t bits = cw_bsp_u32(at);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

cw_vec3 cw_bsp_point(const cw_bsp *bsp, const uint8_t *at) {
    cw_vec3 point = {read_float(at), read_float(at + 4), read_float(at + 8)};
    if (!cw_vec3_is_within(point, CW_MAX_LEVEL_EXTENT)) {
        cw_bsp_fail(bsp, at, "a coordinate is not a number, or is beyond %d", CW_MAX_LEVEL_EXTENT);
        return (cw_vec3){0};
    }
    return cw_from_quake_axes(point);
}

bool cw_bsp_plane(const cw_bsp *bsp, int64_t index, const uint8_t *from, cw_plane *plane) {
    const uint8_t *record = cw_bsp_record(bsp, CW_BSP_PLANES, index, from);
    if (!record) {
        return false;
    }
    cw_vec3 normal = cw_bsp_point(bsp, record);
    double distance = read_float(record + 12);
    if (!cw_plane_through((cw_vec3){0}, normal, plane) || !isfinite(distance)) {
        return cw_bsp_fail(bsp, record, "a plane has no direction, or no distance");
    }
    plane->distance = distance / cw_vec3_length(normal);
    return true;
}

bool cw_bsp_is_new(cw_bsp *bsp, cw_bsp_part part, int64_t index) {
    if (!bsp->visits[part]) {
        bsp->visits[part] =
            cw_arena_alloc(&bsp->builder->scratch, bsp->lumps[part].count * sizeof(uint32_t));
    }
    bool is_new = bsp->visits[part][index] != bsp->walk;
    bsp->visits[part][index] = bsp->walk;
    return is_new;
}

const uint8_t *cw_bsp_node(cw_bsp *bsp, cw_bsp_part part, int64_t index, const uint8_t *from,
                           uint32_t depth) {
    const uint8_t *node = cw_bsp_record(bsp, part, index, from);
    if (node && !cw_bsp_is_new(bsp, part, index)) {
        cw_bsp_fail(bsp, from, "the %s are not a tree: number %lld is reached twice",
                    bsp->lumps[part].name, (long long)index);
    } else if (depth > CW_MAX_BSP_DEPTH) {
        cw_bsp_fail(bsp, from, "the tree is more than %d deep", CW_MAX_BSP_DEPTH);
    }
    return bsp->builder->has_failed ? NULL : node;
}
