#include "client/level/levels.h"

#include <uv.h>

#include "client/resource/asset.h"

/* Levels that no client is in are kept for a player who goes back and forth. */
enum {
    MOST_IDLE_LEVELS = 4
};

typedef struct entry {
    cw_loaded_level loaded; /* first, so that it leads back to the entry */
    cw_whereabouts wanted;  /* it owns the name, which has a NUL after it */
    uint32_t references;
    cw_collision *collision;
} entry;

struct cw_levels {
    const cw_schema *schema;
    char *trusted_name;
    uv_mutex_t mutex;
    CW_ARRAY(entry *) entries; /* those released longest ago come first */
    uint32_t read_count;
};

cw_levels *cw_levels_create(const cw_schema *schema, const char *trusted_name) {
    cw_levels *levels = cw_alloc(1, sizeof *levels);
    levels->schema = schema;
    levels->trusted_name = cw_copy_string(trusted_name ? trusted_name : "");
    if (uv_mutex_init(&levels->mutex) < 0) {
        abort(); /* as cw_alloc does without memory */
    }
    return levels;
}

static void free_entry(entry *each) {
    cw_collision_destroy(each->collision);
    cw_level_free((cw_level *)each->loaded.level);
    cw_scenery_free(&each->loaded.scenery);
    free((void *)each->loaded.failure);
    free((void *)each->wanted.level.data);
    free(each);
}

void cw_levels_free(cw_levels *levels) {
    while (levels->entries.count) {
        free_entry(cw_array_pop(&levels->entries));
    }
    cw_array_free(&levels->entries);
    uv_mutex_destroy(&levels->mutex);
    free(levels->trusted_name);
    free(levels);
}

uint32_t cw_levels_read_count(cw_levels *levels) {
    uv_mutex_lock(&levels->mutex);
    uint32_t count = levels->read_count;
    uv_mutex_unlock(&levels->mutex);
    return count;
}

bool cw_is_same_level(const cw_whereabouts *a, const cw_whereabouts *b) {
    return a->level.size == b->level.size &&
           (!a->level.size || !memcmp(a->level.data, b->level.data, a->level.size)) &&
           !memcmp(a->digest, b->digest, sizeof a->digest) &&
           a->options.units_per_metre == b->options.units_per_metre &&
           a->options.game == b->options.game && a->skill == b->skill &&
           a->is_deathmatch == b->is_deathmatch;
}

/* The caller frees it. */
static char *path_of(const cw_levels *levels, cw_bytes wanted, cw_error *error) {
    const char *name = (const char *)wanted.data;
    const char *root = levels->schema->root;
    if (strlen(name) == wanted.size && !strcmp(name, levels->trusted_name)) {
        return name[0] == '/' ? cw_copy_string(name) : cw_format("%s/%s", root, name);
    }
    return cw_name_check(name, wanted.size, "the world's folder", error)
               ? cw_path_inside(root, name, "the world's folder", error)
               : NULL;
}

static void fail_with_first_error(const cw_problems *problems, cw_error *error) {
    for (uint32_t i = problems->list.count; i--;) {
        if (problems->list.items[i].severity == CW_SEVERITY_ERROR) {
            char *text = cw_problem_text(&problems->list.items[i]);
            cw_fail(error, "%s", text);
            free(text);
        }
    }
}

static cw_level *read_level(cw_levels *levels, const cw_whereabouts *wanted, cw_error *error) {
    char *path = path_of(levels, wanted->level, error);
    if (!path) {
        return NULL;
    }
    cw_problems problems = {0};
    levels->read_count++;
    cw_level *level = cw_level_load(path, &wanted->options, &problems);
    if (!level) {
        fail_with_first_error(&problems, error);
    } else if (memcmp(level->digest, wanted->digest, sizeof level->digest) != 0) {
        cw_fail(error, "%s is not the same as the server's file", path);
        cw_level_free(level);
        level = NULL;
    }
    cw_problems_free(&problems);
    free(path);
    return level;
}

static entry *add_entry(cw_levels *levels, const cw_whereabouts *wanted) {
    entry *added = cw_alloc(1, sizeof *added);
    added->wanted = *wanted;
    added->wanted.level.data = (uint8_t *)cw_copy_bytes(wanted->level.data, wanted->level.size);
    cw_error error = {""};
    added->loaded.level = read_level(levels, &added->wanted, &error);
    if (added->loaded.level) {
        cw_placement_rules rules = {wanted->skill, wanted->is_deathmatch};
        added->loaded.scenery = cw_scenery_of(added->loaded.level, levels->schema, rules);
    } else {
        added->loaded.failure = cw_copy_string(error.message);
    }
    cw_array_push(&levels->entries, added);
    return added;
}

const cw_loaded_level *cw_levels_acquire(cw_levels *levels, const cw_whereabouts *wanted) {
    uv_mutex_lock(&levels->mutex);
    entry *found = NULL;
    for (uint32_t i = 0; i < levels->entries.count && !found; i++) {
        if (cw_is_same_level(&levels->entries.items[i]->wanted, wanted)) {
            found = levels->entries.items[i];
        }
    }
    found = found ? found : add_entry(levels, wanted);
    found->references++;
    uv_mutex_unlock(&levels->mutex);
    return &found->loaded;
}

const cw_collision *cw_levels_collision(cw_levels *levels, const cw_loaded_level *level) {
    entry *held = (entry *)level;
    uv_mutex_lock(&levels->mutex);
    if (!held->collision) {
        held->collision = cw_collision_create(level->level);
    }
    uv_mutex_unlock(&levels->mutex);
    return held->collision;
}

/* A failure is not kept, so that a file that has been put right is read again. */
static void trim(cw_levels *levels, entry *released) {
    entry **entries = levels->entries.items;
    uint32_t idle = 0;
    for (uint32_t i = 0; i < levels->entries.count; i++) {
        idle += !entries[i]->references && entries[i]->loaded.level;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < levels->entries.count; i++) {
        if (entries[i] == released) {
            continue;
        }
        if (idle > MOST_IDLE_LEVELS && !entries[i]->references) {
            idle--;
            free_entry(entries[i]);
        } else {
            entries[kept++] = entries[i];
        }
    }
    if (released->loaded.level) {
        entries[kept++] = released;
    } else {
        free_entry(released);
    }
    levels->entries.count = kept;
}

void cw_levels_release(cw_levels *levels, const cw_loaded_level *level) {
    entry *released = (entry *)level;
    uv_mutex_lock(&levels->mutex);
    if (!--released->references) {
        trim(levels, released);
    }
    uv_mutex_unlock(&levels->mutex);
}
