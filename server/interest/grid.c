#include "server/interest/grid.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "common/core/vector.h"

/* A chunk keeps room for this many bodies however few it has, so passers-by allocate nothing. */
#define KEPT_CAPACITY 64
#define BUSY_CHUNK_ROOM 48
/* More relocations than this are a world being loaded, whose list is not worth keeping. */
#define BULK_LOAD 200000

void cw_grid_init(cw_grid *grid, double chunk_size) {
    double scale = CW_CHUNK_UNITS / chunk_size;
    double origin = (double)CW_ORIGIN_CHUNK * CW_CHUNK_UNITS;
    *grid = (cw_grid){.scale = {scale, scale}, .origin = {origin, origin}};
}

static void free_chunks(cw_region *region) {
    for (uint32_t i = 0; i < region->chunks.count; i++) {
        cw_array_free(&region->chunks.items[i]);
    }
    cw_array_free(&region->chunks);
}

void cw_grid_free(cw_grid *grid) {
    for (uint32_t i = 0; i < grid->regions.count; i++) {
        free_chunks(&grid->regions.items[i]);
    }
    cw_array_free(&grid->bodies);
    cw_array_free(&grid->markers);
    cw_array_free(&grid->regions);
    cw_array_free(&grid->unused_regions);
    cw_id_map_free(&grid->regions_by_hash);
    cw_array_free(&grid->changed);
    cw_array_free(&grid->changed_regions);
    cw_array_free(&grid->relocations);
}

static uint32_t region_start(uint32_t line) {
    return line - line % CW_REGION_SIDE;
}

static bool holds(const cw_region *region, uint32_t space, uint32_t column, uint32_t row) {
    return region->space == space && region->column == region_start(column) &&
           region->row == region_start(row);
}

/* Never 0, which an id map cannot hold. */
static uint32_t hash_of(uint32_t space, uint32_t column, uint32_t row) {
    uint64_t mixed = space * UINT64_C(0xd6e8feb86659fd93) + column * UINT64_C(0x9e3779b97f4a7c15) +
                     row * UINT64_C(0xc2b2ae3d27d4eb4f);
    return (uint32_t)(mixed >> 32) | 1;
}

uint32_t cw_grid_find_region(const cw_grid *grid, uint32_t space, uint32_t column, uint32_t row) {
    column = region_start(column);
    row = region_start(row);
    uint32_t index = cw_id_map_get(&grid->regions_by_hash, hash_of(space, column, row));
    while (index != CW_NOT_FOUND) {
        const cw_region *region = &grid->regions.items[index];
        if (holds(region, space, column, row)) {
            break;
        }
        index = region->next_with_hash;
    }
    return index;
}

static uint32_t create_region(cw_grid *grid, uint32_t space, uint32_t column, uint32_t row) {
    if (!grid->unused_regions.count) {
        cw_array_push(&grid->unused_regions, grid->regions.count);
        cw_array_push(&grid->regions, (cw_region){0});
        cw_array_push(&grid->changed, 0);
        cw_array_reserve(&grid->changed_regions, grid->regions.count);
    }
    uint32_t index = cw_array_pop(&grid->unused_regions);
    cw_region *region = &grid->regions.items[index];
    *region = (cw_region){.space = space, .column = region_start(column), .row = region_start(row)};
    uint32_t hash = hash_of(space, region->column, region->row);
    region->next_with_hash = cw_id_map_get(&grid->regions_by_hash, hash);
    cw_id_map_set(&grid->regions_by_hash, hash, index);
    grid->edition++;
    return index;
}

static void destroy_region(cw_grid *grid, uint32_t index) {
    cw_region *regions = grid->regions.items;
    cw_region *region = &regions[index];
    uint32_t hash = hash_of(region->space, region->column, region->row);
    uint32_t first = cw_id_map_get(&grid->regions_by_hash, hash);
    uint32_t *link = &first;
    while (*link != index) {
        link = &regions[*link].next_with_hash;
    }
    *link = region->next_with_hash;
    if (first == CW_NOT_FOUND) {
        cw_id_map_remove(&grid->regions_by_hash, hash);
    } else {
        cw_id_map_set(&grid->regions_by_hash, hash, first);
    }
    free_chunks(region);
    *region = (cw_region){0}; /* no box reaches column 0 */
    cw_array_push(&grid->unused_regions, index);
    grid->edition++;
}

