#include "tests/unit/physics/scenery.h"

#include <stdio.h>
#include <unistd.h>

#include "common/core/alloc.h"

static const cw_bounds player_box = {{-0.5, -0.75, -0.5}, {0.5, 1, 0.5}};
static const cw_placement world;

cw_vec3 cross(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Takes the text. */
static void append(scenery *scene, char *text) {
    cw_write_bytes(&scene->text, text, strlen(text));
    free(text);
}

static void append_point(scenery *scene, cw_vec3 point) {
    append(scene, cw_format("( %.17g %.17g %.17g ) ", point.x * 32, point.z * 32, point.y * 32));
}

void scenery_add(scenery *scene, block shape, const char *texture) {
    append(scene, cw_format("{\n"));
    for (unsigned face = 0; face < 6; face++) {
        cw_vec3 across = shape.edges[face / 2];
        cw_vec3 a = shape.edges[(face / 2 + 1) % 3];
        cw_vec3 b = shape.edges[(face / 2 + 2) % 3];
        cw_vec3 corner = cw_vec3_along(shape.corner, across, face % 2);
        /* Swapping Y and Z for the file turns the winding over. */
        bool is_wound = (cw_vec3_dot(cross(a, b), across) > 0) != (face % 2 == 1);
        append_point(scene, cw_vec3_add(corner, is_wound ? a : b));
        append_point(scene, corner);
        append_point(scene, cw_vec3_add(corner, is_wound ? b : a));
        append(scene, cw_format("%s 0 0 0 1 1\n", texture));
    }
    append(scene, cw_format("}\n"));
}

void scenery_add_box(scenery *scene, cw_vec3 mins, cw_vec3 maxs, const char *texture) {
    cw_vec3 size = cw_vec3_subtract(maxs, mins);
    scenery_add(scene, (block){mins, {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}}}, texture);
}

void scenery_load(scenery *scene, const char *path) {
    cw_problems problems = {0};
    scene->level = cw_level_load(path, NULL, &problems);
    if (!scene->level) {
        fprintf(stderr, "%s did not load\n", path);
        exit(1);
    }
    cw_problems_free(&problems);
    scene->collision = cw_collision_create(scene->level);
}

void scenery_build(scenery *scene) {
    char folder[] = "/tmp/cellwright-scenery-XXXXXX";
    char *path = cw_format("%s/level.map", mkdtemp(folder) ? folder : "");
    FILE *file = fopen(path, "w");
    if (file) {
        fprintf(file, "{\n\"classname\" \"worldspawn\"\n%.*s}\n", (int)scene->text.size,
                (const char *)scene->text.data);
        fclose(file);
    }
    scenery_load(scene, path);
    unlink(path);
    rmdir(folder);
    free(path);
}

void scenery_free(scenery *scene) {
    cw_collision_destroy(scene->collision);
    cw_level_free(scene->level);
    cw_buffer_free(&scene->text);
}

cw_trace scenery_trace(void *scene, const cw_sweep *sweep) {
    cw_trace trace = cw_trace_clear(sweep);
    cw_trace_model(&trace, sweep, ((scenery *)scene)->collision, &world);
    return trace;
}

static uint32_t liquid_at(void *scene, cw_vec3 point) {
    return cw_model_contents(((scenery *)scene)->collision, &world, point, CW_MASK_WATER);
}

cw_surroundings scenery_surroundings(scenery *scene) {
    return (cw_surroundings){.box = player_box,
                             .mask = CW_MASK_PLAYER,
                             .gravity = CW_LEVEL_GRAVITY,
                             .context = scene,
                             .trace = scenery_trace,
                             .liquid_at = liquid_at};
}

bool scenery_is_inside(scenery *scene, cw_vec3 position) {
    cw_sweep sweep = {position, position, player_box, CW_MASK_PLAYER, false};
    return scenery_trace(scene, &sweep).has_hit;
}
