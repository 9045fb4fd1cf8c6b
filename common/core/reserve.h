/* Zero-filled room for the most that there may be of something, of which little is ever touched. */
#pragma once

#include <stddef.h>

/* As cw_alloc. */
void *cw_reserve(size_t count, size_t size) __attribute__((returns_nonnull));
/* Takes the count and the size with which it was reserved. */
void cw_release(void *memory, size_t count, size_t size);
