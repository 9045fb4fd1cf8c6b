/* What all the BSP formats share: the directory, the entities and the list of models. */
#include "common/level/bsp.h"

#include "common/core/names.h"
#include "common/level/map.h"
#include "common/source/files.h"

typedef struct format {
    const char *name, *magic;
    uint32_t magic_size, lump_count;
    cw_game game;
    void (*add_brushes)(cw_bsp *bsp, const cw_bsp_model *model);
    struct {
        uint8_t index, record_size; /* a size of 0 for a part that the format lacks */
    } lumps[CW_BSP_PART_COUNT];
} format;

/* clang-format off */
static const format formats[] = {
    {"BSP29", "\x1d\0\0\0", 4, 15, CW_GAME_QUAKE, cw_bsp_add_quake,
     {{0, 1}, {14, 64}, {1, 20}, {5, 24}, {10, 28}, {9, 8}}},
    {"BSP2", "BSP2", 4, 15, CW_GAME_QUAKE, cw_bsp_add_quake,
     {{0, 1}, {14, 64}, {1, 20}, {5, 44}, {10, 44}, {9, 12}}},
    {"2PSB", "2PSB", 4, 15, CW_GAME_QUAKE, cw_bsp_add_quake,
     {{0, 1}, {14, 64}, {1, 20}, {5, 32}, {10, 32}, {9, 12}}},
    {"IBSP38", "IBSP\x26\0\0\0", 8, 19, CW_GAME_QUAKE2, cw_bsp_add_quake2,
     {{0, 1}, {13, 48}, {1, 20}, {4, 28}, {8, 28},
      [CW_BSP_LEAF_BRUSHES] = {10, 2}, {14, 12}, {15, 4}, {5, 76}}},
    {"IBSP46", "IBSP\x2e\0\0\0", 8, 17, CW_GAME_QUAKE3, cw_bsp_add_quake3,
     {{0, 1}, {7, 40}, {2, 16}, [CW_BSP_BRUSHES] = {8, 12}, {9, 8}, {1, 72}, {10, 44}, {13, 104}}},
};
/* clang-format on */

static const char *const part_names[CW_BSP_PART_COUNT] = {
    "entities",     "models",  "planes",      "nodes",    "leaves",   "clip nodes",
    "leaf brushes", "brushes", "brush sides", "textures", "vertices", "surfaces"};

static const format *find_format(const cw_bsp *bsp) {
    const uint8_t *start = bsp->file.data;
    if (bsp->file.size < 8) {
        cw_bsp_fail(bsp, start + bsp->file.size, "the file ends inside its header");
        return NULL;
    }
    for (size_t i = 0; i < CW_COUNT_OF(formats); i++) {
        if (!memcmp(start, formats[i].magic, formats[i].magic_size)) {
            return &formats[i];
        }
    }
    static const char known[] = "only BSP29, BSP2, IBSP38 and IBSP46 are read";
    if (!memcmp(start + 1, "BSP", 3)) {
        cw_bsp_fail(bsp, start, "this is %.4s version %u; %s", (const char *)start,
                    cw_bsp_u32(start + 4), known);
    } else if (cw_bsp_u32(start) < 256) {
        cw_bsp_fail(bsp, start, "this is BSP version %u; %s", cw_bsp_u32(start), known);
    } else {
        cw_bsp_fail(bsp, start, "the bytes %02x %02x %02x %02x do not start a BSP file; %s",
                    start[0], start[1], start[2], start[3], known);
    }
    return NULL;
}

