#include "common/core/alloc.h"
#include "common/core/alloc_count.h"
#include "common/core/heap_pages.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static _Thread_local uint64_t allocations;

uint64_t cw_allocation_count(void) {
    return allocations;
}

static void *checked(void *memory, size_t size) {
    allocations++;
    if (!memory) {
        fputs("cellwright: out of memory\n", stderr);
        abort();
    }
    cw_advise_huge_pages(memory, size);
    return memory;
}

/* glibc's calloc passes by the thread's cache of small blocks, which its malloc uses. */
#define LARGEST_CACHED_BLOCK 1024

void *cw_alloc(size_t count, size_t size) {
    if (count == 1 && size && size <= LARGEST_CACHED_BLOCK) {
        void *volatile block =
            checked(malloc(size), size); /* or the compiler makes it calloc again */
        return memset(block, 0, size);
    }
    return checked(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *cw_realloc(void *memory, size_t count, size_t size) {
    if (size && count > SIZE_MAX / size) {
        return checked(NULL, 0);
    }
    size_t total = count * size;
    return checked(realloc(memory, total ? total : 1), total);
}

char *cw_copy_bytes(const void *bytes, size_t size) {
    char *copy = checked(malloc(size + 1), size);
    if (size) {
        memcpy(copy, bytes, size);
    }
    copy[size] = '\0';
    return copy;
}

char *cw_copy_string(const char *string) {
    return cw_copy_bytes(string, strlen(string));
}

char *cw_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = cw_alloc(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
