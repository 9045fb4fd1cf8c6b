#include "server/interest/filter.h"

#include "server/interest/grid.h"

#if defined(__x86_64__) || defined(__i386__)
#define HAS_X86 1
#include <immintrin.h>
#endif

/* Bit i says that track `first + i` certainly did not cross. */
typedef uint32_t batch_test(const cw_tracks *tracks, size_t first, const cw_probe *probe);

/* Inlined into each path, and its `test` with it. Neighbouring chunks are scanned as one run. */
static inline __attribute__((always_inline)) uint32_t scan(batch_test *test, cw_tracks tracks,
                                                           const uint32_t *starts, uint64_t chunks,
                                                           cw_probe probe, cw_suspects *suspects) {
    uint64_t first_chunks = chunks & ~(chunks << 1);
    uint64_t last_chunks = chunks & ~(chunks >> 1);
    uint32_t count = 0;
    while (first_chunks) {
        uint32_t first = starts[cw_take_chunk(&first_chunks)];
        uint32_t end = starts[cw_take_chunk(&last_chunks) + 1];
        for (; first < end; first += CW_SPAN_SIZE) {
            uint32_t size = end - first < CW_SPAN_SIZE ? end - first : CW_SPAN_SIZE;
            uint64_t ruled_out = 0;
            for (size_t i = 0; i < size; i += CW_BATCH_SIZE) {
                ruled_out |= (uint64_t)test(&tracks, first + i, &probe) << i;
            }
            uint64_t lanes = ~ruled_out & UINT64_MAX >> (CW_SPAN_SIZE - size) % CW_SPAN_SIZE;
            /* Written either way, since a branch here could not be predicted. */
            suspects[count] = (cw_suspects){lanes, first};
            count += lanes != 0;
        }
    }
    return count;
}

static inline float distance_squared(const cw_ring *ring, float x, float z) {
    return (x - ring->x) * (x - ring->x) + (z - ring->z) * (z - ring->z);
}

/* Free of branches and variable shifts, so that a compiler can vectorise it for any processor. */
static inline uint32_t test_portably(const cw_tracks *tracks, size_t first, const cw_probe *probe) {
    static const uint32_t lane_bits[CW_BATCH_SIZE] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t ruled_out = 0;
    for (size_t i = 0; i < CW_BATCH_SIZE; i++) {
        size_t at = first + i;
        float before =
            distance_squared(&probe->before, tracks->previous_x[at], tracks->previous_z[at]);
        float now = distance_squared(&probe->now, tracks->x[at], tracks->z[at]);
        uint32_t stays_in = (before < probe->before.inside) & (now < probe->now.inside);
        uint32_t stays_out = (before > probe->before.outside) & (now > probe->now.outside);
        ruled_out |= lane_bits[i] & -(stays_in | stays_out);
    }
    return ruled_out;
}

static uint32_t run_portably(const cw_tracks *tracks, const uint32_t *starts, uint64_t chunks,
                             const cw_probe *probe, cw_suspects *suspects) {
    return scan(test_portably, *tracks, starts, chunks, *probe, suspects);
}

#ifdef HAS_X86
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256 distances_squared(const cw_ring *ring, const float *x, const float *z) {
    __m256 dx = _mm256_sub_ps(_mm256_set1_ps(ring->x), _mm256_loadu_ps(x));
    __m256 dz = _mm256_sub_ps(_mm256_set1_ps(ring->z), _mm256_loadu_ps(z));
    return _mm256_add_ps(_mm256_mul_ps(dx, dx), _mm256_mul_ps(dz, dz));
}

AVX2 static inline __m256 are_inside(const cw_ring *ring, __m256 distances) {
    return _mm256_cmp_ps(distances, _mm256_set1_ps(ring->inside), _CMP_LT_OQ);
}

AVX2 static inline __m256 are_outside(const cw_ring *ring, __m256 distances) {
    return _mm256_cmp_ps(distances, _mm256_set1_ps(ring->outside), _CMP_GT_OQ);
}

AVX2 static inline uint32_t test_with_avx2(const cw_tracks *tracks, size_t first,
                                           const cw_probe *probe) {
    __m256 before =
        distances_squared(&probe->before, tracks->previous_x + first, tracks->previous_z + first);
    __m256 now = distances_squared(&probe->now, tracks->x + first, tracks->z + first);
    __m256 stays_in =
        _mm256_and_ps(are_inside(&probe->before, before), are_inside(&probe->now, now));
    __m256 stays_out =
        _mm256_and_ps(are_outside(&probe->before, before), are_outside(&probe->now, now));
    return (uint32_t)_mm256_movemask_ps(_mm256_or_ps(stays_in, stays_out));
}

AVX2 static uint32_t run_with_avx2(const cw_tracks *tracks, const uint32_t *starts, uint64_t chunks,
                                   const cw_probe *probe, cw_suspects *suspects) {
    return scan(test_with_avx2, *tracks, starts, chunks, *probe, suspects);
}
#endif

cw_filter cw_filter_choose(cw_interest_path path) {
    cw_filter filter = {"portable", run_portably};
    if (path == CW_INTEREST_FASTEST) {
#ifdef HAS_X86
        if (__builtin_cpu_supports("avx2")) {
            filter = (cw_filter){"avx2", run_with_avx2};
        }
#endif
    }
    return filter;
}

static float farthest(float from, float low, float high) {
    return from - low > high - from ? low : high;
}

static float nearest(float from, float low, float high) {
    float above_low = from < low ? low : from;
    return above_low > high ? high : above_low;
}

static bool is_all_inside(const cw_ring *ring, cw_bounds bounds) {
    return distance_squared(ring, farthest(ring->x, bounds.low_x, bounds.high_x),
                            farthest(ring->z, bounds.low_z, bounds.high_z)) < ring->inside;
}

static bool is_all_outside(const cw_ring *ring, cw_bounds bounds) {
    return distance_squared(ring, nearest(ring->x, bounds.low_x, bounds.high_x),
                            nearest(ring->z, bounds.low_z, bounds.high_z)) > ring->outside;
}

bool cw_probe_rules_out(const cw_probe *probe, cw_bounds before, cw_bounds now) {
    return (is_all_inside(&probe->before, before) && is_all_inside(&probe->now, now)) ||
           (is_all_outside(&probe->before, before) && is_all_outside(&probe->now, now));
}
