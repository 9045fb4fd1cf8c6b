#include "server/interest/layout.h"

#include <string.h>

#include "common/core/prefetch.h"

/* From this many tracks, a test of a chunk's bounds is cheap beside a scan. */
#define CROWD_SIZE 64
/* A capacity that the list of a chunk has on its way up. */
#define USUAL_LIST_SIZE 19

void cw_layout_free(cw_layout *layout) {
    free(layout->before);
    free(layout->now);
    cw_array_free(&layout->owners);
    cw_array_free(&layout->pages);
    cw_array_free(&layout->band);
    cw_array_free(&layout->crowds);
    cw_array_free(&layout->departures);
}

void cw_layout_add_page(cw_layout *layout, cw_grid *grid, uint32_t region) {
    cw_array_reserve(&layout->pages, layout->pages.count + 1);
    cw_page *page = &layout->pages.items[layout->pages.count];
    page->region = region;
    page->origin = cw_page_origin(&grid->regions.items[region]);
    page->is_filled = false;
    page->crowded = page->departed = 0;
    grid->regions.items[region].page = ++layout->pages.count;
}

void cw_layout_clear(cw_layout *layout, cw_grid *grid) {
    for (uint32_t i = 0; i < layout->pages.count; i++) {
        cw_region *region = &grid->regions.items[layout->pages.items[i].region];
        region->page = 0;
        region->wanted = 0;
    }
    layout->pages.count = layout->filled_pages = layout->owners.count = 0;
    layout->crowds.count = layout->departures.count = 0;
}

static void add_departure(cw_layout *layout, cw_page *page, unsigned chunk,
                          cw_departure departure) {
    bool is_first = !(page->departed & cw_chunk_bit(chunk));
    departure.earlier = is_first ? CW_NOT_FOUND : page->last_departures[chunk];
    page->departed |= cw_chunk_bit(chunk);
    page->last_departures[chunk] = layout->departures.count;
    cw_array_push(&layout->departures, departure);
}

/* Gives a relocated body its two tracks. */
static void split_track(cw_layout *layout, cw_grid *grid, cw_relocation from) {
    cw_marker *marker = &grid->markers.items[from.body];
    cw_spot now = cw_spot_of(marker->point);
    if (!marker->has_past) {
        marker->before = cw_spot_far_from(now);
        return;
    }
    const cw_region *region = &grid->regions.items[from.region];
    cw_departure departure = {.before = marker->before, .now = now, .body = from.body};
    if (region->space != cw_grid_space_of(grid, &grid->bodies.items[from.body]) ||
        !cw_is_short_step(from.point, marker->point)) {
        departure.now = cw_spot_far_from(marker->before);
        marker->before = cw_spot_far_from(now);
    }
    if (region->page) {
        add_departure(layout, &layout->pages.items[region->page - 1],
                      cw_chunk_at(cw_line_of(from.point[0]), cw_line_of(from.point[1])), departure);
    }
}

void cw_layout_split_tracks(cw_layout *layout, cw_grid *grid) {
    for (uint32_t i = 0; i < grid->relocations.count; i++) {
        split_track(layout, grid, grid->relocations.items[i]);
    }
}

static cw_spot *grow_spots(cw_spot *spots, uint32_t old_capacity, uint32_t capacity) {
    spots = cw_realloc(spots, capacity, sizeof *spots);
    memset(spots + old_capacity, 0, (capacity - old_capacity) * sizeof *spots);
    return spots;
}

static void reserve_tracks(cw_layout *layout, uint32_t count) {
    uint32_t old_capacity = layout->owners.capacity;
    cw_array_reserve(&layout->owners, count + CW_TRACK_PADDING + USUAL_LIST_SIZE);
    uint32_t capacity = layout->owners.capacity;
    if (capacity != old_capacity) {
        layout->before = grow_spots(layout->before, old_capacity, capacity);
        layout->now = grow_spots(layout->now, old_capacity, capacity);
    }
}

/* The lists lie all over memory, and many can be fetched at once. */
CW_PREFETCHER expect_residents(const cw_region *region) {
    for (uint64_t chunks = region->wanted & region->occupied; chunks;) {
        cw_prefetch(cw_region_bodies(region, cw_take_chunk(&chunks))->items, CW_CACHE_LINE);
    }
}

/* A copy of a fixed size has no branches to mispredict. It may write beyond the list. */
static inline void copy_list(uint32_t *to, const cw_u32_array *list) {
    if (list->count <= USUAL_LIST_SIZE && list->capacity >= USUAL_LIST_SIZE) {
        memcpy(to, list->items, USUAL_LIST_SIZE * sizeof *to);
    } else {
        memcpy(to, list->items, list->count * sizeof *to);
    }
}

