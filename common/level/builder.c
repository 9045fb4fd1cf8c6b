#include "common/level/builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/core/names.h"
#include "common/source/encoding.h"
#include "common/source/files.h"

typedef struct owned_level {
    cw_level level;
    cw_arena arena;
} owned_level;

bool cw_level_fail(cw_level_builder *self, uint32_t line, const char *format, ...) {
    if (!self->has_failed) {
        cw_error text;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text.message, sizeof text.message, format, arguments);
        va_end(arguments);
        cw_problems_add(self->problems, CW_SEVERITY_ERROR, self->file, line, "%s", text.message);
    }
    self->has_failed = true;
    return false;
}

void cw_level_warn(cw_level_builder *self, uint32_t line, const char *format, ...) {
    if (self->has_failed || self->warning_count > CW_MAX_LEVEL_WARNINGS) {
        return;
    }
    cw_error text = {"there are more warnings, which are not shown"};
    if (self->warning_count++ < CW_MAX_LEVEL_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text.message, sizeof text.message, format, arguments);
        va_end(arguments);
    }
    cw_problems_add(self->problems, CW_SEVERITY_WARNING, self->file, line, "%s", text.message);
}

bool cw_level_can_go_on(cw_level_builder *self, uint32_t line) {
    if (self->steps > CW_MAX_LEVEL_STEPS) {
        cw_level_fail(self, line, "the level is too intricate: building it takes over %d steps",
                      CW_MAX_LEVEL_STEPS);
    }
    return !self->has_failed;
}

/* A client's copy may have been checked out with other line ends than the server's. */
static void add_to_digest(cw_level_builder *self, const char *path, cw_bytes bytes) {
    const char *suffix = strrchr(path, '.');
    cw_buffer text = {0};
    if (!suffix || !cw_same_letters(suffix, ".bsp")) {
        cw_decode_text(bytes, &text);
        bytes = cw_buffer_bytes(&text);
    }
    crypto_generichash_update(&self->digest, bytes.data, bytes.size);
    cw_buffer_free(&text);
}

bool cw_level_read_file(cw_level_builder *self, const char *path, cw_buffer *out, cw_error *error) {
    cw_array_push(&self->files, cw_arena_copy_string(&self->arena, path));
    if (self->files.count > CW_MAX_LEVEL_FILES) {
        return cw_fail(error, "the level has more than %d files", CW_MAX_LEVEL_FILES);
    }
    if (!cw_read_regular_file(path, CW_MAX_LEVEL_SIZE, out, error)) {
        return false;
    }
    self->files_size += out->size;
    if (self->files_size > CW_MAX_LEVEL_SIZE) {
        return cw_fail(error, "the level's files are larger than %d MiB together",
                       CW_MAX_LEVEL_SIZE >> 20);
    }
    add_to_digest(self, path, cw_buffer_bytes(out));
    return true;
}

const char *cw_level_decode(cw_level_builder *self, cw_bytes bytes, cw_buffer *text) {
    cw_decode_text(bytes, text);
    cw_write_u8(text, 0);
    uint32_t line = 1;
    size_t at = 0;
    for (; text->data[at]; at++) {
        line += text->data[at] == '\n';
    }
    while (at < text->size && text->data[at] <= ' ') {
        at++;
    }
    /* A lump that was copied out of a .bsp may have leftovers after its end. */
    bool may_be_lump = self->level.format == CW_LEVEL_ENT || self->level.format == CW_LEVEL_BSP;
    if (at < text->size && !may_be_lump) {
        cw_level_fail(self, line,
                      "there is a NUL byte here, so the file is damaged or is not text");
    } else if (at < text->size) {
        cw_level_warn(self, line, "a NUL byte ends the text here, and what follows is ignored");
    }
    return (const char *)text->data;
}

static cw_vec3 in_metres(cw_level_builder *self, cw_vec3 point, uint32_t line) {
    double units = self->level.units_per_metre;
    point = (cw_vec3){point.x / units, point.y / units, point.z / units};
    if (!cw_vec3_is_within(point, CW_MAX_COORDINATE)) {
        cw_level_fail(self, line, "at %g units per metre, the level reaches beyond %g metres",
                      units, CW_MAX_COORDINATE);
    }
    return point;
}

static cw_bounds bounds_in_metres(cw_level_builder *self, cw_bounds bounds) {
    return (cw_bounds){in_metres(self, bounds.mins, 0), in_metres(self, bounds.maxs, 0)};
}

static void convert_units(cw_level_builder *self) {
    for (uint32_t i = 0; i < self->entities.count; i++) {
        cw_level_entity *entity = &self->entities.items[i];
        entity->origin = in_metres(self, entity->origin, entity->line);
    }
    for (uint32_t i = 0; i < self->models.count; i++) {
        self->models.items[i].bounds = bounds_in_metres(self, self->models.items[i].bounds);
    }
    for (uint32_t i = 0; i < self->brushes.count; i++) {
        self->brushes.items[i].bounds = bounds_in_metres(self, self->brushes.items[i].bounds);
    }
    for (uint32_t i = 0; i < self->planes.count; i++) {
        self->planes.items[i].distance /= self->level.units_per_metre;
    }
}

cw_level *cw_level_finish(cw_level_builder *self) {
    if (cw_level_can_go_on(self, 0)) {
        convert_units(self);
    }
    owned_level *owned = cw_alloc(1, sizeof *owned);
    *owned = (owned_level){self->level, self->arena};
    cw_level *level = &owned->level;
    crypto_generichash_final(&self->digest, level->digest, sizeof level->digest);
    level->files = self->files.items;
    level->file_count = self->files.count;
    level->written = self->written.items;
    level->written_count = self->written.count;
    level->entities = self->entities.items;
    level->entity_count = self->entities.count;
    level->models = self->models.items;
    level->model_count = self->models.count;
    level->brushes = self->brushes.items;
    level->brush_count = self->brushes.count;
    level->planes = self->planes.items;
    level->plane_count = self->planes.count;

    cw_arena_free(&self->scratch);
    cw_array_free(&self->keys);
    cw_hull_free(&self->hull);
    cw_hull_free(&self->spare);
    if (self->has_failed) {
        cw_level_free(level);
        return NULL;
    }
    return level;
}

void cw_level_free(cw_level *level) {
    if (level) {
        free((void *)level->files);
        free((void *)level->written);
        free((void *)level->entities);
        free((void *)level->models);
        free((void *)level->brushes);
        free((void *)level->planes);
        cw_arena_free(&((owned_level *)level)->arena);
        free(level);
    }
}
