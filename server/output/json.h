/* Writing JSON. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* A quoted string. Bytes that are not UTF-8 become U+FFFD. */
void cw_json_write_text(FILE *out, const char *bytes, size_t size);
void cw_json_write_string(FILE *out, const char *string);
/* The shortest digits that read back as the same number; null if it is not finite. */
void cw_json_write_number(FILE *out, double number);
