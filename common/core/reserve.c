#define _DEFAULT_SOURCE /* NOLINT: for anonymous mappings */
#include "common/core/reserve.h"

#include "common/core/alloc.h"

#ifndef __SANITIZE_ADDRESS__

void *cw_reserve(size_t count, size_t size) {
    return cw_alloc(count, size);
}

void cw_release(void *memory, size_t count, size_t size) {
    (void)count, (void)size;
    free(memory);
}

#else

/* ASan's heap writes a byte of shadow for every eight, touched or not, which for a cell's pool
 * takes longer than most tests do. So a large one is mapped, between guards that catch any overrun.
 */
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>

enum {
    LEAST_MAPPED_SIZE = 16 << 20,
    GUARD_SIZE = 64 << 10, /* a whole number of pages */
};

static size_t padded(size_t size) {
    return (size + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
}

void *cw_reserve(size_t count, size_t size) {
    size_t total = count * size, room = padded(total);
    if (total < LEAST_MAPPED_SIZE) {
        return cw_alloc(count, size);
    }
    char *start = mmap(NULL, room + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + GUARD_SIZE, room, PROT_READ | PROT_WRITE)) {
        abort();
    }
    char *memory = start + GUARD_SIZE + room - total;
    __lsan_register_root_region(memory, total);
    return memory;
}

void cw_release(void *memory, size_t count, size_t size) {
    size_t total = count * size, room = padded(total);
    if (total < LEAST_MAPPED_SIZE) {
        free(memory);
        return;
    }
    __lsan_unregister_root_region(memory, total);
    munmap((char *)memory + total - room - GUARD_SIZE, room + 2 * GUARD_SIZE);
}

#endif
