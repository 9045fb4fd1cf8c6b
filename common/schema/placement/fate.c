/* Which side creates a placed entity, if either does. */
#include "common/schema/placement/placement.h"

#include "common/schema/load/literal.h"

enum {
    NOT_ON_EASY = 256, /* doubled for normal, and again for hard */
    NOT_IN_DEATHMATCH = 2048,
    HARDEST_SKILL = 2,
};

/* As the games read it, so junk is 0. */
static double number_of(const cw_level_entity *entity, const char *key) {
    const char *text = cw_level_value(entity, key);
    if (!text) {
        return 0;
    }
    cw_value number;
    return cw_parse_number(text + strspn(text, " \t"), &number) ? cw_number_as_real(&number)
                                                                : cw_same_letters(text, "true");
}

uint32_t cw_placed_spawnflags(const cw_level_entity *entity) {
    double flags = number_of(entity, "spawnflags");
    return flags >= INT32_MIN && flags <= UINT32_MAX ? (uint32_t)(int64_t)flags : 0;
}

static bool is_filtered(const cw_level *level, const cw_level_entity *entity,
                        cw_placement_rules rules) {
    if (entity == level->entities) {
        return false;
    }
    if (level->game != CW_GAME_QUAKE3) {
        uint32_t skill = rules.skill < HARDEST_SKILL ? rules.skill : HARDEST_SKILL;
        return cw_placed_spawnflags(entity) &
               (rules.deathmatch ? NOT_IN_DEATHMATCH : (uint32_t)NOT_ON_EASY << skill);
    }
    /* Neither mode has teams, so `notfree` applies to both and `notteam` to neither. */
    const char *modes = cw_level_value(entity, "gametype");
    return number_of(entity, "notfree") != 0 ||
           (!rules.deathmatch && number_of(entity, "notsingle") != 0) ||
           (modes && !strstr(modes, rules.deathmatch ? "ffa" : "single"));
}

cw_fate cw_placed_fate(const cw_level *level, const cw_level_entity *entity,
                       const cw_entity_type *type, cw_placement_rules rules) {
    if (is_filtered(level, entity, rules)) {
        return CW_FATE_FILTERED;
    }
    if (!type) {
        return CW_FATE_UNKNOWN;
    }
    bool is_client_only = cw_is_client_only(type) || number_of(entity, "client_only") != 0;
    return is_client_only ? CW_FATE_CLIENT : CW_FATE_SERVER;
}
