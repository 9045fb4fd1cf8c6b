#include "server/interest/compact_filter.h"

#include "common/core/prefetch.h"
#include "server/interest/avx2.h"

#define BATCH_SIZE 16U
_Static_assert(BATCH_SIZE <= CW_TRACK_PADDING, "a batch reads beyond its run");

#ifdef CW_MAY_HAVE_AVX2
#include <immintrin.h>

#define PREFETCH_DISTANCE 4
/* Enough for a usual squad, and a multiple of 64. */
#define ANSWERS_AT_ONCE 768U

typedef struct probe {
    __m256i before, now; /* the centres */
    __m256i middle;      /* between the ring's `core` and `beyond` */
    __m256i limit;       /* see test_batch */
} probe;

CW_AVX2 static inline probe probe_of(const cw_sweep *sweep) {
    int32_t half_width = (int32_t)((sweep->now.beyond - sweep->now.core) >> 1) + 1;
    return (probe){_mm256_set1_epi32((int32_t)cw_spot_of(sweep->before.centre)),
                   _mm256_set1_epi32((int32_t)cw_spot_of(sweep->now.centre)),
                   _mm256_set1_epi32((int32_t)sweep->now.core + half_width - 1),
                   _mm256_set1_epi16((int16_t)((half_width >> 1) + 1))};
}

CW_AVX2 static inline __m256i distances_squared(__m256i centre, const cw_spot *spots) {
    __m256i offsets = _mm256_sub_epi16(centre, _mm256_loadu_si256((const __m256i *)spots));
    return _mm256_madd_epi16(offsets, offsets);
}

/* How far the squared distances of a batch are above the middle, cut to 16 bits. */
CW_AVX2 static inline __m256i excesses(__m256i centre, __m256i middle, const cw_spot *spots) {
    return _mm256_packs_epi32(_mm256_sub_epi32(distances_squared(centre, spots), middle),
                              _mm256_sub_epi32(distances_squared(centre, spots + 8), middle));
}

/* Sets the lanes of the tracks that may have crossed. The product of a track's two excesses is
 * negative if it changed sides, and at most half_width * 2^15 if either end is close to the ring.
 */
CW_AVX2 static inline __m256i test_batch(const probe *rings, const cw_spot *before,
                                         const cw_spot *now) {
    __m256i products = _mm256_mulhi_epi16(excesses(rings->before, rings->middle, before),
                                          excesses(rings->now, rings->middle, now));
    return _mm256_cmpgt_epi16(rings->limit, products);
}

/* The answers to many batches. They are only written down at first: a branch on each would be
 * mispredicted once for every suspect, and only after the whole test. */
typedef struct answers {
    uint32_t bytes[ANSWERS_AT_ONCE]; /* a bit for each byte from test_batch */
    uint32_t firsts[ANSWERS_AT_ONCE];
    uint64_t runs[ANSWERS_AT_ONCE]; /* its end, and above that its watcher: one store is faster */
} answers;

/* Bit i says that the batch `first + i` has a suspect. */
CW_AVX2 static inline uint64_t find_suspects(const answers *all, size_t first, size_t count) {
    uint64_t clear = 0;
    for (size_t i = 0; i < 64; i += 8) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)&all->bytes[first + i]);
        __m256i are_clear = _mm256_cmpeq_epi32(bytes, _mm256_setzero_si256());
        clear |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(are_clear)) << i;
    }
    return count - first < 64 ? ~clear & ((UINT64_C(1) << (count - first)) - 1) : ~clear;
}

/* Bit 2i is for track i. Packing left the middle quarters swapped. */
static inline uint32_t in_order(uint32_t bytes) {
    return (bytes & 0x55000055) | (bytes >> 8 & 0x5500) | (bytes << 8 & 0x550000);
}

CW_AVX2 static void append_cases(const answers *all, size_t count, cw_cases *cases) {
    cw_array_reserve(cases, cases->count + ANSWERS_AT_ONCE * BATCH_SIZE);
    cw_case *next = cases->items + cases->count;
    for (size_t first = 0; first < count; first += 64) {
        for (uint64_t batches = find_suspects(all, first, count); batches; batches &= batches - 1) {
            size_t i = first + (size_t)__builtin_ctzll(batches);
            uint32_t bits = in_order(all->bytes[i]);
            do {
                uint32_t track = all->firsts[i] + (uint32_t)__builtin_ctz(bits) / 2;
                *next = (cw_case){track, (uint32_t)(all->runs[i] >> 32), CW_EITHER_WAY};
                next += track < (uint32_t)all->runs[i];
            } while (bits &= bits - 1);
        }
    }
    cases->count = (uint32_t)(next - cases->items);
}

CW_AVX2 const cw_visit *cw_filter_compactly(const cw_layout *layout, const cw_visit *visit,
                                            const cw_visit *end, cw_cases *cases) {
    const cw_spot *before = layout->before;
    const cw_spot *now = layout->now;
    answers all;
    size_t count = 0;
    do {
        probe rings = probe_of(visit->sweep);
        uint32_t watcher = visit->watcher;
        cw_prefetch(end - visit > PREFETCH_DISTANCE ? visit[PREFETCH_DISTANCE].sweep : visit->sweep,
                    sizeof(cw_sweep));
        for (cw_runs runs = cw_take_visit(layout, &visit); runs.first_chunks;) {
            cw_run run = cw_take_run(&runs);
            uint64_t end_and_watcher = (uint64_t)watcher << 32 | run.end;
            size_t at = run.first;
            do {
                all.bytes[count] =
                    (uint32_t)_mm256_movemask_epi8(test_batch(&rings, before + at, now + at));
                all.firsts[count] = (uint32_t)at;
                all.runs[count] = end_and_watcher;
                if (__builtin_expect(++count == ANSWERS_AT_ONCE, 0)) {
                    append_cases(&all, count, cases);
                    count = 0;
                }
                at += BATCH_SIZE;
            } while (at < run.end);
        }
    } while (visit < end && visit->is_compact);
    append_cases(&all, count, cases);
    return visit;
}
#else
const cw_visit *cw_filter_compactly(const cw_layout *layout, const cw_visit *visit,
                                    const cw_visit *end, cw_cases *cases) {
    (void)end;
    return cw_filter_tracks(layout, visit, cases);
}
#endif
