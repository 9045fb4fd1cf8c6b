#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "common/core/heap_pages.h"

#include <stdatomic.h>
#include <stdint.h>

#if defined(__linux__) && defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux has had it since 6.1, and older ones refuse it harmlessly. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum {
    /* The heap grows by this much at a time, which is advised before it is touched. */
    HEAP_STEP = 16 << 20,
    /* A smaller heap gains nothing, and would be rounded up to whole huge pages. */
    LARGE_HEAP = 3 * HEAP_STEP,
    /* A block of this size has a mapping of its own. */
    LARGE_BLOCK = 4 << 20,
    /* One of this size is a pool, which a small world uses only the start of. */
    POOL = 128 << 20,
    POOL_START = 8 << 20,
};

static _Atomic(char *) heap_start, heap_end;

/* Whole pages, since advice on a part of a mapping would split it. */
static void advise(char *start, size_t size, int advice) {
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(start - offset, size + offset, advice);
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
        size_t skipped = size >= POOL ? POOL_START : 0;
        advise((char *)block + skipped, size - skipped, MADV_HUGEPAGE);
    }
    char *end = sbrk(0);
    char *old_end = atomic_load_explicit(&heap_end, memory_order_relaxed);
    if (end - start > LARGE_HEAP && end != old_end) {
        heap_end = end;
        advise(start, (size_t)(end - start), MADV_HUGEPAGE);
        if (!old_end) {
            advise(start, LARGE_HEAP, MADV_COLLAPSE);
        }
    }
}

void cw_return_free_memory(void) {
    malloc_trim(0);
}
#else
void cw_use_huge_pages(void) {}

void cw_return_free_memory(void) {}

void cw_advise_huge_pages(void *block, size_t size) {
    (void)block, (void)size;
}
#endif
