#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "common/core/huge_pages.h"

#include <stdatomic.h>
#include <stdint.h>

#if defined(__linux__) && defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* The heap grows by this much at a time, which is advised before it is touched. */
    HEAP_STEP = 4 << 20,
    /* A block of this size has a mapping of its own. */
    LARGE_BLOCK = 4 << 20,
};

static _Atomic(char *) heap_start, heap_end;

/* Whole pages, since advice on a part of a mapping would split it. */
static void advise(char *start, size_t size) {
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(start - offset, size + offset, MADV_HUGEPAGE);
}

void cw_use_huge_pages(void) {
    if (!heap_start) {
        mallopt(M_TOP_PAD, HEAP_STEP);
        mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
        mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
        heap_start = sbrk(0);
    }
}

void cw_advise_huge_pages(void *block, size_t size) {
    char *start = atomic_load_explicit(&heap_start, memory_order_relaxed);
    if (!start) {
        return;
    }
    if (size >= LARGE_BLOCK) {
        advise(block, size);
    }
    char *end = sbrk(0);
    if (end > start && end != atomic_load_explicit(&heap_end, memory_order_relaxed)) {
        heap_end = end;
        advise(start, (size_t)(end - start));
    }
}
#else
void cw_use_huge_pages(void) {}

void cw_advise_huge_pages(void *block, size_t size) {
    (void)block, (void)size;
}
#endif