static bool read_directory(cw_bsp *bsp, const format *kind) {
    const uint8_t *directory = bsp->file.data + kind->magic_size;
    if (bsp->file.size < kind->magic_size + 8 * (size_t)kind->lump_count) {
        return cw_bsp_fail(bsp, bsp->file.data + bsp->file.size, "the file ends inside its header");
    }
    for (size_t i = 0; i < kind->lump_count; i++) {
        const uint8_t *entry = directory + 8 * i;
        uint64_t offset = cw_bsp_u32(entry), size = cw_bsp_u32(entry + 4);
        if (size && offset + size > bsp->file.size) {
            return cw_bsp_fail(bsp, entry,
                               "lump %zu is said to have %u bytes from offset %u, but the file "
                               "ends at %zu: it is truncated or damaged",
                               i, (unsigned)size, (unsigned)offset, bsp->file.size);
        }
    }
    for (cw_bsp_part part = 0; part < CW_BSP_PART_COUNT; part++) {
        const uint8_t *entry = directory + 8 * (size_t)kind->lumps[part].index;
        uint32_t record_size = kind->lumps[part].record_size;
        uint32_t size = record_size ? cw_bsp_u32(entry + 4) : 0;
        if (size && size % record_size) {
            return cw_bsp_fail(bsp, entry, "the %s take %u bytes, which is not a multiple of %u",
                               part_names[part], size, record_size);
        }
        bsp->lumps[part] =
            (cw_bsp_lump){part_names[part], bsp->file.data + (size ? cw_bsp_u32(entry) : 0),
                          size ? size / record_size : 0, record_size};
    }
    uint32_t models = bsp->lumps[CW_BSP_MODELS].count;
    return (models && models <= CW_MAX_LEVEL_ENTITIES) ||
           cw_bsp_fail(bsp, directory + 8 * (size_t)kind->lumps[CW_BSP_MODELS].index,
                       "there are %u models; a level has from 1 to %d", models,
                       CW_MAX_LEVEL_ENTITIES);
}

/* The CRC-16 by which engines tie `name@CRC.ent` to one build of a level. */
static unsigned entities_crc(cw_bsp_lump lump) {
    uint16_t crc = 0xffff;
    for (uint32_t i = 0; i + 1 < lump.count; i++) {
        crc ^= (uint16_t)(lump.data[i] << 8);
        for (int bit = 0; bit < 8; bit++) {
            crc = (uint16_t)(crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1);
        }
    }
    return crc;
}

static const char *find_override(const cw_bsp *bsp) {
    const char *path = bsp->builder->file;
    int stem = (int)(strrchr(path, '.') - path);
    char *names[] = {
        cw_format("%.*s@%04x.ent", stem, path, entities_crc(bsp->lumps[CW_BSP_ENTITIES])),
        cw_format("%.*s.ent", stem, path), cw_format("%.*s.ENT", stem, path)};
    const char *found = NULL;
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        if (!found && cw_path_exists(names[i])) {
            found = cw_arena_copy_string(&bsp->builder->scratch, names[i]);
        }
        free(names[i]);
    }
    return found;
}

/* Leaves the builder's file as the one that the entities' lines are in. */
static void read_entities(const cw_bsp *bsp) {
    cw_level_builder *builder = bsp->builder;
    cw_bsp_lump lump = bsp->lumps[CW_BSP_ENTITIES];
    cw_bytes bytes = {lump.data, 0};
    while (bytes.size < lump.count && lump.data[bytes.size]) {
        bytes.size++;
    }
    cw_buffer file = {0}, text = {0};
    cw_error error;
    const char *override = find_override(bsp);
    if (override) {
        builder->file = override;
        if (!cw_level_read_file(builder, override, &file, &error)) {
            cw_level_fail(builder, 0, "%s", error.message);
        }
        bytes = cw_buffer_bytes(&file);
    } else {
        char *name =
            cw_format("%s (entities at offset %td)", builder->file, lump.data - bsp->file.data);
        builder->file = cw_arena_copy_string(&builder->scratch, name);
        free(name);
    }
    cw_map map = {0};
    cw_map_parse(builder, cw_level_decode(builder, bytes, &text), &map);
    if (map.shapes.count) {
        cw_level_warn(builder, map.shapes.items[0].line, "brushes among the entities are ignored");
    }
    builder->level.written_brush_count = 0;
    cw_map_free(&map);
    cw_buffer_free(&text);
    cw_buffer_free(&file);
}

static int32_t model_of(const cw_bsp *bsp, const cw_level_entity *entity) {
    const char *name = cw_level_value(entity, "model");
    if (!name || *name != '*') {
        return CW_LEVEL_NO_MODEL;
    }
    double index;
    uint32_t count = bsp->lumps[CW_BSP_MODELS].count;
    if (!cw_level_read_number(name + 1, &index) || index < 0 || index >= count) {
        cw_level_fail(bsp->builder, entity->line, "\"model\" is \"%.40s\", but the last is *%u",
                      name, count - 1);
        return CW_LEVEL_NO_MODEL;
    }
    return index >= 1 ? (int32_t)index : CW_LEVEL_NO_MODEL;
}

/* What the entities make of a model. */
typedef struct model_use {
    uint32_t user;    /* the first placed entity that has it, or 0 */
    bool is_in_world; /* a compiler that does not know func_detail makes a model of it */
    cw_vec3 shift;    /* of its origin */
} model_use;

