/* Does for a .map what a compiler would: merges groups, drops layers and builds the brushes. */
#include "common/level/map.h"

#include "common/core/names.h"

typedef struct placer {
    cw_level_builder *builder;
    cw_map map;
    cw_game texture_rules;
    bool *is_omitted; /* for each written entity */
    bool has_pivot;
    cw_vec3 pivot; /* of the entity being built */
} placer;

static bool has_shader_names(const cw_map *map) {
    for (uint32_t i = 0; i < map->faces.count; i++) {
        if (cw_level_starts_with(map->faces.items[i].material.texture, "common/caulk")) {
            return true;
        }
    }
    return false;
}

/* TrenchBroom's first line. */
static void guess_by_comment(cw_level_builder *builder, const char *text) {
    static const char *const names[] = {"", "quake", "quake 2", "quake 3"};
    static const char start[] = "// game:";
    text += strspn(text, " \t\n");
    if (!cw_level_starts_with(text, start)) {
        return;
    }
    text += strlen(start);
    text += strspn(text, " \t");
    for (cw_game game = CW_GAME_QUAKE; game <= CW_GAME_QUAKE3; game++) {
        if (cw_level_starts_with(text, names[game])) {
            const char *rest = text + strlen(names[game]);
            if (rest[strspn(rest, " \t")] == '\n') {
                cw_level_guess(builder, game, "its first line says so");
            }
        }
    }
}

static void identify(placer *self, const char *text) {
    const cw_map *map = &self->map;
    cw_level_builder *builder = self->builder;
    bool is_quake3 = map->has_brush_def || map->has_patch || has_shader_names(map);
    guess_by_comment(builder, text);
    if (is_quake3) {
        cw_level_guess(builder, CW_GAME_QUAKE3,
                       map->has_brush_def ? "it has brushDef brushes"
                       : map->has_patch   ? "it has patches"
                                          : "it has the texture common/caulk");
    } else if (map->has_face_numbers) {
        cw_level_guess_by_classes(builder, CW_GAME_QUAKE2, "its faces have contents and flags");
    }
    cw_level_guess_by_classes(builder, CW_GAME_QUAKE, "nothing in it points to a later game");
    /* Choosing another game's spawnflags must not turn a level's water into rock. */
    self->texture_rules = is_quake3 ? CW_GAME_QUAKE3 : builder->level.game;
    builder->level.dialect = map->has_brush_def      ? "brushDef"
                             : map->has_valve_axes   ? "Valve 220"
                             : !map->shapes.count    ? "entities only"
                             : is_quake3             ? "Quake 3"
                             : map->has_face_numbers ? "Quake 2"
                                                     : "standard";
}

static bool omits(const cw_level_entity *layer) {
    const char *value = layer ? cw_level_value(layer, "_tb_layer_omit_from_export") : NULL;
    return value && *value && strcmp(value, "0") != 0;
}

static bool is_layer(const cw_level_entity *entity) {
    const char *type = cw_level_value(entity, "_tb_type");
    return type && !strcmp(type, "_tb_layer");
}

static uint32_t container_of(const cw_name_map *ids, const cw_level_entity *entity) {
    const char *id = cw_level_value(entity, "_tb_group");
    id = id ? id : cw_level_value(entity, "_tb_layer");
    return id ? cw_name_map_get(ids, id) : CW_NOT_FOUND;
}

/* An entity is omitted with its outermost container: a layer, or else the default layer, which is
 * the worldspawn's. */
static void find_omitted(placer *self, const cw_level_entity *world) {
    cw_level_builder *builder = self->builder;
    const cw_level_entity *written = builder->written.items;
    uint32_t count = builder->written.count;
    cw_name_map ids = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *id = cw_level_value(&written[i], "_tb_id");
        if (id) {
            cw_name_map_add(&ids, &builder->scratch, id, i);
        }
    }
    uint32_t *containers = cw_arena_alloc(&builder->scratch, count * sizeof *containers);
    bool *is_omitted = self->is_omitted = cw_arena_alloc(&builder->scratch, count);
    bool omits_default = omits(world);
    for (uint32_t i = 0; i < count; i++) {
        containers[i] = container_of(&ids, &written[i]);
        is_omitted[i] = is_layer(&written[i]) ? omits(&written[i]) : omits_default;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t outermost = i;
        for (int depth = 0; containers[outermost] != CW_NOT_FOUND; depth++) {
            if (depth == CW_MAX_GROUP_DEPTH) {
                cw_level_fail(builder, written[i].line,
                              "groups contain each other, or are nested more than %d deep",
                              CW_MAX_GROUP_DEPTH);
                return;
            }
            outermost = containers[outermost];
        }
        is_omitted[i] = is_omitted[outermost];
    }
}

