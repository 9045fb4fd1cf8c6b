/* Reading world.toml. The table of settings is in common/python/_cellwright_host/settings.py. */
#pragma once

#include "common/script/host.h"

#include "common/script/settings.h"

/* What overrides the file, in this order. Either part may be absent. */
typedef struct cw_overrides {
    const char *const *assignments; /* "interest.radius=50", as --set gives them */
    size_t assignment_count;
    PyObject *values; /* {"interest.radius": 50} */
} cw_overrides;

/* Adds every problem, and returns false if it added an error; a bad setting keeps its default. A
 * problem with an override has "--set" or "settings" as its file. Works in any interpreter. */
bool cw_settings_load(cw_settings *settings, const cw_schema *schema, cw_overrides overrides,
                      cw_problems *problems);
