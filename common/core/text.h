/* Checking and showing text that came from outside. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Strict: no overlong forms, surrogates or code points beyond U+10FFFF. NUL is valid. */
bool cw_is_utf8(const void *bytes, size_t size);
/* Whether the bytes are UTF-8 with no control character. */
bool cw_is_printable(const void *bytes, size_t size);
/* A copy that is safe on one line of a terminal: control characters and bytes that are not UTF-8
 * become \xNN. The caller frees it. */
char *cw_printable(const void *bytes, size_t size);
