#include "tests/bench/plain_grid.h"

#include <string.h>

#include "common/core/vector.h"

typedef struct point {
    double x, z;
    uint32_t space, body;
} point;

typedef struct body_state {
    point place;
    bool is_visible, is_watcher;
} body_state;

typedef struct watcher_state {
    double radius, margin;
    cw_u32_array view;
} watcher_state;

/* The cells wrap around, so that any coordinate has one. They are refilled by a counting sort. */
struct plain_grid {
    uint32_t capacity, side;
    double cells_per_metre;
    body_state *bodies;
    watcher_state *watchers;
    uint32_t *cell_starts;
    point *points;
    uint8_t *was_seen; /* by the watcher that is being updated */
    uint8_t *was_removed;
    bool has_removals;
    cw_u32_array nearby;
    cw_interest_changes changes;
};

plain_grid *plain_grid_create(uint32_t capacity, double cell_size) {
    plain_grid *grid = cw_alloc(1, sizeof *grid);
    grid->capacity = capacity;
    grid->side = 4;
    while (grid->side * grid->side < capacity / 4) {
        grid->side *= 2;
    }
    grid->cells_per_metre = 1 / cell_size;
    grid->bodies = cw_alloc(capacity, sizeof *grid->bodies);
    grid->watchers = cw_alloc(capacity, sizeof *grid->watchers);
    grid->cell_starts = cw_alloc(grid->side * grid->side + 1, sizeof *grid->cell_starts);
    grid->points = cw_alloc(capacity, sizeof *grid->points);
    grid->was_seen = cw_alloc(capacity, 1);
    grid->was_removed = cw_alloc(capacity, 1);
    cw_array_reserve(&grid->nearby, capacity + 1);
    return grid;
}

void plain_grid_destroy(plain_grid *grid) {
    for (uint32_t i = 0; i < grid->capacity; i++) {
        cw_array_free(&grid->watchers[i].view);
    }
    free(grid->bodies);
    free(grid->watchers);
    free(grid->cell_starts);
    free(grid->points);
    free(grid->was_seen);
    free(grid->was_removed);
    cw_array_free(&grid->nearby);
    cw_array_free(&grid->changes.entered);
    cw_array_free(&grid->changes.left);
    free(grid);
}

void plain_grid_add(plain_grid *grid, uint32_t body, uint32_t space, double x, double z,
                    bool is_visible) {
    grid->bodies[body] = (body_state){.place = {x, z, space, body}, .is_visible = is_visible};
}

void plain_grid_remove(plain_grid *grid, uint32_t body) {
    plain_grid_unwatch(grid, body);
    grid->bodies[body].is_visible = false;
    grid->was_removed[body] = true;
    grid->has_removals = true;
}

void plain_grid_move(plain_grid *grid, uint32_t body, double x, double z) {
    grid->bodies[body].place.x = x;
    grid->bodies[body].place.z = z;
}

void plain_grid_move_to_space(plain_grid *grid, uint32_t body, uint32_t space, double x, double z) {
    grid->bodies[body].place = (point){x, z, space, body};
}

void plain_grid_watch(plain_grid *grid, uint32_t body, double radius, double margin) {
    grid->bodies[body].is_watcher = true;
    grid->watchers[body].radius = radius;
    grid->watchers[body].margin = margin;
}

void plain_grid_unwatch(plain_grid *grid, uint32_t body) {
    grid->bodies[body].is_watcher = false;
    grid->watchers[body].view.count = 0;
}

static void forget_removed(plain_grid *grid) {
    for (uint32_t i = 0; i < grid->capacity; i++) {
        cw_u32_array *view = &grid->watchers[i].view;
        uint32_t kept = 0;
        for (uint32_t j = 0; j < view->count; j++) {
            view->items[kept] = view->items[j];
            kept += !grid->was_removed[view->items[j]];
        }
        view->count = kept;
    }
    memset(grid->was_removed, 0, grid->capacity);
    grid->has_removals = false;
}

static uint32_t line_of(const plain_grid *grid, double coordinate) {
    return (uint32_t)((coordinate + 2 * CW_MAX_COORDINATE) * grid->cells_per_metre);
}

static uint32_t cell_at(const plain_grid *grid, uint32_t column, uint32_t row) {
    return (row & (grid->side - 1)) * grid->side + (column & (grid->side - 1));
}

