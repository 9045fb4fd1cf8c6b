/* The obvious way to find who sees whom: a uniform grid, a distance test for each nearby pair, and
 * a set difference for each watcher. It is the benchmarks' baseline and an oracle for the tests.
 * Each function means what its namesake in server/interest/interest.h does; nothing sleeps. */
#pragma once

#include "server/interest/interest.h"

typedef struct plain_grid plain_grid;

/* For bodies numbered below `capacity`. */
plain_grid *plain_grid_create(uint32_t capacity, double cell_size);
void plain_grid_destroy(plain_grid *grid);

void plain_grid_add(plain_grid *grid, uint32_t body, uint32_t space, double x, double z,
                    bool is_visible);
void plain_grid_remove(plain_grid *grid, uint32_t body);
void plain_grid_move(plain_grid *grid, uint32_t body, double x, double z);
void plain_grid_move_to_space(plain_grid *grid, uint32_t body, uint32_t space, double x, double z);
void plain_grid_watch(plain_grid *grid, uint32_t body, double radius, double margin);
void plain_grid_unwatch(plain_grid *grid, uint32_t body);
const cw_interest_changes *plain_grid_update(plain_grid *grid);
