#include "tests/unit/level/probe.h"

#include <assert.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/core/text.h"
#include "common/level/hull.h"
#include "common/source/files.h"

cw_bytes text_bytes(const char *text) {
    return (cw_bytes){(const uint8_t *)text, strlen(text)};
}

cw_buffer read_file(const char *path) {
    cw_buffer bytes = {0};
    CU_ASSERT(cw_read_regular_file(path, 1 << 24, &bytes, NULL));
    cw_write_u8(&bytes, 0);
    bytes.size--;
    return bytes;
}

void put(const folder *self, const char *name, cw_bytes bytes) {
    char *path = cw_format("%s/%s", self->path, name);
    remove(path);
    FILE *file = fopen(path, "wb");
    assert(file);
    CU_ASSERT(!bytes.size || fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
    fclose(file);
    free(path);
}

folder open_folder(void) {
    folder self = {0};
    const char *base = getenv("TMPDIR");
    snprintf(self.path, sizeof self.path, "%s/cellwright-level-XXXXXX", base ? base : "/tmp");
    CU_ASSERT(mkdtemp(self.path) != NULL);
    char *parts = cw_format("%s/parts", self.path);
    mkdir(parts, 0700);
    free(parts);
    static const char *const paths[] = {FIXTURES "parts/tiles.tsx", FIXTURES "parts/coin.tj"};
    for (size_t i = 0; i < CW_COUNT_OF(paths); i++) {
        cw_buffer bytes = read_file(paths[i]);
        put(&self, paths[i] + strlen(FIXTURES), cw_buffer_bytes(&bytes));
        cw_buffer_free(&bytes);
    }
    return self;
}

static void remove_tree(const char *path) {
    cw_arena arena = {0};
    cw_file_names names = cw_list_folder(&arena, path);
    for (uint32_t i = 0; i < names.count; i++) {
        if (names.items[i][0] != '.') {
            remove_tree(cw_join_path(&arena, path, names.items[i]));
        }
    }
    remove(path);
    cw_array_free(&names);
    cw_arena_free(&arena);
}

void close_folder(folder *self) {
    remove_tree(self->path);
    cw_problems_free(&self->problems);
    cw_level_free(self->level);
}

bool is_sound_level(const cw_level *level) {
    bool is_good = level->model_count && level->entity_count && level->entities[0].model == 0 &&
                   level->game != CW_GAME_GUESS && level->dialect;
    for (uint32_t i = 0; i < level->entity_count; i++) {
        const cw_level_entity *entity = &level->entities[i];
        is_good &= entity->model < (int32_t)level->model_count && isfinite(entity->direction.yaw) &&
                   cw_vec3_is_within(entity->origin, CW_MAX_COORDINATE);
        for (uint32_t j = 0; j < entity->key_count; j++) {
            is_good &= cw_is_utf8(entity->keys[j].value, strlen(entity->keys[j].value));
        }
    }
    for (uint32_t i = 0; i < level->brush_count; i++) {
        const cw_brush *brush = &level->brushes[i];
        is_good &= brush->contents && brush->plane_count >= 6 &&
                   brush->first_plane + brush->plane_count <= level->plane_count &&
                   brush->bounds.mins.y <= brush->bounds.maxs.y;
    }
    for (uint32_t i = 0; i < level->plane_count; i++) {
        is_good &= fabs(cw_vec3_length(level->planes[i].normal) - 1) < 1e-9 &&
                   isfinite(level->planes[i].distance);
    }
    return is_good;
}

const cw_level *load_path(folder *self, const char *path) {
    cw_problems_free(&self->problems);
    cw_level_free(self->level);
    self->level = cw_level_load(path, NULL, &self->problems);
    CU_ASSERT(self->level ? !self->problems.errors && is_sound_level(self->level)
                          : self->problems.errors > 0);
    return self->level;
}

const cw_level *load_bytes(folder *self, const char *name, cw_bytes bytes) {
    put(self, name, bytes);
    char *path = cw_format("%s/%s", self->path, name);
    load_path(self, path);
    free(path);
    return self->level;
}

const cw_level *load_text(folder *self, const char *name, const char *text) {
    return load_bytes(self, name, text_bytes(text));
}

bool says(const folder *self, const char *text) {
    cw_buffer all = {0};
    for (uint32_t i = 0; i < self->problems.list.count; i++) {
        char *line = cw_problem_text(&self->problems.list.items[i]);
        cw_write_bytes(&all, line, strlen(line));
        cw_write_u8(&all, '\n');
        free(line);
    }
    cw_write_u8(&all, 0);
    bool is_said = strstr((char *)all.data, text);
    if (!is_said) {
        printf("\nexpected \"%s\" in:\n%s", text, (char *)all.data);
    }
    cw_buffer_free(&all);
    return is_said;
}

cw_vec3 quake(double x, double y, double z) {
    return (cw_vec3){x / 32, z / 32, y / 32};
}

bool is_near(cw_vec3 a, cw_vec3 b, double tolerance) {
    return cw_vec3_is_within(cw_vec3_subtract(a, b), tolerance);
}

uint32_t contents_of(const cw_level *level, const cw_level_entity *entity, cw_vec3 point) {
    const cw_model *model = &level->models[entity->model];
    point = cw_vec3_subtract(point, entity->origin);
    uint32_t contents = 0;
    for (uint32_t i = 0; i < model->brush_count; i++) {
        const cw_brush *brush = &level->brushes[model->first_brush + i];
        const cw_plane *plane = level->planes + brush->first_plane;
        const cw_plane *end = plane + brush->plane_count;
        while (plane < end && cw_plane_height(*plane, point) <= 0) {
            plane++;
        }
        contents |= plane == end ? brush->contents : 0;
    }
    return contents;
}

uint32_t contents_at(const cw_level *level, double x, double y, double z) {
    return contents_of(level, level->entities, quake(x, y, z));
}

bool has_key(const cw_level_entity *entity, const char *name, const char *value) {
    const char *found = cw_level_value(entity, name);
    return found && !strcmp(found, value);
}

bool is_same_level(const cw_level *a, const cw_level *b) {
    bool is_same = a && b && a->written_count == b->written_count && a->game == b->game &&
                   a->entity_count == b->entity_count && a->plane_count == b->plane_count;
    for (uint32_t i = 0; is_same && i < a->entity_count; i++) {
        const cw_level_entity *one = &a->entities[i], *other = &b->entities[i];
        is_same = one->key_count == other->key_count && is_near(one->origin, other->origin, 0);
        for (uint32_t j = 0; is_same && j < one->key_count; j++) {
            is_same = has_key(other, one->keys[j].name, one->keys[j].value);
        }
    }
    for (uint32_t i = 0; is_same && i < a->plane_count; i++) {
        is_same = is_near(a->planes[i].normal, b->planes[i].normal, 0) &&
                  a->planes[i].distance == b->planes[i].distance;
    }
    return is_same;
}