cw_region_walk cw_grid_walk(const cw_grid *grid, uint32_t space, cw_chunk_box box) {
    box.first_column = region_start(box.first_column);
    box.first_row = region_start(box.first_row);
    uint64_t columns = (box.last_column - box.first_column) / CW_REGION_SIDE + 1;
    uint64_t rows = (box.last_row - box.first_row) / CW_REGION_SIDE + 1;
    return (cw_region_walk){.grid = grid,
                            .space = space,
                            .box = box,
                            .looks_up = columns * rows <= grid->regions.count,
                            .column = box.first_column,
                            .row = box.first_row};
}

static uint32_t look_up_next(cw_region_walk *walk) {
    uint32_t index = CW_NOT_FOUND;
    while (index == CW_NOT_FOUND && walk->row <= walk->box.last_row) {
        index = cw_grid_find_region(walk->grid, walk->space, walk->column, walk->row);
        walk->column += CW_REGION_SIDE;
        if (walk->column > walk->box.last_column) {
            walk->column = walk->box.first_column;
            walk->row += CW_REGION_SIDE;
        }
    }
    return index;
}

uint32_t cw_region_walk_next(cw_region_walk *walk) {
    if (walk->looks_up) {
        return look_up_next(walk);
    }
    while (walk->next_region < walk->grid->regions.count) {
        const cw_region *region = &walk->grid->regions.items[walk->next_region++];
        if (region->space == walk->space && cw_region_chunks_in(region, walk->box)) {
            return walk->next_region - 1;
        }
    }
    return CW_NOT_FOUND;
}

static void note_relocation(cw_grid *grid, uint32_t number) {
    cw_marker *marker = &grid->markers.items[number];
    cw_body *body = &grid->bodies.items[number];
    if (!marker->is_relocated) {
        marker->is_relocated = true;
        body->relocation = grid->relocations.count;
        cw_array_push(
            &grid->relocations,
            (cw_relocation){cw_point_beside(marker->point, marker->before), body->region, number});
    }
}

static void join_chunk(cw_grid *grid, uint32_t number, uint32_t space, double x, double z) {
    assert(fabs(x) <= CW_MAX_COORDINATE && fabs(z) <= CW_MAX_COORDINATE);
    cw_marker *marker = &grid->markers.items[number];
    marker->point = cw_grid_point(grid, x, z);
    uint32_t column = cw_line_of(marker->point[0]);
    uint32_t row = cw_line_of(marker->point[1]);
    unsigned chunk = marker->chunk = (uint8_t)cw_chunk_at(column, row);
    cw_body *body = &grid->bodies.items[number];
    body->x = x;
    body->z = z;
    if (!marker->has_past || !holds(&grid->regions.items[body->region], space, column, row)) {
        uint32_t found = cw_grid_find_region(grid, space, column, row);
        body->region = found != CW_NOT_FOUND ? found : create_region(grid, space, column, row);
    }

    cw_region *region = &grid->regions.items[body->region];
    if (!region->chunk_numbers[chunk]) {
        cw_array_push(&region->chunks, (cw_u32_array){0});
        region->chunk_numbers[chunk] = (uint8_t)region->chunks.count;
    }
    cw_u32_array *bodies = cw_region_bodies(region, chunk);
    body->slot = bodies->count;
    cw_array_push(bodies, number);
    region->occupied |= cw_chunk_bit(chunk);
    region->entered_or_left |= cw_chunk_bit(chunk);
    region->population++;
    cw_grid_note_change(grid, body->region, chunk);
}

