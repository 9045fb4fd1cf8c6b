/* Values on the wire. Both sides know the type, so only PYTHON values carry tags. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/error.h"
#include "common/schema/value.h"

/* Whether the value is of the type and within CW_MAX_VALUE_DEPTH. The error says which part is
 * wrong. Encoding requires a value that passes. */
bool cw_value_check(const cw_type *type, const cw_value *value, cw_error *error);

size_t cw_value_encoded_size(const cw_type *type, const cw_value *value);
void cw_value_encode(const cw_type *type, const cw_value *value, cw_buffer *out);

/* Safe on hostile bytes: time and memory are linear in the input, and the result passes
 * cw_value_check. On bad input it fails the reader and returns None. The caller frees it. */
cw_value cw_value_decode(const cw_type *type, cw_reader *reader);
