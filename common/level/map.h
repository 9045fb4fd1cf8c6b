/* The text of a .map, an .ent or a .bsp's entity lump, parsed but not yet built. */
#pragma once

#include "common/level/builder.h"
#include "common/level/material.h"

typedef struct cw_map_face {
    cw_plane plane;
    cw_material material;
} cw_map_face;

/* A brush, or a patch if it has rows. */
typedef struct cw_map_shape {
    uint32_t line;
    uint32_t first, count; /* in the faces, or in the points for a patch */
    uint32_t rows;
    const char *patch_texture;
} cw_map_shape;

typedef struct cw_map {
    CW_ARRAY(cw_map_shape) shapes;
    CW_ARRAY(cw_map_face) faces;
    cw_points points;
    cw_u32_array shape_ends; /* for each written entity, where its shapes end */
    bool has_valve_axes, has_face_numbers, has_brush_def, has_patch;
} cw_map;

/* Adds the entities to the builder's written ones. `map` starts zeroed, and needs freeing. */
bool cw_map_parse(cw_level_builder *builder, const char *text, cw_map *map);
void cw_map_free(cw_map *map);

/* The parser asks for the kind of token that it expects, since `{fence` is a texture. */
typedef struct cw_map_lexer {
    cw_level_builder *builder;
    const char *at;
    uint32_t line;
    uint32_t entity_line;      /* 0 between entities */
    uint32_t long_string_line; /* of a string in this entity that ran over a line's end */
    cw_buffer string;
} cw_map_lexer;

/* The next character that is not blank or in a comment; 0 at the end, and after an error. */
char cw_map_peek(cw_map_lexer *lexer);
bool cw_map_accept(cw_map_lexer *lexer, char mark);
bool cw_map_accept_word(cw_map_lexer *lexer, const char *word);
/* Reports what was expected and what is there. Returns false. */
bool cw_map_unexpected(cw_map_lexer *lexer, const char *expected);
bool cw_map_expect(cw_map_lexer *lexer, char mark);
double cw_map_number(cw_map_lexer *lexer);
/* A quoted string or a run of non-blanks, which lasts until the next call. It ends in a NUL. */
cw_bytes cw_map_string(cw_map_lexer *lexer, const char *expected);
