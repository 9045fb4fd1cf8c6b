/* Applies each operation to both paths, to the plain grid and to a brute-force model, and compares
 * what they answer. */
#pragma once

#include "server/interest/interest.h"
#include "tests/bench/plain_grid.h"

#define MODEL_BODIES 200
#define MODEL_PATHS 2

typedef struct place {
    uint32_t space;
    double x, z;
} place;

typedef struct model_body {
    bool is_present, is_visible, is_watcher, is_awake;
    place at;
    double radius, margin;
    bool sees[MODEL_BODIES];
    bool was_present; /* at the last update, as is `was_at` */
    place was_at;
    bool was_removed; /* since then */
} model_body;

typedef struct model {
    double usual_radius;
    cw_interest *paths[MODEL_PATHS];
    plain_grid *plain;
    model_body bodies[MODEL_BODIES];
    uint64_t entered, left, woke, fell_asleep; /* in all updates */
    const char *failure;                       /* the first one, or NULL */
} model;

model *model_create(double usual_radius);
void model_destroy(model *world);

void model_add(model *world, uint32_t body, place at, bool is_visible);
void model_remove(model *world, uint32_t body);
void model_move(model *world, uint32_t body, place to);
void model_watch(model *world, uint32_t body, double radius, double margin);
void model_unwatch(model *world, uint32_t body);

/* These set `failure` on a wrong answer. */
void model_update(model *world);
void model_query(model *world, place centre, double radius);
