/* Allocation that cannot fail: every size is bounded before it gets here, so running out of
 * memory ends the process. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define CW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zero-filled. */
void *cw_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *cw_realloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* The copy has a NUL after its `size` bytes. */
char *cw_copy_bytes(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *cw_copy_string(const char *string) __attribute__((returns_nonnull));
char *cw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
