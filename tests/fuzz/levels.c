/* Each level format. A Tiled map's second and third pieces are a tileset and a template. */
#include "common/physics/collision.h"
#include "common/schema/codec.h"
#include "common/schema/placement/placement.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/scratch.h"
#include "tests/unit/level/probe.h"

enum {
    MOST_PROBED = 8 /* entities */
};

static void place(const cw_level *level, const cw_level_entity *entity) {
    const cw_entity_type *type = fuzz_thing();
    cw_placed_fate(level, entity, type, (cw_placement_rules){.skill = 1});
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        cw_value value;
        cw_error error;
        if (cw_is_placeable(property->type) &&
            cw_placed_property(level, entity, property, &value, &error)) {
            FUZZ_REQUIRE(cw_value_check(property->type, &value, NULL));
            cw_value_free(&value);
        }
    }
}

static void sweep_through(const cw_collision *collision, const cw_level_entity *entity) {
    cw_placement placement =
        cw_place_model((uint32_t)entity->model, entity->origin, entity->direction);
    cw_sweep sweep = {.start = cw_vec3_add(entity->origin, (cw_vec3){-9, 5, -7}),
                      .end = cw_vec3_add(entity->origin, (cw_vec3){9, -5, 7}),
                      .box = {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
                      .mask = CW_MASK_ALL};
    cw_trace trace = cw_trace_clear(&sweep);
    cw_trace_model(&trace, &sweep, collision, &placement);
    FUZZ_REQUIRE(trace.fraction >= 0 && trace.fraction <= 1);
}

/* As a server does with one that it has loaded. */
static void use_level(const cw_level *level) {
    FUZZ_REQUIRE(is_sound_level(level));
    cw_collision *collision = cw_collision_create(level);
    for (uint32_t i = 0; i < level->entity_count && i < MOST_PROBED; i++) {
        place(level, &level->entities[i]);
        if (level->entities[i].model != CW_LEVEL_NO_MODEL) {
            sweep_through(collision, &level->entities[i]);
        }
    }
    cw_collision_destroy(collision);
}

static bool load(const char *name, cw_bytes bytes) {
    char *path = fuzz_scratch_path(name);
    fuzz_write_file(path, bytes);
    cw_problems problems = {0};
    fuzz_confine_reading(true);
    cw_level *level = cw_level_load(path, NULL, &problems);
    fuzz_confine_reading(false);
    bool is_taken = level != NULL;
    FUZZ_REQUIRE(is_taken == !problems.errors);
    if (level) {
        use_level(level);
    }
    cw_level_free(level);
    cw_problems_free(&problems);
    fuzz_remove_tree(path);
    free(path);
    return is_taken;
}

static bool load_tiled(const char *name, const fuzz_input *input) {
    char *parts[] = {fuzz_scratch_path("parts/tiles.tsx"), fuzz_scratch_path("parts/coin.tj")};
    for (uint32_t i = 0; i < CW_COUNT_OF(parts); i++) {
        fuzz_write_file(parts[i], fuzz_piece(input, i + 1));
    }
    bool is_taken = load(name, input->items[0]);
    for (uint32_t i = 0; i < CW_COUNT_OF(parts); i++) {
        fuzz_remove_tree(parts[i]);
        free(parts[i]);
    }
    return is_taken;
}

static bool run_map(const fuzz_input *input) {
    return load("level.map", input->items[0]);
}

static bool run_ent(const fuzz_input *input) {
    return load("level.ent", input->items[0]);
}

static bool run_bsp(const fuzz_input *input) {
    return load("level.bsp", input->items[0]);
}

static bool run_tmx(const fuzz_input *input) {
    return load_tiled("level.tmx", input);
}

static bool run_tmj(const fuzz_input *input) {
    return load_tiled("level.tmj", input);
}

static void seed_with(const char *path) {
    fuzz_seed_file(path);
    fuzz_seed_end();
}

static void make_map_seeds(void) {
    seed_with(FIXTURES "yard.map");
    seed_with(FIXTURES "arch.map");
    seed_with("tests/fuzz/world/levels/hall.map");
}

static void make_ent_seeds(void) {
    seed_with("tests/world/placing/levels/doomed.ent");
}

static void make_bsp_seeds(void) {
    for (size_t i = 0; i < CW_COUNT_OF(bsp_formats); i++) {
        cw_buffer file = compile_bsp(bsp_formats[i]);
        fuzz_seed_buffer(&file);
        fuzz_seed_end();
    }
}

static void seed_tiled(const char *path) {
    fuzz_seed_file(path);
    fuzz_seed_file(FIXTURES "parts/tiles.tsx");
    seed_with(FIXTURES "parts/coin.tj");
}

static void make_tmx_seeds(void) {
    seed_tiled(FIXTURES "town.tmx");
    seed_with("tests/world/yard/levels/links.tmx");
    seed_with("tests/fuzz/world/levels/chunks.tmx");
    seed_with("tests/fuzz/world/levels/hexes.tmx");
}

static void make_tmj_seeds(void) {
    seed_tiled(FIXTURES "town.tmj");
}

const fuzz_mode fuzz_map = {".map", run_map, make_map_seeds};
const fuzz_mode fuzz_ent = {".ent", run_ent, make_ent_seeds};
const fuzz_mode fuzz_bsp = {".bsp", run_bsp, make_bsp_seeds};
const fuzz_mode fuzz_tmx = {".tmx", run_tmx, make_tmx_seeds};
const fuzz_mode fuzz_tmj = {".tmj", run_tmj, make_tmj_seeds};
