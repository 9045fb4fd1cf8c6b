#pragma once

#include "common/schema/schema.h"

/* Whether they declare the same, whatever their comments, spacing and scripts. If not, adds an
 * error at the first difference in `fresh`, which ends with `advice`. */
bool cw_schemas_agree(const cw_schema *running, const cw_schema *fresh, const char *advice,
                      cw_problems *problems);
