/* What a brush is made of, going by its faces' texture names and numbers. */
#pragma once

#include "common/level/level.h"

enum {
    /* Beside CW_CONTENTS_*: the brush only marks its entity's pivot. */
    CW_MATERIAL_ORIGIN = 1 << 30,
    CW_MATERIAL_CLIP = CW_CONTENTS_PLAYER_CLIP | CW_CONTENTS_MONSTER_CLIP,
    CW_SURFACE_SKY = 4, /* in the surface flags of both Quake 2 and Quake 3 */
};

typedef struct cw_material {
    const char *texture;
    uint32_t contents, flags; /* in the file's own bits; 0 if it gives none */
} cw_material;

/* A brush's contents are those of its first face with the highest rank. */
typedef struct cw_material_vote {
    uint32_t contents;
    int rank;
} cw_material_vote;

cw_material_vote cw_material_judge(cw_material material, cw_game game);
bool cw_material_is_sky(cw_material material, cw_game game);
/* From the contents bits that a Quake 2 or Quake 3 compiler wrote. */
uint32_t cw_material_from_bits(uint32_t bits, cw_game game);
