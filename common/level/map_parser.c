/* The grammar of entity text. After an error the lexer gives only its end, so every loop stops. */
#include "common/level/map.h"

typedef struct parser {
    cw_map_lexer lexer;
    cw_level_builder *builder;
    cw_map *map;
    const char *texture; /* the last one, which the next face usually shares */
} parser;

static void skip_numbers(cw_map_lexer *lexer, int count) {
    while (count--) {
        cw_map_number(lexer);
    }
}

static bool is_at_number(cw_map_lexer *lexer) {
    char next = cw_map_peek(lexer);
    return (next >= '0' && next <= '9') || next == '-' || next == '+' || next == '.';
}

/* Texture coordinates mean nothing here, and editors write "nan" or "-1.#IND" for broken ones. */
static void skip_texture_numbers(cw_map_lexer *lexer, int count) {
    while (count--) {
        if (is_at_number(lexer) || cw_map_accept_word(lexer, "nan") ||
            cw_map_accept_word(lexer, "inf")) {
            while ((unsigned char)*lexer->at > ' ' && !strchr("()[]{}/;\xc2", *lexer->at)) {
                lexer->at++;
            }
        } else {
            cw_map_unexpected(lexer, "a number");
        }
    }
}

static void skip_group(cw_map_lexer *lexer, char open, int count, char close) {
    cw_map_expect(lexer, open);
    skip_texture_numbers(lexer, count);
    cw_map_expect(lexer, close);
}

static cw_vec3 read_coordinates(cw_map_lexer *lexer) {
    cw_vec3 point;
    point.x = cw_map_number(lexer);
    point.y = cw_map_number(lexer);
    point.z = cw_map_number(lexer);
    return cw_from_quake_axes(point);
}

static const char *read_texture(parser *self) {
    const char *name = (const char *)cw_map_string(&self->lexer, "a texture's name").data;
    if (strcmp(name, self->texture) != 0) {
        self->texture = cw_arena_copy_string(&self->builder->scratch, name);
    }
    return self->texture;
}

static uint32_t read_bits(cw_map_lexer *lexer) {
    double number = cw_map_number(lexer);
    return fabs(number) <= UINT32_MAX ? (uint32_t)(int64_t)number : 0;
}

static cw_material read_material(parser *self, bool is_brush_def) {
    cw_map_lexer *lexer = &self->lexer;
    if (is_brush_def) {
        cw_map_expect(lexer, '(');
        skip_group(lexer, '(', 3, ')');
        skip_group(lexer, '(', 3, ')');
        cw_map_expect(lexer, ')');
    }
    cw_material material = {.texture = read_texture(self)};
    if (!is_brush_def && cw_map_peek(lexer) == '[') {
        self->map->has_valve_axes = true;
        skip_group(lexer, '[', 4, ']');
        skip_group(lexer, '[', 4, ']');
        skip_texture_numbers(lexer, 3);
    } else if (!is_brush_def) {
        skip_texture_numbers(lexer, 5);
    }
    if (is_at_number(lexer)) {
        uint32_t contents = read_bits(lexer);
        /* Hexen 2 has one more number, for light. */
        if (is_at_number(lexer)) {
            self->map->has_face_numbers = true;
            material.contents = contents;
            material.flags = read_bits(lexer);
            skip_numbers(lexer, 1);
        }
    }
    return material;
}

static void read_face(parser *self, bool is_brush_def) {
    cw_map_lexer *lexer = &self->lexer;
    uint32_t line = lexer->line;
    cw_vec3 points[3];
    for (int i = 0; i < 3; i++) {
        cw_map_expect(lexer, '(');
        points[i] = read_coordinates(lexer);
        cw_map_expect(lexer, ')');
    }
    cw_map_face face = {.material = read_material(self, is_brush_def)};
    /* Swapping Y and Z mirrored the points, so this is the reverse of Quake's product. */
    cw_vec3 normal = cw_level_cross(cw_vec3_subtract(points[2], points[1]),
                                    cw_vec3_subtract(points[0], points[1]));
    if (cw_plane_through(points[1], normal, &face.plane)) {
        cw_array_push(&self->map->faces, face);
    } else {
        cw_level_warn(self->builder, line, "this face is skipped: its points are in one line");
    }
}

static void read_brush(parser *self, cw_map_shape *shape, bool is_brush_def) {
    shape->first = self->map->faces.count;
    for (uint32_t count = 0; cw_map_peek(&self->lexer) == '('; count++) {
        if (count == CW_MAX_BRUSH_FACES) {
            cw_level_fail(self->builder, shape->line, "this brush has more than %d faces",
                          CW_MAX_BRUSH_FACES);
        }
        read_face(self, is_brush_def);
    }
    shape->count = self->map->faces.count - shape->first;
    self->builder->level.written_brush_count++;
    if (!cw_map_accept(&self->lexer, '}')) {
        cw_map_unexpected(&self->lexer, "'(' to start a face, or '}' to end the brush");
    }
}

static void read_patch_row(parser *self, uint32_t columns) {
    cw_map_lexer *lexer = &self->lexer;
    cw_map_expect(lexer, '(');
    for (uint32_t i = 0; i < columns && cw_map_expect(lexer, '('); i++) {
        cw_vec3 point = read_coordinates(lexer);
        if (!cw_vec3_is_within(point, CW_MAX_LEVEL_EXTENT)) {
            cw_level_fail(self->builder, lexer->line, "this point is more than %d units away",
                          CW_MAX_LEVEL_EXTENT);
        }
        cw_array_push(&self->map->points, point);
        skip_texture_numbers(lexer, 2);
        cw_map_expect(lexer, ')');
    }
    cw_map_expect(lexer, ')');
}

