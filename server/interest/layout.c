#include "server/interest/layout.h"

#include <string.h>

/* From this many tracks, a test of a chunk's bounds is cheap beside a scan. */
#define CROWD_SIZE 64
#define PREFETCH_DISTANCE 24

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
        cw_array_reserve(&layout->suspects, capacity / CW_SPAN_SIZE + CW_REGION_CHUNKS);
    }
}

static void list_owners(cw_layout *layout, const cw_region *region, cw_page *page) {
    uint32_t *owners = layout->owners.items;
    uint32_t count = layout->owners.count;
    for (uint64_t chunks = page->wanted; chunks;) {
        unsigned chunk = cw_take_chunk(&chunks);
        page->starts[chunk] = count;
        if (region->occupied & cw_chunk_bit(chunk)) {
            const cw_u32_array *residents = cw_region_bodies(region, chunk);
            memcpy(owners + count, residents->items, residents->count * sizeof *owners);
            count += residents->count;
        }
        bool has_departures = page->departed & cw_chunk_bit(chunk);
        uint32_t next = has_departures ? page->last_departures[chunk] : CW_NOT_FOUND;
        for (; next != CW_NOT_FOUND; next = layout->departures.items[next].earlier) {
            owners[count++] = layout->departures.items[next].body | CW_DEPARTURE;
        }
        page->starts[chunk + 1] = count;
        page->crowded |= count - page->starts[chunk] >= CROWD_SIZE ? cw_chunk_bit(chunk) : 0;
    }
    layout->owners.count = count;
}

/* One flat loop, because the bodies lie all over memory and many can then be fetched at once. */
static void write_tracks(cw_layout *layout, const cw_grid *grid, const cw_region *region,
                         uint32_t first) {
    const cw_body *bodies = grid->bodies.items;
    const uint32_t *owners = layout->owners.items;
    cw_tracks tracks = layout->tracks;
    double corner_x = cw_grid_coordinate(grid, region->column);
    double corner_z = cw_grid_coordinate(grid, region->row);
    size_t end = layout->owners.count;
    for (size_t i = first; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end) {
            cw_prefetch_body(&bodies[owners[i + PREFETCH_DISTANCE] & ~CW_DEPARTURE]);
        }
        const cw_body *body = &bodies[owners[i] & ~CW_DEPARTURE];
        tracks.previous_x[i] = (float)(body->previous_x - corner_x);
        tracks.previous_z[i] = (float)(body->previous_z - corner_z);
        tracks.x[i] = (float)(body->x - corner_x);
        tracks.z[i] = (float)(body->z - corner_z);
        if (body->is_relocated || !body->is_visible) {
            if (!body->is_visible || !body->has_past || body->previous_space != region->space) {
                tracks.previous_x[i] = CW_NOWHERE;
            }
            if (!body->is_visible || cw_grid_space_of(grid, body) != region->space) {
                tracks.x[i] = CW_NOWHERE;
            }
        }
    }
}

static void extend(cw_bounds *bounds, float x, float z) {
    bounds->low_x = x < bounds->low_x ? x : bounds->low_x;
    bounds->high_x = x > bounds->high_x ? x : bounds->high_x;
    bounds->low_z = z < bounds->low_z ? z : bounds->low_z;
    bounds->high_z = z > bounds->high_z ? z : bounds->high_z;
}

static cw_crowd crowd_of(const cw_tracks *tracks, uint32_t first, uint32_t end) {
    cw_bounds empty = {CW_NOWHERE, -CW_NOWHERE, CW_NOWHERE, -CW_NOWHERE};
    cw_crowd crowd = {empty, empty};
    for (uint32_t i = first; i < end; i++) {
        if (tracks->previous_x[i] != CW_NOWHERE || tracks->x[i] != CW_NOWHERE) {
            extend(&crowd.before, tracks->previous_x[i], tracks->previous_z[i]);
            extend(&crowd.now, tracks->x[i], tracks->z[i]);
        }
    }
    return crowd;
}

static void build_page(cw_layout *layout, const cw_grid *grid, cw_page *page) {
    const cw_region *region = &grid->regions.items[page->region];
    uint32_t first = layout->owners.count;
    reserve_tracks(layout, first + region->population + layout->departures.count);
    list_owners(layout, region, page);
    write_tracks(layout, grid, region, first);
    page->first_crowd = layout->crowds.count;
    for (uint64_t chunks = page->crowded; chunks;) {
        unsigned chunk = cw_take_chunk(&chunks);
        cw_array_push(&layout->crowds,
                      crowd_of(&layout->tracks, page->starts[chunk], page->starts[chunk + 1]));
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
