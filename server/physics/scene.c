/* Scenes, and the collision data that the scenes of one level share. */
#include "server/physics/internal.h"

cw_scene *cw_physics_find_scene(const cw_physics *physics, uint32_t space) {
    uint32_t place = cw_id_map_get(&physics->scene_of_space, space);
    return place == CW_NOT_FOUND ? NULL : physics->scenes.items[place];
}

cw_scene *cw_physics_scene(cw_physics *physics, uint32_t space) {
    cw_scene *scene = cw_physics_find_scene(physics, space);
    if (!scene) {
        scene = cw_alloc(1, sizeof *scene);
        scene->physics = physics;
        scene->space = space;
        cw_id_map_set(&physics->scene_of_space, space, physics->scenes.count);
        cw_array_push(&physics->scenes, scene);
    }
    return scene;
}

void cw_scene_free_if_done(cw_scene *scene) {
    if (!scene->is_closed || scene->bodies.count) {
        return;
    }
    cw_physics *physics = scene->physics;
    uint32_t place = cw_id_map_get(&physics->scene_of_space, scene->space);
    cw_scene *last = cw_array_pop(&physics->scenes);
    physics->scenes.items[place] = last;
    cw_id_map_set(&physics->scene_of_space, last->space, place);
    cw_id_map_remove(&physics->scene_of_space, scene->space);
    for (cw_layer layer = 0; layer < CW_LAYER_COUNT; layer++) {
        cw_broad_free(&scene->grids[layer]);
    }
    cw_array_free(&scene->bodies);
    cw_array_free(&scene->large);
    free(scene->level_name);
    free(scene->strides);
    free(scene);
}

void cw_scene_close(cw_scene *scene) {
    scene->is_closed = true;
    cw_scene_free_if_done(scene);
}

static const cw_collision *collision_of(cw_physics *physics, const cw_level *level) {
    for (uint32_t i = 0; i < physics->levels.count; i++) {
        if (physics->levels.items[i].level == level) {
            return physics->levels.items[i].collision;
        }
    }
    cw_shared_level shared = {level, cw_collision_create(level)};
    cw_array_push(&physics->levels, shared);
    return shared.collision;
}

void cw_scene_set_level(cw_scene *scene, const cw_level *level, const char *name) {
    for (uint32_t i = 0; level != scene->level && i < scene->bodies.count; i++) {
        scene->bodies.items[i]->traits.model = CW_LEVEL_NO_MODEL;
        cw_body_refresh(scene->bodies.items[i]);
    }
    char *copy = level && name ? cw_copy_string(name) : NULL;
    free(scene->level_name);
    scene->level_name = copy;
    scene->level = level;
    scene->collision = level ? collision_of(scene->physics, level) : NULL;
    cw_scene_set_gravity(scene, level ? CW_LEVEL_GRAVITY : 0);
}

void cw_scene_set_gravity(cw_scene *scene, double gravity) {
    scene->gravity = gravity;
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        cw_body_wake(scene->bodies.items[i]);
    }
}
