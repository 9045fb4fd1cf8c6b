/* What `client` and `bots` share: their options, and running a crowd until it is time to stop. */
#pragma once

#include "server/cli/crowd.h"

#include "server/cli/commands.h"
#include "server/cli/options.h"

typedef struct cw_visit {
    /* From the command line. */
    const char *command, *world, *address, *key;
    double seconds; /* 0 to run until a signal comes */
    cw_words assignments;
    cw_credentials credentials;
    bool is_json, has_no_scripts, is_name_given;

    /* The command sets `count`, `name`, `is_numbered`, `frames_per_second`, `on_client` and
     * `context`. These two are optional, and get that context. */
    cw_crowd_config crowd;
    void (*on_sample)(void *context, const cw_crowd *crowd);   /* ten times a second */
    void (*on_stopping)(void *context, const cw_crowd *crowd); /* once, before the logouts */

    bool wants_to_stop; /* a callback may set it */
} cw_visit;

#define CW_VISIT_OPTIONS(visit)                                                                    \
    {"WORLD", .text = &(visit)->world, .help = "the world's folder"},                              \
        {"--connect", "HOST:PORT", .text = &(visit)->address,                                      \
         .help = "the server, or gateways with commas (default " CW_DEFAULT_ADDRESS ")"},          \
        {"--key", "KEY", .text = &(visit)->key,                                                    \
         .help = "the server's public key, from `cellwright key`; optional on loopback"},          \
        {"--seconds",                                                                              \
         "N",                                                                                      \
         .number = &(visit)->seconds,                                                              \
         .minimum = 0.001,                                                                         \
         .maximum = 1e9,                                                                           \
         .help = "log out after this long"},                                                       \
        CW_CREDENTIAL_OPTIONS(&(visit)->credentials), CW_OPTION_SET(&(visit)->assignments),        \
        CW_OPTION_JSON(&(visit)->is_json)

/* Returns an exit status, which is CW_EXIT_OK if the crowd ran, whatever became of its clients. */
int cw_visit_run(cw_visit *visit);
