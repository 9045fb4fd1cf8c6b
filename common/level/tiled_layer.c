/* Decoding a tile layer, and making walls of the tiles that block. */
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "common/level/tiled.h"

/* A whole layer, or a chunk of an infinite one. */
typedef struct grid {
    cw_tiled *map;
    cw_tiled_layer layer;
    const char *name;
    const cw_xml *element; /* that holds the cells */
    cw_tiled_point first;  /* in tiles */
    uint32_t width, height;
    size_t count;
    uint32_t *cells;
} grid;

static bool refuse(const grid *self, const char *cause) {
    return cw_level_fail(self->map->builder, self->element->source.line,
                         "the %u by %u tiles of layer \"%.60s\" %s", self->width, self->height,
                         self->name, cause);
}

static bool check_count(const grid *self, size_t count) {
    return count == self->count ||
           refuse(self, count < self->count ? "have too little data" : "have too much data");
}

static bool read_csv(const grid *self) {
    size_t count = 0;
    for (const char *at = self->element->text;
         *(at += strspn(at, ", \t\n")) && count <= self->count; count++) {
        double gid;
        at = cw_level_read_number(at, &gid);
        if (!at || gid < 0 || gid > UINT32_MAX || gid != floor(gid)) {
            cw_error cause;
            cw_fail(&cause, "have something other than a tile's number in row %zu, column %zu",
                    count / self->width + 1, count % self->width + 1);
            return refuse(self, cause.message);
        }
        self->cells[count] = (uint32_t)gid;
    }
    return check_count(self, count);
}

static bool read_elements(const grid *self) {
    size_t count = 0;
    CW_EACH_CHILD(tile, self->element) {
        if (count <= self->count) {
            self->cells[count++] = cw_tiled_integer(self->map, tile, "gid");
        }
    }
    return check_count(self, count);
}

/* Both give the size, which is `room` if there is more, or SIZE_MAX if the data is damaged. */
static size_t inflate_zlib(cw_bytes packed, void *out, size_t room) {
    enum {
        ZLIB_OR_GZIP = MAX_WBITS + 32
    };
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = out,
                       .avail_out = (uInt)room};
    if (inflateInit2(&stream, ZLIB_OR_GZIP) != Z_OK) {
        return SIZE_MAX;
    }
    bool is_sound = inflate(&stream, Z_FINISH) == Z_STREAM_END || !stream.avail_out;
    inflateEnd(&stream);
    return is_sound ? room - stream.avail_out : SIZE_MAX;
}

static size_t inflate_zstd(cw_bytes packed, void *out, size_t room) {
    size_t size = ZSTD_decompress(out, room, packed.data, packed.size);
    return !ZSTD_isError(size)                                      ? size
           : ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? room
                                                                    : SIZE_MAX;
}

static bool unpack(const grid *self, cw_bytes packed, const char *compression) {
    size_t room = (self->count + 1) * 4, size = packed.size < room ? packed.size : room;
    if (!compression || !*compression) {
        memcpy(self->cells, packed.data, size);
    } else if (!strcmp(compression, "zlib") || !strcmp(compression, "gzip")) {
        size = inflate_zlib(packed, self->cells, room);
    } else if (!strcmp(compression, "zstd")) {
        size = inflate_zstd(packed, self->cells, room);
    } else {
        return refuse(self, "have a compression other than zlib, gzip or zstd");
    }
    if (size == SIZE_MAX) {
        return refuse(self, "have compressed data that is damaged or cut short");
    }
    cw_reader bytes = cw_reader_of((cw_bytes){(const uint8_t *)self->cells, size});
    for (size_t i = 0; i < size / 4; i++) {
        self->cells[i] = (uint32_t)cw_read_fixed(&bytes, 4);
    }
    return check_count(self, size > self->count * 4 ? self->count + 1 : size / 4);
}

static bool read_base64(const grid *self, const char *compression) {
    size_t length = strlen(self->element->text), size;
    uint8_t *packed = cw_alloc(length + 1, 1);
    bool is_read = sodium_base642bin(packed, length, self->element->text, length, " \t\n\r", &size,
                                     NULL, sodium_base64_VARIANT_ORIGINAL) == 0
                       ? unpack(self, (cw_bytes){packed, size}, compression)
                       : refuse(self, "are not valid base64");
    free(packed);
    return is_read;
}

/* On a staggered map a cell is the brick that its diamond or hexagon stands for. */
static cw_tiled_point corner_of(const grid *self, uint32_t column, uint32_t row) {
    const cw_tiled *map = self->map;
    cw_tiled_point at = {self->first.x + column, self->first.y + row};
    cw_tiled_point corner = {at.x * map->pitch.x + self->layer.offset.x,
                             at.y * map->pitch.y + self->layer.offset.y};
    if (map->stagger_axis) {
        bool is_shifted =
            (fmod(map->stagger_axis == 'x' ? at.x : at.y, 2) == 0) == map->staggers_even;
        corner.x += (map->tile_size.x - map->pitch.x) / 2 +
                    (is_shifted && map->stagger_axis == 'y' ? map->pitch.x / 2 : 0);
        corner.y += (map->tile_size.y - map->pitch.y) / 2 +
                    (is_shifted && map->stagger_axis == 'x' ? map->pitch.y / 2 : 0);
    }
    return corner;
}

static bool fills_cell(const cw_tiled *map, cw_tiled_gid gid) {
    const cw_tiled_object *shape = gid.tile->shapes;
    return gid.tile->shape_count == 1 && shape->shape == CW_TILED_RECTANGLE &&
           shape->rotation == 0 && shape->position.x == 0 && shape->position.y == 0 &&
           shape->size.x == map->pitch.x && shape->size.y == map->pitch.y &&
           gid.tile->size.x == map->pitch.x && gid.tile->size.y == map->pitch.y &&
           gid.tileset->offset.x == 0 && gid.tileset->offset.y == 0;
}

