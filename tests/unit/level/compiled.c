/* Writes small .bsp files, field by field. */
#include "tests/unit/level/probe.h"

const char *const bsp_formats[5] = {"BSP29", "BSP2", "2PSB", "IBSP38", "IBSP46"};

#define VALUES(...) (const int[]){__VA_ARGS__}, CW_COUNT_OF(((const int[]){__VA_ARGS__}))
#define INTS(lump, ...) write_integers(lump, 4, VALUES(__VA_ARGS__))
#define SIZED(lump, width, ...) write_integers(lump, width, VALUES(__VA_ARGS__))
#define FLOATS(lump, ...) write_floats(lump, VALUES(__VA_ARGS__))

static void write_integers(cw_buffer *lump, unsigned width, const int *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cw_write_fixed(lump, (uint64_t)values[i], width);
    }
}

static void write_floats(cw_buffer *lump, const int *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float value = (float)values[i];
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        cw_write_fixed(lump, bits, 4);
    }
}

static void pad(cw_buffer *lump, size_t record_size) {
    while (lump->size % record_size) {
        cw_write_u8(lump, 0);
    }
}

static void compile_quake(cw_buffer *lumps, unsigned width, size_t node_size, size_t leaf_size) {
    /* The floor and the sky; then where a player's origin stops: the floor, the sky and a clip. */
    static const int planes[][2] = {{0, 0}, {0, 96}, {0, 24}, {0, 64}, {1, 48}};
    static const int nodes[][3] = {{0, 1, -1}, {1, -3, -2}};
    static const int clip_nodes[][3] = {{2, 1, -2}, {3, -2, 2}, {4, -2, -1}};
    static const int leaves[] = {-2, -1, -6};
    for (size_t i = 0; i < CW_COUNT_OF(planes); i++) {
        FLOATS(&lumps[1], planes[i][0], 0, !planes[i][0], planes[i][1], 0);
    }
    for (size_t i = 0; i < 3; i++) {
        INTS(&lumps[9], clip_nodes[i][0]);
        SIZED(&lumps[9], width, clip_nodes[i][1], clip_nodes[i][2]);
        INTS(&lumps[10], leaves[i]);
        pad(&lumps[10], leaf_size);
    }
    for (size_t i = 0; i < 2; i++) {
        INTS(&lumps[5], nodes[i][0]);
        SIZED(&lumps[5], width, nodes[i][1], nodes[i][2]);
        pad(&lumps[5], node_size);
    }
    FLOATS(&lumps[14], -127, -127, -15, 127, 127, 127, 0, 0, 0);
    pad(&lumps[14], 64);
    FLOATS(&lumps[14], 1, 1, 1, 31, 31, 31, 0, 0, 0);
    INTS(&lumps[14], -1, -2);
    pad(&lumps[14], 64);
}

static void write_boxes(cw_buffer *planes, size_t plane_size, cw_buffer *sides, unsigned width) {
    static const int boxes[][6] = {
        {-128, -128, -16, 128, 128, 0}, {64, -128, 0, 128, 128, 96}, {0, 0, 0, 32, 32, 32}};
    for (int i = 0; i < 18; i++) {
        int axis = i % 3, sign = i % 6 < 3 ? -1 : 1;
        FLOATS(planes, sign * (axis == 0), sign * (axis == 1), sign * (axis == 2),
               sign * boxes[i / 6][i % 6]);
        pad(planes, plane_size);
        SIZED(sides, width, i, 0);
    }
}

static void compile_quake2(cw_buffer *lumps) {
    write_boxes(&lumps[1], 20, &lumps[15], 2);
    INTS(&lumps[14], 0, 6, 1, 6, 6, 0x30000, 12, 6, 1);
    SIZED(&lumps[10], 2, 0, 1, 2);
    INTS(&lumps[4], 5, -1, -2, 0, 0, 0, 0);
    static const int leaves[][2] = {{0, 2}, {0, 1}, {2, 1}}; /* the floor is in two of them */
    for (size_t i = 0; i < CW_COUNT_OF(leaves); i++) {
        INTS(&lumps[8], 0, 0, 0, 0, 0, 0);
        SIZED(&lumps[8], 2, leaves[i][0], leaves[i][1]);
    }
    FLOATS(&lumps[13], -128, -128, -16, 128, 128, 96, 0, 0, 0, 0, 0, 0);
    FLOATS(&lumps[13], 0, 0, 0, 32, 32, 32, 0, 0, 0);
    INTS(&lumps[13], -3, 0, 0);
}

static void compile_quake3(cw_buffer *lumps) {
    write_boxes(&lumps[2], 16, &lumps[9], 4);
    INTS(&lumps[8], 0, 6, 0, 6, 6, 1, 12, 6, 0);
    for (int i = 0; i < 2; i++) {
        memset(cw_buffer_extend(&lumps[1], 68), 0, 68);
        INTS(&lumps[1], i ? 0x10000 : 1);
    }
    for (int i = 0; i < 9; i++) {
        FLOATS(&lumps[10], -64 + i % 3 * 16, i / 3 * 16, 48);
        pad(&lumps[10], 44);
    }
    INTS(&lumps[13], 0, -1, 2, 0, 9);
    pad(&lumps[13], 96);
    INTS(&lumps[13], 3, 3);
    FLOATS(&lumps[7], -128, -128, -16, 128, 128, 96);
    INTS(&lumps[7], 0, 1, 0, 2);
    FLOATS(&lumps[7], 0, 0, 0, 32, 32, 32);
    INTS(&lumps[7], 0, 0, 2, 1);
}

cw_buffer compile_bsp(const char *format) {
    static const char entities[] =
        "{\n\"classname\" \"worldspawn\"\n}\n{\n\"classname\" \"func_door\"\n\"model\" \"*1\"\n}\n";
    cw_buffer lumps[19] = {0}, file = {0};
    size_t count = 15;
    cw_write_bytes(&lumps[0], entities, sizeof entities);
    cw_write_bytes(&file, !strcmp(format, "BSP29") ? "\x1d\0\0" : format, 4);
    if (!strcmp(format, "IBSP38")) {
        INTS(&file, 38);
        compile_quake2(lumps);
        count = 19;
    } else if (!strcmp(format, "IBSP46")) {
        INTS(&file, 46);
        compile_quake3(lumps);
        count = 17;
    } else if (!strcmp(format, "BSP29")) {
        compile_quake(lumps, 2, 24, 28);
    } else {
        compile_quake(lumps, 4, *format == 'B' ? 44 : 32, *format == 'B' ? 44 : 32);
    }
    size_t offset = file.size + 8 * count;
    for (size_t i = 0; i < count; offset += lumps[i++].size) {
        INTS(&file, (int)offset, (int)lumps[i].size);
    }
    for (size_t i = 0; i < count; i++) {
        cw_write_bytes(&file, lumps[i].data, lumps[i].size);
        cw_buffer_free(&lumps[i]);
    }
    return file;
}

uint8_t *bsp_lump(const cw_buffer *file, size_t index) {
    cw_reader entry =
        cw_reader_of((cw_bytes){file->data + (*file->data == 'I' ? 8 : 4) + 8 * index, 4});
    return file->data + cw_read_fixed(&entry, 4);
}
