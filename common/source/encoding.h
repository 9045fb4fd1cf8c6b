/* Turning text, however an editor saved it, into UTF-8. */
#pragma once

#include "common/core/buffer.h"

/* As UTF-8. What is not a character becomes U+FFFD. */
void cw_write_code_point(cw_buffer *out, uint32_t code);
/* Fills an empty buffer: UTF-16 and UTF-32 are converted, a BOM is dropped, and every line ends in
 * LF. Other bytes are copied, so the result may still need cw_convert_latin1. */
void cw_decode_text(cw_bytes bytes, cw_buffer *text);
/* From Windows-1252, the superset of Latin-1 that editors really write. Returns the first line that
 * is not ASCII. */
uint32_t cw_convert_latin1(cw_buffer *text);
