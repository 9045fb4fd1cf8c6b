/* The figures of docs/limits.md. Tests name a row, and never repeat its figure. */
#pragma once

#include <stdint.h>

#include "tests/unit/support/suite.h"

/* Sets `size` to the limit, and then to one more. */
#define BOTH_SIDES(size, is_within, row)                                                           \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): declarations */                                 \
    for (uint32_t size = limit(row), is_within = 1; is_within <= 1; size++, is_within--)

/* Aborts if there is no such row. */
uint32_t limit(const char *row);
/* The caller frees it. */
char *repeated(const char *before, const char *piece, size_t count, const char *after);
