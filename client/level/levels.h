/* The levels of a client's own copy of the world. Clients on any thread may share one store, and a
 * file is then read once however many of them are in it. */
#pragma once

#include "client/level/scenery.h"
#include "common/physics/collision.h"
#include "common/wire/whereabouts.h"

typedef struct cw_levels cw_levels;

/* It never changes. */
typedef struct cw_loaded_level {
    const cw_level *level; /* NULL if it is missing, malformed or not the server's */
    const char *failure;   /* and why */
    cw_scenery scenery;
} cw_loaded_level;

/* A server may name only files inside the world's folder, or `trusted_name`, which may be NULL. */
cw_levels *cw_levels_create(const cw_schema *schema, const char *trusted_name);
/* After every level has been released. */
void cw_levels_free(cw_levels *levels);
/* How often it has read a level. */
uint32_t cw_levels_read_count(cw_levels *levels);

/* Whether two whereabouts have the same level, read in the same way. */
bool cw_is_same_level(const cw_whereabouts *a, const cw_whereabouts *b);
/* Blocks while the file is read. Release the result, even if it is a failure. */
const cw_loaded_level *cw_levels_acquire(cw_levels *levels, const cw_whereabouts *wanted);
/* Of a level that loaded. The first call makes it, and it lasts as long as the level. */
const cw_collision *cw_levels_collision(cw_levels *levels, const cw_loaded_level *level);
void cw_levels_release(cw_levels *levels, const cw_loaded_level *level);
