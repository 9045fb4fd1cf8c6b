/* For functions that are called only where the processor has AVX2. */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) || defined(__i386__)
#define CW_MAY_HAVE_AVX2 1
#define CW_AVX2 __attribute__((target("avx2,bmi")))

static inline bool cw_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}
#else
#define CW_AVX2

static inline bool cw_has_avx2(void) {
    return false;
}
#endif
