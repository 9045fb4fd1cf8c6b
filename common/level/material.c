#include "common/level/material.h"

#include "common/core/names.h"
#include "common/level/builder.h"

enum rank {
    RANK_FILLER, /* for the hidden faces of any kind of brush */
    RANK_PLAIN,
    RANK_SPECIAL,
    RANK_ORIGIN,
};

enum {
    BIT_SOLID = 1,
    BIT_WINDOW = 2, /* Quake 2 only */
    BIT_LAVA = 8,
    BIT_SLIME = 16,
    BIT_WATER = 32,
    BIT_MIST = 64,
    BIT_AREA_PORTAL = 0x8000,
    BIT_PLAYER_CLIP = 0x10000,
    BIT_MONSTER_CLIP = 0x20000,
    BIT_ORIGIN = 0x1000000,
    FLAG_HINT = 0x100,
};

static const struct tool {
    const char *name;
    uint32_t contents;
} tools[] = {
    {"clip", CW_MATERIAL_CLIP},
    {"fullclip", CW_MATERIAL_CLIP},
    {"full_clip", CW_MATERIAL_CLIP},
    {"playerclip", CW_CONTENTS_PLAYER_CLIP},
    {"monsterclip", CW_CONTENTS_MONSTER_CLIP},
    {"clip_mon", CW_CONTENTS_MONSTER_CLIP},
    {"hint", 0},
    {"hintskip", 0},
    {"areaportal", 0},
    {"antiportal", 0},
    {"clusterportal", 0},
    {"botclip", 0},
    {"donotenter", 0},
    {"nodrop", 0},
    {"nodrawnonsolid", 0},
    {"lightgrid", 0},
};

static const char *last_part(const char *texture) {
    const char *part = texture;
    for (; *texture; texture++) {
        part = *texture == '/' || *texture == '\\' ? texture + 1 : part;
    }
    return part;
}

uint32_t cw_material_from_bits(uint32_t bits, cw_game game) {
    bool is_quake3 = game == CW_GAME_QUAKE3;
    uint32_t contents =
        bits & (is_quake3 ? BIT_SOLID : BIT_SOLID | BIT_WINDOW) ? CW_CONTENTS_SOLID : 0;
    contents |= bits & BIT_LAVA ? CW_CONTENTS_LAVA : 0;
    contents |= bits & BIT_SLIME ? CW_CONTENTS_SLIME : 0;
    contents |= bits & BIT_WATER ? CW_CONTENTS_WATER : 0;
    contents |= bits & BIT_MONSTER_CLIP ? CW_CONTENTS_MONSTER_CLIP : 0;
    if (bits & BIT_PLAYER_CLIP) {
        /* Quake 3 has no monsters, so its designers never clip them separately. */
        contents |= is_quake3 ? CW_MATERIAL_CLIP : CW_CONTENTS_PLAYER_CLIP;
    }
    return contents;
}

static cw_material_vote liquid(const char *name) {
    uint32_t contents = cw_level_contains(name, "lava")    ? CW_CONTENTS_LAVA
                        : cw_level_contains(name, "slime") ? CW_CONTENTS_SLIME
                                                           : CW_CONTENTS_WATER;
    return (cw_material_vote){contents, RANK_SPECIAL};
}

/* Quake 3 keeps the truth in shader scripts, which a server does not have. */
static cw_material_vote judge_shader(const char *texture, const char *name) {
    bool is_common = cw_level_contains(texture, "common/");
    if (cw_level_contains(texture, "liquids/") ||
        (is_common && (cw_level_starts_with(name, "water") || cw_level_starts_with(name, "lava") ||
                       cw_level_starts_with(name, "slime")))) {
        return liquid(name);
    }
    if (cw_level_contains(texture, "fogs/") ||
        (cw_level_contains(texture, "sfx/") &&
         (cw_level_contains(name, "fog") || cw_level_starts_with(name, "flame") ||
          cw_level_starts_with(name, "beam")))) {
        return (cw_material_vote){0, RANK_SPECIAL};
    }
    if (is_common && cw_same_letters(name, "nodraw")) {
        return (cw_material_vote){0, RANK_FILLER};
    }
    return (cw_material_vote){CW_CONTENTS_SOLID, RANK_PLAIN};
}

static cw_material_vote judge_name(const char *texture, cw_game game) {
    const char *name = last_part(texture);
    if (cw_same_letters(name, "origin")) {
        return (cw_material_vote){CW_MATERIAL_ORIGIN, RANK_ORIGIN};
    }
    if (cw_same_letters(name, "skip")) {
        /* Quake's skip is an invisible wall; later it is the rest of a hint brush. */
        bool is_wall = game == CW_GAME_QUAKE || name == texture;
        return (cw_material_vote){is_wall ? CW_CONTENTS_SOLID : 0, RANK_FILLER};
    }
    if (*name == '*') {
        return liquid(name);
    }
    for (size_t i = 0; i < CW_COUNT_OF(tools); i++) {
        if (cw_same_letters(name, tools[i].name)) {
            return (cw_material_vote){tools[i].contents, RANK_SPECIAL};
        }
    }
    return game == CW_GAME_QUAKE3 ? judge_shader(texture, name)
                                  : (cw_material_vote){CW_CONTENTS_SOLID, RANK_PLAIN};
}

cw_material_vote cw_material_judge(cw_material material, cw_game game) {
    /* Quake 3's compiler ignores the numbers, which are often left over from another texture. */
    if (game != CW_GAME_QUAKE3) {
        uint32_t contents = cw_material_from_bits(material.contents, game);
        if (material.contents & BIT_ORIGIN) {
            return (cw_material_vote){CW_MATERIAL_ORIGIN, RANK_ORIGIN};
        }
        if ((contents && contents != CW_CONTENTS_SOLID) || material.flags & FLAG_HINT ||
            (!contents && material.contents & (BIT_MIST | BIT_AREA_PORTAL))) {
            return (cw_material_vote){contents, RANK_SPECIAL};
        }
    }
    return judge_name(material.texture, game);
}

bool cw_material_is_sky(cw_material material, cw_game game) {
    const char *name = last_part(material.texture);
    if (game == CW_GAME_QUAKE3 && name != material.texture) {
        return cw_level_contains(material.texture, "skies/") || cw_same_letters(name, "sky");
    }
    return material.flags & CW_SURFACE_SKY || cw_level_starts_with(name, "sky");
}
