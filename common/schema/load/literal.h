/* Reading Python literals as plain data. Nothing is evaluated. */
#pragma once

#include "common/core/buffer.h"
#include "common/schema/value.h"

/* Each leaves None in `value` when it fails; otherwise the caller frees it. */
bool cw_parse_literal(const char *text, cw_value *value);
/* Reads the decimal number that starts the text, in any locale. Returns its end, or NULL. */
const char *cw_parse_number(const char *text, cw_value *value);

/* Takes an INT, UINT or FLOAT. */
double cw_number_as_real(const cw_value *number);