static void leave_chunk(cw_grid *grid, uint32_t number) {
    const cw_body *body = &grid->bodies.items[number];
    unsigned chunk = grid->markers.items[number].chunk;
    note_relocation(grid, number);
    cw_grid_note_change(grid, body->region, chunk);
    cw_region *region = &grid->regions.items[body->region];
    cw_u32_array *bodies = cw_region_bodies(region, chunk);
    uint32_t last = cw_array_pop(bodies);
    bodies->items[body->slot] = last;
    grid->bodies.items[last].slot = body->slot;
    region->entered_or_left |= cw_chunk_bit(chunk);
    region->population--;
    if (!bodies->count) {
        region->occupied &= ~cw_chunk_bit(chunk);
    }
    if (bodies->capacity > KEPT_CAPACITY && bodies->count < bodies->capacity / 4) {
        bodies->capacity /= 2;
        bodies->items = cw_realloc(bodies->items, bodies->capacity, sizeof *bodies->items);
    }
}

static inline cw_marker *present_marker(cw_grid *grid, uint32_t number) {
    assert(cw_grid_has(grid, number));
    return &grid->markers.items[number];
}

static void make_room_for(cw_grid *grid, uint32_t count) {
    uint32_t old_count = grid->bodies.count;
    cw_array_reserve(&grid->bodies, count);
    cw_array_reserve(&grid->markers, count);
    memset(grid->bodies.items + old_count, 0, (count - old_count) * sizeof(cw_body));
    memset(grid->markers.items + old_count, 0, (count - old_count) * sizeof(cw_marker));
    grid->bodies.count = grid->markers.count = count;
}

void cw_grid_add(cw_grid *grid, uint32_t number, uint32_t space, double x, double z,
                 bool is_visible) {
    assert(number <= INT32_MAX);
    if (number >= grid->bodies.count) {
        make_room_for(grid, number + 1);
    }
    cw_marker *marker = &grid->markers.items[number];
    assert(!marker->is_present);
    marker->is_present = true;
    marker->is_visible = is_visible;
    note_relocation(grid, number);
    join_chunk(grid, number, space, x, z);
}

void cw_grid_remove(cw_grid *grid, uint32_t number) {
    cw_marker *marker = present_marker(grid, number);
    leave_chunk(grid, number);
    marker->is_present = marker->is_awake = marker->has_past = false;
    marker->point = (cw_point){0}; /* so that a move is unusual, and is caught */
}

void cw_grid_relocate(cw_grid *grid, uint32_t number, uint32_t space, double x, double z) {
    leave_chunk(grid, number);
    join_chunk(grid, number, space, x, z);
    /* Where bodies come and go, a list that had only just enough room would keep growing. */
    cw_region *region = &grid->regions.items[grid->bodies.items[number].region];
    cw_u32_array *bodies = cw_region_bodies(region, grid->markers.items[number].chunk);
    if (bodies->count > 1) {
        cw_array_reserve(bodies, BUSY_CHUNK_ROOM);
    }
}

void cw_grid_move_unusually(cw_grid *grid, uint32_t number, cw_xz to) {
    const cw_marker *marker = present_marker(grid, number);
    cw_body *body = &grid->bodies.items[number];
    if ((uint64_t)cw_grid_point(grid, to[0], to[1]) != (uint64_t)marker->point) {
        cw_grid_relocate(grid, number, cw_grid_space_of(grid, body), to[0], to[1]);
    } else if (to[0] != body->x || to[1] != body->z) {
        body->x = to[0];
        body->z = to[1];
        cw_grid_note_change(grid, body->region, marker->chunk);
    }
}

void cw_grid_settle(cw_grid *grid) {
    for (uint32_t i = 0; i < grid->relocations.count; i++) {
        cw_marker *marker = &grid->markers.items[grid->relocations.items[i].body];
        marker->before = cw_spot_of(marker->point);
        marker->has_past = marker->is_present;
        marker->is_relocated = false;
    }
    for (uint32_t i = 0; i < grid->changed_regions.count; i++) {
        uint32_t index = grid->changed_regions.items[i];
        grid->changed.items[index] = grid->regions.items[index].entered_or_left = 0;
        if (!grid->regions.items[index].population) {
            destroy_region(grid, index);
        }
    }
    if (grid->relocations.count > BULK_LOAD) {
        cw_array_free(&grid->relocations);
    }
    grid->relocations.count = grid->changed_regions.count = 0;
}