/* Departures get their tracks too. */
static inline void list_owners(cw_layout *layout, const cw_region *region, cw_page *page,
                               uint64_t chunks) {
    uint32_t *owners = layout->owners.items;
    uint32_t count = layout->owners.count;
    while (chunks) {
        unsigned chunk = cw_take_chunk(&chunks);
        uint32_t first = count;
        if (region->occupied & cw_chunk_bit(chunk)) {
            const cw_u32_array *residents = cw_region_bodies(region, chunk);
            copy_list(owners + count, residents);
            count += residents->count;
        }
        bool has_departures = page->departed & cw_chunk_bit(chunk);
        uint32_t next = has_departures ? page->last_departures[chunk] : CW_NOT_FOUND;
        for (; next != CW_NOT_FOUND; count++) {
            const cw_departure *departure = &layout->departures.items[next];
            owners[count] = departure->body | CW_DEPARTURE;
            layout->before[count] = departure->before;
            layout->now[count] = departure->now;
            next = departure->earlier;
        }
        page->chunks[chunk] = (cw_run){first, count};
        if (count - first >= CROWD_SIZE) {
            page->crowded |= cw_chunk_bit(chunk);
        }
    }
    layout->owners.count = count;
}

/* One flat loop, for the same reason. The markers are made ready for the next update meanwhile. */
static void copy_tracks(cw_layout *layout, cw_marker *markers, size_t first) {
    const uint32_t *owners = layout->owners.items;
    cw_spot *before = layout->before;
    cw_spot *now = layout->now;
#pragma GCC unroll 4
    for (size_t i = first, end = layout->owners.count; i < end; i++) {
        if (!(owners[i] & CW_DEPARTURE)) {
            cw_marker *marker = &markers[owners[i]];
            before[i] = marker->before;
            now[i] = marker->before = cw_spot_of(marker->point);
        }
    }
}

static cw_bounds bounds_of(const cw_spot *spots, const cw_page *page, unsigned chunk) {
    cw_bounds bounds = {UINT16_MAX, 0, UINT16_MAX, 0};
    for (uint32_t i = page->chunks[chunk].first; i < page->chunks[chunk].end; i++) {
        uint16_t x = cw_spot_x(spots[i], page->origin);
        uint16_t z = cw_spot_z(spots[i], page->origin);
        bounds.low_x = x < bounds.low_x ? x : bounds.low_x;
        bounds.high_x = x > bounds.high_x ? x : bounds.high_x;
        bounds.low_z = z < bounds.low_z ? z : bounds.low_z;
        bounds.high_z = z > bounds.high_z ? z : bounds.high_z;
    }
    return bounds;
}

static void find_crowds(cw_layout *layout, cw_page *page) {
    page->first_crowd = layout->crowds.count;
    for (uint64_t chunks = page->crowded; chunks;) {
        unsigned chunk = cw_take_chunk(&chunks);
        cw_array_push(&layout->crowds, (cw_crowd){bounds_of(layout->before, page, chunk),
                                                  bounds_of(layout->now, page, chunk)});
    }
}

/* The region that is `step` columns along, if it has a page. */
static const cw_region *neighbour_of(const cw_grid *grid, const cw_region *region, int step) {
    uint32_t index =
        cw_grid_find_region(grid, region->space, region->column + (uint32_t)step, region->row);
    return index != CW_NOT_FOUND && grid->regions.items[index].page ? &grid->regions.items[index]
                                                                    : NULL;
}

/* Returns how many bodies its regions hold. */
static uint32_t find_band(cw_layout *layout, const cw_grid *grid, const cw_region *region) {
    for (const cw_region *west; (west = neighbour_of(grid, region, -(int)CW_REGION_SIDE));) {
        region = west;
    }
    uint32_t population = 0;
    for (layout->band.count = 0; region; region = neighbour_of(grid, region, CW_REGION_SIDE)) {
        cw_array_push(&layout->band, region->page - 1);
        expect_residents(region);
        population += region->population;
    }
    return population;
}

/* Fills a page, and those to its east and west. */
static void fill_band(cw_layout *layout, cw_grid *grid, uint32_t number) {
    const cw_region *regions = grid->regions.items;
    cw_page *pages = layout->pages.items;
    uint32_t first = layout->owners.count;
    uint32_t population = find_band(layout, grid, &regions[pages[number].region]);
    reserve_tracks(layout, first + population + layout->departures.count);
    for (uint64_t row = 0xff; row; row <<= CW_REGION_SIDE) {
        for (uint32_t i = 0; i < layout->band.count; i++) {
            cw_page *page = &pages[layout->band.items[i]];
            list_owners(layout, &regions[page->region], page, regions[page->region].wanted & row);
        }
    }
    copy_tracks(layout, grid->markers.items, first);
    for (uint32_t i = 0; i < layout->band.count; i++) {
        find_crowds(layout, &pages[layout->band.items[i]]);
        pages[layout->band.items[i]].is_filled = true;
    }
}

void cw_layout_fill(cw_layout *layout, cw_grid *grid, uint32_t page_count) {
    for (; layout->filled_pages < page_count; layout->filled_pages++) {
        if (!layout->pages.items[layout->filled_pages].is_filled) {
            fill_band(layout, grid, layout->filled_pages);
        }
    }
}