static void place_entities(const cw_bsp *bsp, model_use *uses) {
    cw_level_builder *builder = bsp->builder;
    cw_level_place_world(builder, cw_level_find_world(builder));
    for (uint32_t i = 0; i < builder->written.count; i++) {
        cw_level_entity entity = cw_level_posed(builder, &builder->written.items[i]);
        entity.model = model_of(bsp, &entity);
        bool has_model = entity.model != CW_LEVEL_NO_MODEL;
        if (!cw_level_is_world_part(&entity)) {
            if (has_model && !uses[entity.model].user) {
                uses[entity.model].user = builder->entities.count;
            }
            cw_array_push(&builder->entities, entity);
        } else if (has_model) {
            uses[entity.model].is_in_world =
                !cw_same_letters(entity.classname, "func_detail_illusionary");
        }
    }
}

/* Adds the brushes of the file's model to the level's last one. */
static void add_brushes(cw_bsp *bsp, const format *kind, uint32_t index, bool is_trigger) {
    cw_level_builder *builder = bsp->builder;
    const cw_bsp_lump *models = &bsp->lumps[CW_BSP_MODELS];
    cw_bsp_model model = {.record = models->data + (size_t)index * models->record_size,
                          .is_world = index == 0,
                          .is_trigger = is_trigger};
    model.bounds.mins = cw_bsp_point(bsp, model.record);
    model.bounds.maxs = cw_bsp_point(bsp, model.record + 12);
    /* Quake's compilers store them one unit too small. */
    model.bounds = cw_bounds_widened(model.bounds, kind->game == CW_GAME_QUAKE);
    cw_vec3 size = cw_vec3_subtract(model.bounds.maxs, model.bounds.mins);
    bool has_volume = size.x > 0 && size.y > 0 && size.z > 0;
    bsp->walk++;
    if (has_volume || kind->game != CW_GAME_QUAKE) {
        kind->add_brushes(bsp, &model);
    }
    cw_model *built = &builder->models.items[builder->models.count - 1];
    if (has_volume && !built->brush_count) {
        built->bounds = model.bounds;
        cw_level_add_box(builder, model.bounds, is_trigger ? CW_CONTENTS_SOLID : 0);
    }
}

static void add_models(cw_bsp *bsp, const format *kind, model_use *uses) {
    cw_level_builder *builder = bsp->builder;
    uint32_t count = bsp->lumps[CW_BSP_MODELS].count;
    cw_level_begin_model(builder);
    for (uint32_t i = 0; i < count && cw_level_can_go_on(builder, 0); i++) {
        if (i == 0 || uses[i].is_in_world) {
            add_brushes(bsp, kind, i, false);
        }
    }
    for (uint32_t i = 1; i < count && cw_level_can_go_on(builder, 0); i++) {
        const cw_level_entity *user = &builder->entities.items[uses[i].user];
        int32_t model = cw_level_begin_model(builder);
        if (uses[i].user || !uses[i].is_in_world) {
            add_brushes(bsp, kind, i, cw_level_starts_with(user->classname, "trigger_"));
        }
        if (uses[i].user && !cw_level_has_own_origin(user)) {
            uses[i].shift = cw_bounds_middle(builder->models.items[model].bounds);
            cw_level_rebase_model(builder, model, uses[i].shift);
        }
    }
    for (uint32_t i = 0; i < builder->entities.count; i++) {
        cw_level_entity *entity = &builder->entities.items[i];
        if (entity->model != CW_LEVEL_NO_MODEL) {
            entity->origin = cw_vec3_add(entity->origin, uses[entity->model].shift);
        }
    }
}

void cw_level_read_bsp(cw_level_builder *self, cw_bytes bytes) {
    cw_bsp bsp = {.builder = self, .file = bytes};
    const format *kind = find_format(&bsp);
    if (!kind || !read_directory(&bsp, kind)) {
        return;
    }
    self->level.dialect = kind->name;
    cw_level_guess(self, kind->game, "it is compiled in that game's format");
    const char *path = self->file;
    read_entities(&bsp);
    model_use *uses = cw_arena_alloc(&self->scratch, bsp.lumps[CW_BSP_MODELS].count * sizeof *uses);
    place_entities(&bsp, uses);
    self->file = path;
    add_models(&bsp, kind, uses);
}
