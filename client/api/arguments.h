/* Turning what a caller has built into values of declared types. */
#pragma once

#include "client/include/cellwright/client.h"
#include "common/core/error.h"
#include "common/schema/value.h"

/* The list of everything that was added, or NULL if it was built wrongly. Accepts NULL. */
const cw_value *cw_arguments_list(const cw_arguments *arguments, cw_error *error);

/* A checked copy of `given` in the form that the type needs: an integer may become a float, a list
 * a vector or a tuple, and a dict a FIXED_DICT. The caller frees it; on failure it is None. */
bool cw_argument_convert(const cw_type *type, const cw_value *given, cw_value *out,
                         cw_error *error);
