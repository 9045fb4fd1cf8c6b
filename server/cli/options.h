/* Parsing a subcommand's arguments from a table, which also gives its --help:
 *
 *     const cw_option options[] = {
 *         {"WORLD", .text = &world, .help = "the world's folder"},
 *         {"--seconds", "N", .number = &seconds, .maximum = 1e9, .help = "stop after this long"},
 *         CW_OPTION_SET(&assignments),
 *         CW_OPTION_JSON(&json),
 *     };
 *     int status;
 *     if (!cw_parse_options(argc, argv, "Runs a world.", options, CW_COUNT_OF(options), &status)) {
 *         return status;
 *     }
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/core/log.h"

/* Some of the arguments, in order. It needs no freeing. */
typedef struct cw_words {
    const char *items[1024];
    size_t count;
} cw_words;

typedef struct cw_option {
    /* "--name" or "-k"; otherwise an operand, which is required unless it is written "[NAME]". */
    const char *name;
    const char *value_name; /* for an option that takes a value */
    const char *help;

    /* Exactly one of these says where the value goes. What is there already is the default. */
    bool *flag;
    const char **text;
    double *number;
    uint64_t *integer;
    cw_words *words; /* an option that repeats, or the remaining operands */

    double minimum, maximum; /* of a number or an integer; a maximum of 0 means none */
    bool *is_given;          /* optional */
} cw_option;

#define CW_OPTION_SET(assignments)                                                                 \
    { "--set", "KEY=VALUE", .words = (assignments), .help = "override a setting of world.toml" }
#define CW_OPTION_JSON(json)                                                                       \
    { "--json", .flag = (json), .help = "print results as JSON" }

/* False if the command should end now with `*status`: after --help, or after a wrong call. */
bool cw_parse_options(int argc, char **argv, const char *description, const cw_option *options,
                      size_t option_count, int *status);

/* For an option's default: the variable's value, unless it is unset or empty. */
const char *cw_environment_or(const char *variable, const char *fallback);

/* Each prints "cellwright COMMAND: message" to standard error, and returns the exit status. */
int cw_usage_error(const char *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int cw_command_error(const char *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Whichever of those gives `status`; or, if the log has a `write` of its own, an entry there. */
int cw_logged_error(const cw_log *log, int status, const char *command, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* As a shell would need it, for a command that people paste. The caller frees it. */
char *cw_shell_word(const char *text);