static uint32_t cell_of(const plain_grid *grid, const point *place) {
    return cell_at(grid, line_of(grid, place->x), line_of(grid, place->z));
}

static void fill_cells(plain_grid *grid) {
    uint32_t cell_count = grid->side * grid->side;
    memset(grid->cell_starts, 0, (cell_count + 1) * sizeof *grid->cell_starts);
    for (uint32_t i = 0; i < grid->capacity; i++) {
        grid->cell_starts[cell_of(grid, &grid->bodies[i].place)] += grid->bodies[i].is_visible;
    }
    for (uint32_t cell = 1; cell <= cell_count; cell++) {
        grid->cell_starts[cell] += grid->cell_starts[cell - 1];
    }
    for (uint32_t i = 0; i < grid->capacity; i++) {
        const point *place = &grid->bodies[i].place;
        if (grid->bodies[i].is_visible) {
            grid->points[--grid->cell_starts[cell_of(grid, place)]] = *place;
        }
    }
}

static double distance_squared(const point *a, const point *b) {
    return (a->x - b->x) * (a->x - b->x) + (a->z - b->z) * (a->z - b->z);
}

static void search_cell(plain_grid *grid, uint32_t cell, point centre, double reach) {
    uint32_t count = grid->nearby.count;
    uint32_t end = grid->cell_starts[cell + 1];
    for (uint32_t i = grid->cell_starts[cell]; i < end; i++) {
        const point *other = &grid->points[i];
        grid->nearby.items[count] = i;
        count +=
            (distance_squared(other, &centre) <= reach * reach) & (other->space == centre.space);
    }
    grid->nearby.count = count;
}

static void find_nearby(plain_grid *grid, point centre, double reach) {
    double padded = reach + 1e-6; /* for rounding */
    uint32_t first_column = line_of(grid, centre.x - padded);
    uint32_t first_row = line_of(grid, centre.z - padded);
    uint32_t columns = line_of(grid, centre.x + padded) - first_column + 1;
    uint32_t rows = line_of(grid, centre.z + padded) - first_row + 1;
    grid->nearby.count = 0;
    for (uint32_t row = 0; row < rows && row < grid->side; row++) {
        for (uint32_t column = 0; column < columns && column < grid->side; column++) {
            search_cell(grid, cell_at(grid, first_column + column, first_row + row), centre, reach);
        }
    }
}

/* Marks the old view, then unmarks what is still near: what stays marked has left. */
static void update_view(plain_grid *grid, uint32_t number) {
    watcher_state *watcher = &grid->watchers[number];
    point centre = grid->bodies[number].place;
    cw_u32_array old = watcher->view;
    uint8_t *was_seen = grid->was_seen;
    for (uint32_t i = 0; i < old.count; i++) {
        was_seen[old.items[i]] = true;
    }

    find_nearby(grid, centre, watcher->radius + watcher->margin);
    cw_u32_array nearby = grid->nearby;
    const point *points = grid->points;
    uint32_t first_entry = grid->changes.entered.count;
    for (uint32_t i = 0; i < nearby.count; i++) {
        const point *other = &points[nearby.items[i]];
        if (was_seen[other->body]) {
            was_seen[other->body] = false;
        } else if (other->body != number &&
                   distance_squared(other, &centre) <= watcher->radius * watcher->radius) {
            cw_array_push(&grid->changes.entered, (cw_sighting){number, other->body});
        }
    }

    uint32_t kept = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        uint32_t body = old.items[i];
        if (was_seen[body]) {
            was_seen[body] = false;
            cw_array_push(&grid->changes.left, (cw_sighting){number, body});
        } else {
            old.items[kept++] = body;
        }
    }
    watcher->view.count = kept;
    for (uint32_t i = first_entry; i < grid->changes.entered.count; i++) {
        cw_array_push(&watcher->view, grid->changes.entered.items[i].body);
    }
}

const cw_interest_changes *plain_grid_update(plain_grid *grid) {
    grid->changes.entered.count = grid->changes.left.count = 0;
    if (grid->has_removals) {
        forget_removed(grid);
    }
    fill_cells(grid);
    for (uint32_t i = 0; i < grid->capacity; i++) {
        if (grid->bodies[i].is_watcher) {
            update_view(grid, i);
        }
    }
    return &grid->changes;
}