/* Returns whether the whole cell blocks, and otherwise adds the tile's own shapes. */
static bool judge_cell(const grid *self, size_t index) {
    cw_tiled *map = self->map;
    cw_tiled_gid gid = cw_tiled_find_tile(&map->ranges, self->cells[index]);
    if (!gid.tile) {
        return self->layer.is_collision && self->cells[index] & CW_TILED_ID_MASK;
    }
    if (gid.tile->collides == CW_TILED_PASSES) {
        return false;
    }
    if (!gid.tile->shape_count) {
        return gid.tile->collides == CW_TILED_BLOCKS ||
               (self->layer.is_collision && (gid.id || !gid.tileset->is_first_tile_open));
    }
    /* An isometric tile's shapes are drawn on its picture, not on the ground. */
    if (map->is_isometric || map->stagger_axis || fills_cell(map, gid)) {
        return true;
    }
    cw_tiled_point size = gid.tile->size;
    size = gid.flips & CW_TILED_FLIP_DIAGONAL ? (cw_tiled_point){size.y, size.x} : size;
    cw_tiled_point below =
        corner_of(self, (uint32_t)(index % self->width), (uint32_t)(index / self->width) + 1);
    cw_tiled_add_tile_shapes(
        map, gid.tile,
        cw_tiled_tile_frame(gid, cw_tiled_frame_at(below), (cw_tiled_point){0, -size.y}, size));
    return false;
}

/* Clears a run of cells, if all of them block. */
static bool take_run(uint32_t *cells, uint32_t length) {
    for (uint32_t i = 0; i < length; i++) {
        if (!cells[i]) {
            return false;
        }
    }
    memset(cells, 0, length * sizeof *cells);
    return true;
}

/* Takes as wide and then as deep a box as starts at a blocking cell. */
static void add_wall(const grid *self, uint32_t column, uint32_t row) {
    const cw_tiled *map = self->map;
    uint32_t *first = self->cells + (size_t)row * self->width + column;
    uint32_t width = 1, depth = 1;
    while (map->stagger_axis != 'x' && column + width < self->width && take_run(first + width, 1)) {
        width++;
    }
    while (map->stagger_axis != 'y' && row + depth < self->height &&
           take_run(first + (size_t)depth * self->width, width)) {
        depth++;
    }
    cw_tiled_point corner = corner_of(self, column, row);
    double units = map->builder->level.units_per_metre;
    cw_bounds box = {{corner.x, CW_TILED_FLOOR * units, corner.y},
                     {corner.x + width * map->pitch.x, CW_TILED_WALL_TOP * units,
                      corner.y + depth * map->pitch.y}};
    cw_level_add_box(map->builder, box, CW_CONTENTS_SOLID);
}

static void add_walls(const grid *self) {
    cw_tiled_cover(self->map, corner_of(self, 0, 0));
    cw_tiled_cover(self->map, corner_of(self, self->width, self->height));
    for (size_t i = 0; i < self->count; i++) {
        self->cells[i] = self->cells[i] && judge_cell(self, i);
    }
    for (size_t i = 0; i < self->count && !self->map->builder->has_failed; i++) {
        if (self->cells[i]) {
            add_wall(self, (uint32_t)(i % self->width), (uint32_t)(i / self->width));
        }
    }
}

/* `sized` is the layer or the chunk. */
static void add_grid(grid self, const cw_xml *sized, const char *encoding,
                     const char *compression) {
    cw_tiled *map = self.map;
    self.width = cw_tiled_integer(map, sized, "width");
    self.height = cw_tiled_integer(map, sized, "height");
    uint64_t count = (uint64_t)self.width * self.height;
    if (count > CW_MAX_LEVEL_TILES - map->tile_count) {
        cw_error cause;
        cw_fail(&cause, "bring the map over the limit of %d tiles", CW_MAX_LEVEL_TILES);
        refuse(&self, cause.message);
    } else if (!count && *self.element->text) {
        refuse(&self, "have too much data");
    }
    if (!count || map->builder->has_failed) {
        return;
    }
    map->tile_count += count;
    self.count = (size_t)count;
    self.cells = cw_alloc(self.count + 1, sizeof *self.cells); /* one more shows an excess */
    if (!encoding                  ? read_elements(&self)
        : !strcmp(encoding, "csv") ? read_csv(&self)
        : !strcmp(encoding, "base64")
            ? read_base64(&self, compression)
            : refuse(&self, "have an encoding other than csv or base64")) {
        add_walls(&self);
    }
    free(self.cells);
}

void cw_tiled_add_tiles(cw_tiled *self, const cw_xml *element, cw_tiled_layer layer) {
    const cw_xml *data = cw_xml_child(element, "data");
    const char *name = cw_xml_attribute(element, "name");
    const char *encoding = cw_xml_attribute(data, "encoding");
    const char *compression = cw_xml_attribute(data, "compression");
    grid whole = {.map = self, .layer = layer, .name = name ? name : "", .element = data};
    if (!cw_xml_child(data, "chunk")) {
        /* An infinite map's empty layer has a size, but no data. */
        if (data && (*data->text || data->children || !self->is_infinite)) {
            add_grid(whole, element, encoding, compression);
        }
        return;
    }
    CW_EACH_CHILD(child, data) {
        grid chunk = whole;
        chunk.element = child;
        chunk.first = cw_tiled_pair(self, child, "x", "y");
        add_grid(chunk, child, encoding, compression);
    }
}
