/* What the server says of where the player is, and the level that goes with it. */
#include "client/manager/internal.h"
#include "common/core/text.h"

static void release_level(cw_manager *manager) {
    cw_props_clear(manager);
    if (manager->level) {
        cw_levels_release(manager->levels, manager->level);
        manager->level = NULL;
    }
    free((void *)manager->whereabouts.level.data);
    free(manager->level_name);
    manager->whereabouts.level = (cw_bytes){0};
    manager->level_name = NULL;
}

void cw_whereabouts_clear(cw_manager *manager) {
    release_level(manager);
    manager->whereabouts = (cw_whereabouts){0};
    cw_buffer_free(&manager->space_data);
    manager->has_whereabouts = false;
}

static void set_level(cw_manager *manager, const cw_whereabouts *told) {
    release_level(manager);
    manager->whereabouts = *told;
    manager->whereabouts.space_data = (cw_bytes){0};
    if (told->level.size) {
        manager->whereabouts.level.data =
            (uint8_t *)cw_copy_bytes(told->level.data, told->level.size);
        manager->level_name = cw_printable(told->level.data, told->level.size);
    }
}

bool cw_whereabouts_take(cw_manager *manager, const cw_incoming *arrival, uint32_t old_space) {
    const cw_record *record = &arrival->record;
    if (!record->has_owner || arrival->sequence != manager->player.sequence) {
        return false;
    }
    if (manager->player.space != old_space) {
        manager->player.space_sequence = arrival->sequence;
    }
    cw_whereabouts told;
    bool is_told = record->whereabouts.size && cw_whereabouts_read(record->whereabouts, &told);
    bool is_new_level = is_told && !cw_is_same_level(&told, &manager->whereabouts);
    if (old_space && manager->player.space != old_space) {
        cw_props_clear(manager);
        cw_visuals_end(manager);
    }
    if (is_new_level) {
        set_level(manager, &told);
    }
    if (is_told) {
        manager->whereabouts.radius = told.radius;
        manager->whereabouts.margin = told.margin;
        manager->space_data.size = 0;
        cw_write_bytes(&manager->space_data, told.space_data.data, told.space_data.size);
        manager->has_whereabouts = true;
        manager->props.is_surveyed = false;
    }
    return is_new_level;
}

bool cw_whereabouts_eye(const cw_manager *manager, cw_vec3 *eye) {
    const cw_replica *player = cw_manager_find(manager, manager->player.id);
    if (!player || !manager->has_whereabouts) {
        return false;
    }
    *eye = cw_manager_shown_motion(manager, player).position;
    return true;
}

static void report_problems(cw_manager *manager) {
    const cw_scenery *scenery = &manager->level->scenery;
    if (manager->level->failure) {
        cw_manager_report(manager, NULL, "going on without the level \"%s\": %s",
                          manager->level_name, manager->level->failure);
    } else if (scenery->problem_count) {
        cw_manager_report(manager, NULL, "%s: %s (%u such in all)", manager->level_name,
                          scenery->first_problem, scenery->problem_count);
    }
}

const cw_level *cw_manager_load_level(cw_manager *manager) {
    if (manager->level_name && !manager->level) {
        manager->level = cw_levels_acquire(manager->levels, &manager->whereabouts);
        report_problems(manager);
    }
    return manager->level ? manager->level->level : NULL;
}
