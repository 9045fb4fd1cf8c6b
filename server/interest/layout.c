#include "server/interest/layout.h"

#include <string.h>

/* From this many tracks, a test of a chunk's bounds is cheap beside a scan. */
#define CROWD_SIZE 64

typedef struct corner {
    double x, z;
    uint32_t space;
} corner;

void cw_layout_free(cw_layout *layout) {
    free(layout->tracks.previous_x);
    free(layout->tracks.previous_z);
    free(layout->tracks.x);
    free(layout->tracks.z);
    cw_array_free(&layout->owners);
    cw_array_free(&layout->pages);
    cw_array_free(&layout->crowds);
    cw_array_free(&layout->departures);
    cw_array_free(&layout->suspects);
}

void cw_layout_want(cw_layout *layout, cw_grid *grid, uint32_t region, uint64_t chunks) {
    uint32_t *number = &grid->regions.items[region].page;
    if (!*number) {
        cw_array_reserve(&layout->pages, layout->pages.count + 1);
        cw_page *page = &layout->pages.items[layout->pages.count];
        page->region = region;
        page->wanted = page->crowded = page->departed = 0;
        *number = ++layout->pages.count;
    }
    layout->pages.items[*number - 1].wanted |= chunks;
}

void cw_layout_clear(cw_layout *layout, cw_grid *grid) {
    for (uint32_t i = 0; i < layout->pages.count; i++) {
        grid->regions.items[layout->pages.items[i].region].page = 0;
    }
    layout->pages.count = layout->owners.count = 0;
    layout->crowds.count = layout->departures.count = 0;
}

static void note_departure(cw_layout *layout, const cw_grid *grid, uint32_t number) {
    const cw_body *body = &grid->bodies.items[number];
    if (!body->has_past || !body->is_visible) {
        return;
    }
    uint32_t column = cw_grid_line(grid, body->previous_x);
    uint32_t row = cw_grid_line(grid, body->previous_z);
    uint32_t region = cw_grid_find_region(grid, body->previous_space, column, row);
    if (!grid->regions.items[region].page) {
        return;
    }
    cw_page *page = &layout->pages.items[grid->regions.items[region].page - 1];
    unsigned chunk = cw_chunk_at(column, row);
    cw_departure departure = {number, CW_NOT_FOUND};
    if (page->departed & cw_chunk_bit(chunk)) {
        departure.earlier = page->last_departures[chunk];
    }
    page->departed |= cw_chunk_bit(chunk);
    page->last_departures[chunk] = layout->departures.count;
    cw_array_push(&layout->departures, departure);
}

static float *grow_floats(float *floats, uint32_t old_capacity, uint32_t capacity) {
    floats = cw_realloc(floats, capacity, sizeof *floats);
    memset(floats + old_capacity, 0, (capacity - old_capacity) * sizeof *floats);
    return floats;
}

static void reserve_tracks(cw_layout *layout, uint32_t count) {
    uint32_t old_capacity = layout->owners.capacity;
    cw_array_reserve(&layout->owners, count + CW_BATCH_SIZE);
    uint32_t capacity = layout->owners.capacity;
    if (capacity != old_capacity) {
        cw_tracks *tracks = &layout->tracks;
        tracks->previous_x = grow_floats(tracks->previous_x, old_capacity, capacity);
        tracks->previous_z = grow_floats(tracks->previous_z, old_capacity, capacity);
        tracks->x = grow_floats(tracks->x, old_capacity, capacity);
        tracks->z = grow_floats(tracks->z, old_capacity, capacity);
        cw_array_reserve(&layout->suspects, capacity / CW_BATCH_SIZE + CW_REGION_CHUNKS);
    }
}

static inline void write_track(const cw_tracks *tracks, uint32_t at, const cw_body *body,
                               corner origin) {
    bool was_here = body->has_past && body->previous_space == origin.space;
    tracks->previous_x[at] = was_here ? (float)(body->previous_x - origin.x) : CW_NOWHERE;
    tracks->previous_z[at] = (float)(body->previous_z - origin.z);
    tracks->x[at] = (float)(body->x - origin.x);
    tracks->z[at] = (float)(body->z - origin.z);
}

