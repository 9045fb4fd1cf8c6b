/* Which game a level was made for. */
#include "common/core/names.h"
#include "common/level/builder.h"

static const char *const names[] = {"", "quake", "quake2", "quake3"};

/* The starts of classnames that only one of the games has. */
static const char *const own_classes[][24] = {
    [CW_GAME_QUAKE] = {"item_shells",      "item_spikes",         "item_rockets",
                       "item_cells",       "item_armor1",         "item_armor2",
                       "item_armorinv",    "item_artifact_",      "item_key1",
                       "item_key2",        "weapon_nailgun",      "weapon_supernailgun",
                       "monster_army",     "monster_dog",         "monster_ogre",
                       "monster_knight",   "monster_zombie",      "light_torch",
                       "light_flame",      "trigger_changelevel", "trigger_secret",
                       "info_intermission"},
    [CW_GAME_QUAKE2] = {"monster_soldier", "monster_tank", "monster_infantry", "monster_gunner",
                        "monster_berserk", "misc_teleporter", "target_explosion",
                        "target_changelevel", "target_secret", "target_help", "item_armor_jacket",
                        "weapon_hyperblaster", "key_", "func_areaportal", "func_explosive"},
    [CW_GAME_QUAKE3] = {"target_position", "target_location", "weapon_plasmagun", "weapon_gauntlet",
                        "ammo_lightning", "item_regen", "item_haste", "holdable_", "team_ctf_",
                        "func_bobbing", "func_pendulum", "misc_portal_"},
};

const char *cw_game_name(cw_game game) {
    return names[game];
}

cw_game cw_game_from_name(const char *name) {
    for (cw_game game = CW_GAME_QUAKE; name && game <= CW_GAME_QUAKE3; game++) {
        if (cw_same_letters(name, names[game])) {
            return game;
        }
    }
    return CW_GAME_GUESS;
}

void cw_level_guess(cw_level_builder *self, cw_game game, const char *reason) {
    if (self->level.game == CW_GAME_GUESS) {
        self->level.game = game;
        self->level.game_reason = cw_arena_copy_string(&self->arena, reason);
        self->level.is_game_guessed = true;
    }
}

static bool is_own_class(cw_game game, const char *classname) {
    /* Quake 2 and Quake 3 both have this one. */
    if (cw_same_letters(classname, "misc_teleporter_dest")) {
        return false;
    }
    for (const char *const *start = own_classes[game]; *start; start++) {
        if (cw_level_starts_with(classname, *start)) {
            return true;
        }
    }
    return false;
}

void cw_level_guess_by_classes(cw_level_builder *self, cw_game oldest, const char *otherwise) {
    cw_game best = oldest;
    uint32_t most = 0;
    const char *example = NULL;
    for (cw_game game = oldest; game <= CW_GAME_QUAKE3 && !self->level.game; game++) {
        uint32_t votes = 0;
        for (uint32_t i = 0; i < self->written.count; i++) {
            const char *classname = self->written.items[i].classname;
            if (is_own_class(game, classname) && ++votes == most + 1) {
                best = game;
                example = classname;
            }
        }
        most = votes > most ? votes : most;
    }
    char *reason = example ? cw_format("it has classes such as %s", example) : NULL;
    cw_level_guess(self, best, reason ? reason : otherwise);
    free(reason);
}
