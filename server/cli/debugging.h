/* --debug: a debugger for the cell's scripts. */
#pragma once

#include "server/cli/world.h"

typedef struct cw_debug_options {
    uint64_t port;
    bool is_wanted, waits;
} cw_debug_options;

#define CW_OPTION_DEBUG(debug, text)                                                               \
    {                                                                                              \
        "--debug", "PORT", .integer = &(debug)->port, .maximum = UINT16_MAX,                       \
                           .is_given = &(debug)->is_wanted, .help = (text)                         \
    }

/* Does nothing unless it is wanted. Returns an exit status. */
int cw_start_debugging(const cw_world *world, cw_debug_options options, const cw_log *log,
                       const char *command);
