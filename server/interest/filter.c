#include "server/interest/filter.h"

#include <math.h>

#include "server/interest/avx2.h"

#define BATCH_SIZE 16U
_Static_assert(BATCH_SIZE <= CW_TRACK_PADDING, "a batch reads beyond its run");

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* In units from a page's origin. A squared distance below `inside` is certainly within the radius,
 * and one above `outside` is certainly not. */
typedef struct ring {
    float x, z, inside, outside;
} ring;

/* Everything is outside it. */
#define NO_RING ((ring){0, 0, -1, -1})

typedef struct probe {
    ring before, now;
} probe;

static inline ring ring_of(const cw_ring *circle, cw_point origin) {
    float x = (float)(circle->centre[0] - origin[0]);
    float z = (float)(circle->centre[1] - origin[1]);
    /* Near the ring, floats move a distance by less than 4e-7 of the magnitudes involved. */
    float slack = (float)CW_ROUNDING_SLACK + 2e-6F * (fabsf(x) + fabsf(z) + circle->radius);
    float inner = circle->radius - slack;
    float outer = circle->radius + slack;
    return (ring){x, z, inner * fabsf(inner), outer * outer};
}

static inline probe probe_of(const cw_visit *visit, cw_point origin) {
    return (probe){visit->crossings & CW_OUTWARD ? ring_of(&visit->sweep->before, origin) : NO_RING,
                   visit->crossings & CW_INWARD ? ring_of(&visit->sweep->now, origin) : NO_RING};
}

/* For bounds, where a far spot is put beyond the largest radius. */
static inline float x_of(int32_t units) {
    return (float)(units | (units & 0x8000) << 12);
}

static inline float distance_squared(const ring *from, float x, float z) {
    return (x - from->x) * (x - from->x) + (z - from->z) * (z - from->z);
}

static inline float farthest(float from, float low, float high) {
    return from - low > high - from ? low : high;
}

static inline float nearest(float from, float low, float high) {
    float above_low = from < low ? low : from;
    return above_low > high ? high : above_low;
}

static inline bool is_all_inside(const ring *of, cw_bounds bounds) {
    return distance_squared(of, farthest(of->x, bounds.low_x, x_of(bounds.high_x)),
                            farthest(of->z, bounds.low_z, bounds.high_z)) < of->inside;
}

static inline bool is_all_outside(const ring *of, cw_bounds bounds) {
    return distance_squared(of, nearest(of->x, x_of(bounds.low_x), x_of(bounds.high_x)),
                            nearest(of->z, bounds.low_z, bounds.high_z)) > of->outside;
}

static inline bool rules_out(const probe *rings, cw_crowd crowd) {
    return (is_all_inside(&rings->before, crowd.before) && is_all_inside(&rings->now, crowd.now)) ||
           (is_all_outside(&rings->before, crowd.before) && is_all_outside(&rings->now, crowd.now));
}

/* For each column, or each row, of a region: its least and greatest squared distance on that axis.
 */
typedef struct gaps {
    float least[CW_REGION_SIDE], greatest[CW_REGION_SIDE];
} gaps;

/* From anywhere between two centres. */
static inline gaps gaps_from(float before, float now) {
    float middle = (before + now) / 2;
    float half = (fabsf(now - before) + CW_CHUNK_UNITS) / 2;
    gaps found;
    for (int i = 0; i < (int)CW_REGION_SIDE; i++) {
        float distance = fabsf(((float)i + 1.5F) * CW_CHUNK_UNITS - middle);
        float least = (distance - half + fabsf(distance - half)) / 2; /* not below 0 */
        found.least[i] = least * least;
        found.greatest[i] = (distance + half) * (distance + half);
    }
    return found;
}

/* In a shape that a compiler can vectorise. */
static inline uint64_t chunks_below(const float *columns, const float *rows, float limit) {
    uint32_t row_bits[CW_REGION_SIDE] = {0};
#pragma GCC unroll 8
    for (unsigned column = 0; column < CW_REGION_SIDE; column++) {
        for (unsigned row = 0; row < CW_REGION_SIDE; row++) {
            row_bits[row] |= 1U << column & -(uint32_t)(columns[column] + rows[row] < limit);
        }
    }
    uint64_t chunks = 0;
#pragma GCC unroll 8
    for (unsigned row = 0; row < CW_REGION_SIDE; row++) {
        chunks |= (uint64_t)row_bits[row] << row * CW_REGION_SIDE;
    }
    return chunks;
}