static void add_residents(cw_layout *layout, const cw_grid *grid, cw_u32_array residents,
                          corner origin) {
    uint32_t at = layout->owners.count;
    for (uint32_t i = 0; i < residents.count; i++) {
        const cw_body *body = &grid->bodies.items[residents.items[i]];
        write_track(&layout->tracks, at, body, origin);
        layout->owners.items[at] = residents.items[i];
        at += body->is_visible;
    }
    layout->owners.count = at;
}

static void add_departures(cw_layout *layout, const cw_grid *grid, uint32_t last, corner origin) {
    for (uint32_t i = last; i != CW_NOT_FOUND; i = layout->departures.items[i].earlier) {
        uint32_t number = layout->departures.items[i].body;
        const cw_body *body = &grid->bodies.items[number];
        uint32_t at = layout->owners.count++;
        write_track(&layout->tracks, at, body, origin);
        if (cw_grid_space_of(grid, body) != origin.space) {
            layout->tracks.x[at] = CW_NOWHERE;
        }
        layout->owners.items[at] = number | CW_DEPARTURE;
    }
}

static cw_bounds bounds_of(const float *x, const float *z, uint32_t first, uint32_t end) {
    cw_bounds bounds = {x[first], x[first], z[first], z[first]};
    for (uint32_t i = first + 1; i < end; i++) {
        bounds.low_x = x[i] < bounds.low_x ? x[i] : bounds.low_x;
        bounds.high_x = x[i] > bounds.high_x ? x[i] : bounds.high_x;
        bounds.low_z = z[i] < bounds.low_z ? z[i] : bounds.low_z;
        bounds.high_z = z[i] > bounds.high_z ? z[i] : bounds.high_z;
    }
    return bounds;
}

static void add_crowd(cw_layout *layout, uint32_t first, uint32_t end) {
    const cw_tracks *tracks = &layout->tracks;
    cw_crowd crowd = {bounds_of(tracks->previous_x, tracks->previous_z, first, end),
                      bounds_of(tracks->x, tracks->z, first, end)};
    cw_array_push(&layout->crowds, crowd);
}

static void build_page(cw_layout *layout, const cw_grid *grid, cw_page *page) {
    const cw_region *region = &grid->regions.items[page->region];
    corner origin = {cw_grid_coordinate(grid, region->column),
                     cw_grid_coordinate(grid, region->row), region->space};
    reserve_tracks(layout, layout->owners.count + region->population + layout->departures.count);
    page->first_crowd = layout->crowds.count;
    for (uint64_t chunks = page->wanted; chunks;) {
        unsigned chunk = cw_take_chunk(&chunks);
        uint32_t first = layout->owners.count;
        if (region->occupied & cw_chunk_bit(chunk)) {
            add_residents(layout, grid, *cw_region_bodies(region, chunk), origin);
        }
        if (page->departed & cw_chunk_bit(chunk)) {
            add_departures(layout, grid, page->last_departures[chunk], origin);
        }
        page->starts[chunk] = first;
        page->starts[chunk + 1] = layout->owners.count;
        if (layout->owners.count - first >= CROWD_SIZE) {
            page->crowded |= cw_chunk_bit(chunk);
            add_crowd(layout, first, layout->owners.count);
        }
    }
}

void cw_layout_build(cw_layout *layout, const cw_grid *grid) {
    for (uint32_t i = 0; i < grid->relocated_bodies.count; i++) {
        note_departure(layout, grid, grid->relocated_bodies.items[i]);
    }
    for (uint32_t i = 0; i < layout->pages.count; i++) {
        build_page(layout, grid, &layout->pages.items[i]);
    }
}

void cw_layout_filter(cw_layout *layout, const cw_region *region, uint64_t chunks,
                      const cw_probe *probe) {
    const cw_page *page = &layout->pages.items[region->page - 1];
    for (uint64_t crowded = page->crowded & chunks; crowded;) {
        uint64_t bit = cw_chunk_bit(cw_take_chunk(&crowded));
        uint32_t rank = (uint32_t)__builtin_popcountll(page->crowded & (bit - 1));
        const cw_crowd *crowd = &layout->crowds.items[page->first_crowd + rank];
        if (cw_probe_rules_out(probe, crowd->before, crowd->now)) {
            chunks &= ~bit;
        }
    }
    layout->suspects.count =
        layout->filter.run(&layout->tracks, page->starts, chunks, probe, layout->suspects.items);
}
