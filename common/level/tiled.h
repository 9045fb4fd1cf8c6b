/* Tiled's maps. JSON is first rewritten as the tree that the same file has in XML. */
#pragma once

#include "common/core/names.h"
#include "common/level/builder.h"
#include "common/source/xml.h"

#define CW_TILED_FLIP_X 0x80000000U
#define CW_TILED_FLIP_Y 0x40000000U
#define CW_TILED_FLIP_DIAGONAL 0x20000000U
#define CW_TILED_ID_MASK 0x0fffffffU

typedef struct cw_tiled_point {
    double x, y;
} cw_tiled_point;

/* Takes (x, y) to origin + x * across + y * down. */
typedef struct cw_tiled_frame {
    cw_tiled_point origin, across, down;
} cw_tiled_frame;

typedef enum cw_tiled_shape {
    CW_TILED_RECTANGLE,
    CW_TILED_POINT,
    CW_TILED_ELLIPSE,
    CW_TILED_CAPSULE,
    CW_TILED_POLYGON,
    CW_TILED_POLYLINE,
    CW_TILED_TEXT,
} cw_tiled_shape;

/* What a `collides` property says. */
typedef enum cw_tiled_collides {
    CW_TILED_UNSAID,
    CW_TILED_PASSES,
    CW_TILED_BLOCKS,
} cw_tiled_collides;

typedef struct cw_tiled_tile {
    const char *classname; /* or NULL */
    const cw_xml *properties;
    cw_tiled_collides collides;
    cw_tiled_point size;
    const struct cw_tiled_object *shapes;
    uint32_t shape_count;
} cw_tiled_tile;

typedef struct cw_tiled_tileset {
    cw_tiled_tile plain; /* for the tiles that the file does not list */
    CW_ARRAY(cw_tiled_tile) tiles;
    cw_id_map tile_index; /* by id + 1 */
    const char *alignment;
    cw_tiled_point offset;
    bool is_first_tile_open; /* even in a collision layer */
} cw_tiled_tileset;

typedef struct cw_tiled_range {
    uint32_t first_gid;
    const cw_tiled_tileset *tileset;
} cw_tiled_range;

/* The tilesets of a map or a template, in the order of their gids. */
typedef CW_ARRAY(cw_tiled_range) cw_tiled_ranges;

typedef struct cw_tiled_gid {
    uint32_t flips, id;
    const cw_tiled_tileset *tileset; /* NULL for no tile */
    const cw_tiled_tile *tile;
} cw_tiled_gid;

/* An object, with its template applied. */
typedef struct cw_tiled_object {
    const cw_xml *element;
    const char *classname, *name, *text; /* or NULL */
    cw_tiled_point position, size;
    double rotation;
    cw_tiled_shape shape;
    const cw_tiled_point *points;
    uint32_t point_count;
    cw_tiled_gid gid;
    const cw_xml *template_properties, *properties;
} cw_tiled_object;

typedef struct cw_tiled {
    cw_level_builder *builder;
    uint64_t node_count, tile_count;
    cw_name_map tileset_paths, template_paths;
    CW_ARRAY(cw_tiled_tileset *) tilesets;
    CW_ARRAY(cw_tiled_object) templates;
    cw_tiled_ranges ranges;

    cw_tiled_point tile_size;
    cw_tiled_point pitch; /* from one cell to the next */
    bool is_isometric, is_infinite;
    char stagger_axis; /* 'x', 'y' or 0 */
    bool staggers_even;
    cw_bounds extent;
    bool has_extent;
} cw_tiled;

/* What a layer gets from the groups that it is in. */
typedef struct cw_tiled_layer {
    cw_tiled_point offset;
    bool is_collision;
} cw_tiled_layer;

/* tiled_json.c. `tag` names the root. NULL after an error. */
const cw_xml *cw_tiled_parse_json(cw_level_builder *builder, cw_bytes text, const char *tag);

/* tiled_files.c */
/* Parses the builder's current file. NULL after an error. */
const cw_xml *cw_tiled_parse(cw_tiled *self, cw_bytes bytes, const char *tag);
/* 0 if it is absent, and after an error. */
double cw_tiled_number(cw_tiled *self, const cw_xml *element, const char *name);
cw_tiled_point cw_tiled_pair(cw_tiled *self, const cw_xml *element, const char *x, const char *y);
uint32_t cw_tiled_integer(cw_tiled *self, const cw_xml *element, const char *name);
/* Its place in `known`, which ends with NULL, whatever its case. -1 if `word` is NULL, and with a
 * warning if it is none of them. */
int cw_tiled_keyword(cw_level_builder *builder, uint32_t line, const char *what, const char *word,
                     const char *const *known);
bool cw_tiled_is_true(cw_level_builder *builder, uint32_t line, const char *what, const char *word);
cw_tiled_collides cw_tiled_read_collides(cw_level_builder *builder, const cw_xml *properties);
cw_tiled_ranges cw_tiled_read_tilesets(cw_tiled *self, const cw_xml *parent);
cw_tiled_gid cw_tiled_find_tile(const cw_tiled_ranges *ranges, uint32_t gid);
cw_tiled_object cw_tiled_read_map_object(cw_tiled *self, const cw_xml *element);

/* tiled_layer.c: the walls of a tile layer. */
void cw_tiled_add_tiles(cw_tiled *self, const cw_xml *element, cw_tiled_layer layer);

/* tiled_shapes.c. Heights are in metres. */
#define CW_TILED_FLOOR (-0.75)
#define CW_TILED_WALL_TOP 64.0
cw_tiled_point cw_tiled_apply(cw_tiled_frame frame, cw_tiled_point point);
/* The frame of an object's own points, within its parent's. */
cw_tiled_frame cw_tiled_object_frame(const cw_tiled_object *object, cw_tiled_frame parent);
/* The frame of a tile's image, flipped and scaled to fill `size` at `corner`. */
cw_tiled_frame cw_tiled_tile_frame(cw_tiled_gid gid, cw_tiled_frame parent, cw_tiled_point corner,
                                   cw_tiled_point size);
void cw_tiled_add_shape(cw_tiled *self, const cw_tiled_object *object, cw_tiled_frame frame,
                        double top);
void cw_tiled_add_tile_shapes(cw_tiled *self, const cw_tiled_tile *tile, cw_tiled_frame frame);
/* Makes the floor reach a point. */
void cw_tiled_cover(cw_tiled *self, cw_tiled_point point);

static inline cw_tiled_frame cw_tiled_frame_at(cw_tiled_point origin) {
    return (cw_tiled_frame){origin, {1, 0}, {0, 1}};
}
