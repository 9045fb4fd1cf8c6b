/* Levels from real games, which are not in the repository. */
#include <stdio.h>

#include "common/core/names.h"
#include "common/core/random.h"
#include "common/source/files.h"
#include "tests/unit/level/probe.h"

#define SAMPLES "../shared/samples/levels/"

static bool has_samples(void) {
    bool is_there = cw_path_is_file(SAMPLES "SOURCES.tsv");
    if (!is_there) {
        puts("skipped: there are no sample levels in " SAMPLES);
    }
    return is_there;
}

static uint32_t count_classnames(const cw_level *level) {
    cw_arena arena = {0};
    cw_name_map names = {0};
    for (uint32_t i = 0; i < level->written_count; i++) {
        if (*level->written[i].classname) {
            cw_name_map_add(&names, &arena, level->written[i].classname, i);
        }
    }
    cw_arena_free(&arena);
    return names.count;
}

static void test_every_sample_has_its_counts(void) {
    if (!has_samples()) {
        return;
    }
    folder here = open_folder();
    cw_buffer table = read_file(SAMPLES "SOURCES.tsv");
    char *rest = NULL;
    int files = 0;
    strtok_r((char *)table.data, "\n", &rest);
    for (char *row; (row = strtok_r(NULL, "\n", &rest)); files++) {
        char *path = cw_format(SAMPLES "%.*s", (int)strcspn(row, "\t"), row);
        const cw_level *level = load_path(&here, path);
        free(path);
        REQUIRE(level);
        char *counts = cw_format("\t%u\t%u\t%u", level->written_count, count_classnames(level),
                                 level->written_brush_count);
        CU_ASSERT_STRING_EQUAL(row + strlen(row) - strlen(counts), counts);
        free(counts);
    }
    CU_ASSERT(files > 0);
    cw_buffer_free(&table);
    close_folder(&here);
}

static bool has_twin(const cw_level *level, const cw_level_entity *entity, cw_bounds bounds) {
    for (uint32_t i = 0; i < level->entity_count; i++) {
        const cw_level_entity *other = &level->entities[i];
        if (other->model > 0 && !strcmp(other->classname, entity->classname) &&
            is_near(other->origin, entity->origin, 0.01) &&
            is_near(level->models[other->model].bounds.mins, bounds.mins, 0.01) &&
            is_near(level->models[other->model].bounds.maxs, bounds.maxs, 0.01)) {
            return true;
        }
    }
    printf("\nno twin for the %s on line %u\n", entity->classname, entity->line);
    return false;
}

static uint32_t expected_in(const cw_level *built, uint32_t contents) {
    /* The Quake 2 sample was compiled without its textures, so every brush in it is solid. */
    return contents & SOLID || (contents && built->game == CW_GAME_QUAKE2) ? SOLID : contents;
}

/* Tries points in each brush of the source, and beside it. */
static void compare_worlds(const cw_level *source, const cw_level *built) {
    bool is_quake = built->game == CW_GAME_QUAKE;
    cw_random random = {7};
    uint32_t tried = 0, wrong = 0;
    for (uint32_t i = 0; i < 8 * source->models[0].brush_count; i++) {
        cw_bounds box = source->brushes[i / 8].bounds;
        cw_vec3 point;
        point.x = cw_random_between(&random, box.mins.x - 0.2, box.maxs.x + 0.2);
        point.y = cw_random_between(&random, box.mins.y - 0.2, box.maxs.y + 0.2);
        point.z = cw_random_between(&random, box.mins.z - 0.2, box.maxs.z + 0.2);
        uint32_t wanted = expected_in(built, contents_of(source, source->entities, point));
        uint32_t found = expected_in(built, contents_of(built, built->entities, point));
        /* Quake's compiler fills the outside, and its sample's tree lacks one sign of the map's. */
        if (!is_quake || (found != SOLID && !is_near(point, quake(-62, -500, 545), 1.4))) {
            tried++;
            wrong += wanted != (is_quake ? found & ~CLIP : found);
        }
    }
    CU_ASSERT(tried > 100 && !wrong);
}

static void test_a_map_matches_what_its_compiler_made_of_it(void) {
    static const char *const pairs[][2] = {
        {SAMPLES "quake/lq_greenwood.map", SAMPLES "quake/LQ_greenwood.bsp"},
        {SAMPLES "quake/lq_e0m4.map", SAMPLES "quake2/lq_e0m4-quake2.bsp"},
        {SAMPLES "quake3/q3dm6ish.map", SAMPLES "quake3/q3dm6ish.bsp"}};
    for (size_t i = 0; i < CW_COUNT_OF(pairs) && has_samples(); i++) {
        folder one = open_folder(), other = open_folder();
        const cw_level *source = load_path(&one, pairs[i][0]),
                       *built = load_path(&other, pairs[i][1]);
        REQUIRE(source && built);
        for (uint32_t j = 0; j < built->entity_count; j++) {
            const cw_level_entity *entity = &built->entities[j];
            CU_ASSERT(entity->model <= 0 ||
                      has_twin(source, entity, built->models[entity->model].bounds));
        }
        compare_worlds(source, built);
        close_folder(&one);
        close_folder(&other);
    }
}

static uint32_t touched_by_player(const cw_level *level, cw_vec3 origin) {
    cw_vec3 middle = cw_vec3_add(origin, (cw_vec3){0, 0.125, 0});
    uint32_t contents = 0;
    for (const cw_brush *brush = level->brushes;
         brush < level->brushes + level->models[0].brush_count; brush++) {
        bool is_touched = true;
        for (uint32_t i = 0; i < brush->plane_count && is_touched; i++) {
            cw_plane plane = level->planes[brush->first_plane + i];
            cw_vec3 n = plane.normal;
            is_touched = cw_vec3_dot(n, middle) - plane.distance <
                         fabs(n.x) / 2 + fabs(n.y) * 0.875 + fabs(n.z) / 2;
        }
        contents |= is_touched ? brush->contents : 0;
    }
    return contents;
}

/* Its source has no clip brush, so the clips found in it may only fill what is out of reach. */
static void test_clips_found_in_a_quake_bsp_are_in_nobodys_way(void) {
    if (!has_samples()) {
        return;
    }
    folder here = open_folder();
    const cw_level *level = load_path(&here, SAMPLES "quake/LQ_greenwood.bsp");
    REQUIRE(level);
    cw_random random = {9};
    uint32_t open = 0, clipped = 0;
    for (uint32_t i = 0; i < 40 * level->entity_count; i++) {
        cw_vec3 at = level->entities[i / 40].origin;
        at.x += cw_random_between(&random, -1.5, 1.5);
        at.y += cw_random_between(&random, 0, 1.5);
        at.z += cw_random_between(&random, -1.5, 1.5);
        uint32_t contents = touched_by_player(level, at);
        open += !(contents & SOLID);
        clipped += !(contents & SOLID) && contents & CLIP;
    }
    CU_ASSERT(open > 1000 && !clipped);
    close_folder(&here);
}

CW_TEST_MAIN(CW_TEST(test_every_sample_has_its_counts),
             CW_TEST(test_a_map_matches_what_its_compiler_made_of_it),
             CW_TEST(test_clips_found_in_a_quake_bsp_are_in_nobodys_way))