static void read_patch(parser *self, cw_map_shape *shape, int other_numbers) {
    cw_map_lexer *lexer = &self->lexer;
    self->map->has_patch = true;
    cw_map_expect(lexer, '{');
    shape->patch_texture = read_texture(self);
    cw_map_expect(lexer, '(');
    double rows = cw_map_number(lexer);
    double columns = cw_map_number(lexer);
    if (!cw_level_is_patch_side(rows) || !cw_level_is_patch_side(columns)) {
        cw_level_fail(self->builder, lexer->line,
                      "a patch of %g by %g points; each side must be odd, from 3 to %d", rows,
                      columns, CW_MAX_PATCH_SIDE);
        return;
    }
    skip_numbers(lexer, other_numbers);
    cw_map_expect(lexer, ')');
    shape->first = self->map->points.count;
    shape->rows = (uint32_t)rows;
    shape->count = shape->rows * (uint32_t)columns;
    cw_map_expect(lexer, '(');
    for (uint32_t i = 0; i < shape->rows; i++) {
        read_patch_row(self, (uint32_t)columns);
    }
    cw_map_expect(lexer, ')');
    cw_map_expect(lexer, '}');
    cw_map_expect(lexer, '}');
}

static void read_shape(parser *self) {
    cw_map_lexer *lexer = &self->lexer;
    cw_map_shape shape = {.line = lexer->line};
    if (cw_map_accept_word(lexer, "patchdef2")) {
        read_patch(self, &shape, 3);
    } else if (cw_map_accept_word(lexer, "patchdef3")) {
        read_patch(self, &shape, 5);
    } else if (cw_map_accept_word(lexer, "brushdef3")) {
        cw_level_fail(self->builder, lexer->line,
                      "brushDef3 is Doom 3's format, which is not read");
    } else if (cw_map_accept_word(lexer, "brushdef")) {
        self->map->has_brush_def = true;
        cw_map_expect(lexer, '{');
        read_brush(self, &shape, true);
        cw_map_expect(lexer, '}');
    } else if (cw_map_peek(lexer) == '"') {
        cw_level_fail(self->builder, shape.line,
                      "an entity starts here, but the one on line %u has no closing '}'",
                      lexer->entity_line);
    } else {
        read_brush(self, &shape, false);
    }
    if (self->map->shapes.count == CW_MAX_LEVEL_BRUSHES) {
        cw_level_fail(self->builder, shape.line, "the level has more than %d brushes",
                      CW_MAX_LEVEL_BRUSHES);
    }
    cw_array_push(&self->map->shapes, shape);
}

static void read_key(parser *self) {
    cw_map_lexer *lexer = &self->lexer;
    uint32_t line = lexer->line;
    cw_bytes text = cw_map_string(lexer, "a key");
    while (text.size && text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    const char *name = cw_level_text(self->builder, text.data, text.size);
    if (cw_map_peek(lexer) != '"') {
        cw_map_unexpected(lexer, "a value in quotes after the key");
    }
    text = cw_map_string(lexer, "a value");
    if (cw_level_set_key(self->builder, line, name,
                         cw_level_text(self->builder, text.data, text.size))) {
        cw_level_warn(self->builder, line, "the key \"%.60s\" is given twice; the last one counts",
                      name);
    }
}

static void read_entity(parser *self) {
    cw_map_lexer *lexer = &self->lexer;
    lexer->entity_line = lexer->line;
    while (!cw_map_accept(lexer, '}')) {
        if (cw_map_peek(lexer) == '"') {
            read_key(self);
        } else if (cw_map_accept(lexer, '{')) {
            read_shape(self);
        } else {
            cw_map_unexpected(lexer, "a key in quotes, '{' or '}'");
            return;
        }
    }
    cw_level_add_written(self->builder, cw_level_take_keys(self->builder, lexer->entity_line));
    cw_array_push(&self->map->shape_ends, self->map->shapes.count);
    lexer->entity_line = lexer->long_string_line = 0;
}

bool cw_map_parse(cw_level_builder *builder, const char *text, cw_map *map) {
    parser self = {{.builder = builder, .at = text, .line = 1}, builder, map, ""};
    if (cw_map_peek(&self.lexer) == '<') {
        cw_level_fail(builder, self.lexer.line,
                      "this is XML, such as an editor's list of classes, and not entity text");
    }
    while (cw_map_accept(&self.lexer, '{')) {
        read_entity(&self);
    }
    if (cw_map_peek(&self.lexer)) {
        cw_map_unexpected(&self.lexer, "'{' to start an entity");
    } else if (!builder->written.count) {
        cw_level_fail(builder, 1, "there are no entities; a level needs at least a worldspawn");
    }
    cw_buffer_free(&self.lexer.string);
    return !builder->has_failed;
}

void cw_map_free(cw_map *map) {
    cw_array_free(&map->shapes);
    cw_array_free(&map->faces);
    cw_array_free(&map->points);
    cw_array_free(&map->shape_ends);
}