void cw_filter_chunks(const cw_region *region, cw_visit *visit) {
    probe rings = probe_of(visit, cw_page_origin(region));
    uint16_t high = (CW_REGION_SIDE + 1) * CW_CHUNK_UNITS;
    cw_bounds whole = {CW_CHUNK_UNITS, high, CW_CHUNK_UNITS, high};
    if (visit->sweep->now.radius > (float)high && rules_out(&rings, (cw_crowd){whole, whole})) {
        visit->chunks &= region->entered_or_left;
        return;
    }
    const ring *before = visit->crossings & CW_OUTWARD ? &rings.before : &rings.now;
    const ring *now = visit->crossings & CW_INWARD ? &rings.now : &rings.before;
    gaps columns = gaps_from(before->x, now->x);
    gaps rows = gaps_from(before->z, now->z);
    float inside = rings.before.inside < rings.now.inside ? rings.before.inside : rings.now.inside;
    float outside = before->outside > now->outside ? before->outside : now->outside;
    visit->chunks &=
        chunks_below(columns.least, rows.least, outside) &
        (~chunks_below(columns.greatest, rows.greatest, inside) | region->entered_or_left);
}

bool cw_filter_crowds(const cw_layout *layout, cw_visit *visit) {
    const cw_page *page = &layout->pages.items[visit->page];
    uint64_t chunks = visit->chunks;
    probe rings = probe_of(visit, page->origin);
    const cw_crowd *crowd = &layout->crowds.items[page->first_crowd];
    for (uint64_t crowded = page->crowded; crowded; crowd++) {
        uint64_t bit = cw_chunk_bit(cw_take_chunk(&crowded));
        if (visit->chunks & bit && rules_out(&rings, *crowd)) {
            visit->chunks &= ~bit;
        }
    }
    return visit->chunks != chunks;
}

static inline float distance_to_spot(const ring *from, cw_spot spot, cw_point origin) {
    int32_t x = (int32_t)((spot - (uint32_t)origin[0]) & 0xffff);
    int32_t z = (int32_t)(((spot >> 16) - (uint32_t)origin[1]) & 0xffff);
    return distance_squared(from, (float)x, (float)z);
}

/* Bit i says that track i is ruled out. Free of branches and variable shifts, so that a compiler
 * can vectorise it for any processor. */
static ALWAYS_INLINE uint32_t test_batch(const cw_spot *before, const cw_spot *now,
                                         const probe *rings, cw_point origin) {
    static const uint32_t lane_bits[BATCH_SIZE] = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                                   0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                                   0x1000, 0x2000, 0x4000, 0x8000};
    uint32_t ruled_out = 0;
    for (size_t i = 0; i < BATCH_SIZE; i++) {
        float was = distance_to_spot(&rings->before, before[i], origin);
        float is = distance_to_spot(&rings->now, now[i], origin);
        uint32_t is_whole = before[i] != cw_spot_far_from(now[i]);
        uint32_t stays_in = (was < rings->before.inside) & (is < rings->now.inside) & is_whole;
        uint32_t stays_out = (was > rings->before.outside) & (is > rings->now.outside);
        ruled_out |= lane_bits[i] & -(stays_in | stays_out);
    }
    return ruled_out;
}

static ALWAYS_INLINE const cw_visit *filter_tracks(const cw_layout *layout, const cw_visit *visit,
                                                   cw_cases *cases) {
    cw_point origin = layout->pages.items[visit->page].origin;
    probe rings = probe_of(visit, origin);
    cw_case found = {.watcher = visit->watcher, .crossings = visit->crossings};
    cw_case *next = cw_array_reserve(cases, cases->count + layout->owners.count + 1) + cases->count;
    for (cw_runs runs = cw_take_visit(layout, &visit); runs.first_chunks;) {
        cw_run run = cw_take_run(&runs);
        for (uint32_t at = run.first; at < run.end; at += BATCH_SIZE) {
            uint32_t ruled_out = test_batch(layout->before + at, layout->now + at, &rings, origin);
            for (uint32_t lanes = ruled_out ^ 0xffff; lanes; lanes &= lanes - 1) {
                found.track = at + (uint32_t)__builtin_ctz(lanes);
                *next = found;
                next += found.track < run.end;
            }
        }
    }
    cases->count = (uint32_t)(next - cases->items);
    return visit;
}

const cw_visit *cw_filter_tracks(const cw_layout *layout, const cw_visit *visit, cw_cases *cases) {
    return filter_tracks(layout, visit, cases);
}

CW_AVX2 const cw_visit *cw_filter_tracks_with_avx2(const cw_layout *layout, const cw_visit *visit,
                                                   cw_cases *cases) {
    return filter_tracks(layout, visit, cases);
}