static void add_brush(placer *self, const cw_map_shape *shape, bool is_trigger) {
    cw_level_builder *builder = self->builder;
    cw_material_vote best = {.rank = -1};
    cw_level_begin_brush(builder);
    for (uint32_t i = 0; i < shape->count; i++) {
        cw_map_face face = self->map.faces.items[shape->first + i];
        cw_material_vote vote = cw_material_judge(face.material, self->texture_rules);
        best = vote.rank > best.rank ? vote : best;
        face.plane.is_sky = cw_material_is_sky(face.material, self->texture_rules);
        cw_level_cut_brush(builder, face.plane);
    }
    const char *fault = cw_level_brush_fault(builder);
    if (!cw_level_can_go_on(builder, shape->line)) {
        return;
    }
    if (fault) {
        cw_level_warn(builder, shape->line, "this brush is skipped: it %s", fault);
    } else if (best.contents == CW_MATERIAL_ORIGIN) {
        self->has_pivot = true;
        self->pivot = cw_bounds_middle(cw_hull_bounds(&builder->hull));
    } else {
        cw_level_add_hull(builder, &builder->hull, is_trigger ? CW_CONTENTS_SOLID : best.contents);
    }
}

static void add_patch(placer *self, const cw_map_shape *shape) {
    cw_material material = {.texture = shape->patch_texture};
    uint32_t contents = cw_material_judge(material, CW_GAME_QUAKE3).contents;
    cw_level_add_patch(self->builder, self->map.points.items + shape->first, shape->rows,
                       shape->count / shape->rows,
                       contents & (CW_CONTENTS_SOLID | CW_MATERIAL_CLIP));
}

static uint32_t first_shape(const placer *self, uint32_t entity) {
    return entity ? self->map.shape_ends.items[entity - 1] : 0;
}

static void add_shapes(placer *self, uint32_t entity) {
    const char *classname = self->builder->written.items[entity].classname;
    bool is_trigger = cw_level_starts_with(classname, "trigger_");
    uint32_t end = self->map.shape_ends.items[entity];
    for (uint32_t i = first_shape(self, entity); i < end && !self->builder->has_failed; i++) {
        const cw_map_shape *shape = &self->map.shapes.items[i];
        if (shape->rows) {
            add_patch(self, shape);
        } else {
            add_brush(self, shape, is_trigger);
        }
    }
}

static void place_entity(placer *self, uint32_t index) {
    cw_level_builder *builder = self->builder;
    cw_level_entity entity = cw_level_posed(builder, &builder->written.items[index]);
    if (first_shape(self, index) < self->map.shape_ends.items[index]) {
        self->has_pivot = false;
        entity.model = cw_level_begin_model(builder);
        add_shapes(self, index);
        const cw_model *model = &builder->models.items[entity.model];
        if (self->has_pivot) {
            entity.origin = self->pivot;
        } else if (!cw_level_has_own_origin(&entity)) {
            entity.origin = cw_bounds_middle(model->bounds);
        }
        if (model->brush_count) {
            cw_level_rebase_model(builder, entity.model, entity.origin);
        }
    }
    cw_array_push(&builder->entities, entity);
}

static void place_all(placer *self) {
    cw_level_builder *builder = self->builder;
    const cw_level_entity *written = builder->written.items;
    const cw_level_entity *world = cw_level_find_world(builder);
    find_omitted(self, world);
    cw_level_place_world(builder, world);
    cw_level_begin_model(builder);
    for (uint32_t i = 0; i < builder->written.count; i++) {
        if (!self->is_omitted[i] && cw_level_is_world_part(&written[i]) &&
            !cw_same_letters(written[i].classname, "func_detail_illusionary")) {
            add_shapes(self, i);
        }
    }
    for (uint32_t i = 0; i < builder->written.count && !builder->has_failed; i++) {
        if (!self->is_omitted[i] && !cw_level_is_world_part(&written[i])) {
            place_entity(self, i);
        }
    }
}

void cw_level_read_map(cw_level_builder *self, const char *text) {
    placer state = {.builder = self};
    if (cw_map_parse(self, text, &state.map)) {
        identify(&state, text);
        place_all(&state);
    }
    cw_map_free(&state.map);
}
