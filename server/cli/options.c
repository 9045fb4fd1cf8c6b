#include "server/cli/options.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/core/alloc.h"
#include "common/core/buffer.h"
#include "common/core/text.h"
#include "server/cli/commands.h"

static void print_error(const char *command, const char *format, va_list arguments) {
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    char *shown = cw_printable(message, strlen(message));
    fprintf(stderr, "cellwright %s: %s\n", command, shown);
    free(shown);
}

int cw_usage_error(const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(command, format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try `cellwright %s --help`.\n", command);
    return CW_EXIT_USAGE;
}

int cw_command_error(const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(command, format, arguments);
    va_end(arguments);
    return CW_EXIT_FAILED;
}

int cw_logged_error(const cw_log *log, int status, const char *command, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (log && log->write) {
        cw_log_write(log, CW_LOG_ERROR, "%s", message);
        return status;
    }
    return status == CW_EXIT_USAGE ? cw_usage_error(command, "%s", message)
                                   : cw_command_error(command, "%s", message);
}

const char *cw_environment_or(const char *variable, const char *fallback) {
    const char *value = getenv(variable);
    return value && *value ? value : fallback;
}

typedef struct parser {
    const char *command;
    const cw_option *options, *end;
    const cw_option *operand; /* the next one to fill, or `end` */
    char **words;             /* those not yet read */
    int word_count;
} parser;

static bool is_operand(const cw_option *option) {
    return option->name[0] != '-';
}

static void print_help(const parser *state, const char *description) {
    printf("usage: cellwright %s [OPTION...]", state->command);
    for (const cw_option *option = state->options; option < state->end; option++) {
        if (is_operand(option)) {
            printf(" %s", option->name);
        }
    }
    printf("\n\n%s\n\n", description);
    for (const cw_option *option = state->options; option < state->end; option++) {
        char *label =
            cw_format("%s %s", option->name, option->value_name ? option->value_name : "");
        printf("  %-22s %s\n", label, option->help ? option->help : "");
        free(label);
    }
    printf("  %-22s %s\n", "--help", "print this");
}

static bool store_number(const parser *state, const cw_option *option, const char *text) {
    char *end;
    errno = 0;
    uint64_t integer = option->integer ? strtoull(text, &end, 10) : 0;
    double number = option->integer ? (double)integer : strtod(text, &end);
    bool is_number = end != text && !*end && !errno && isfinite(number) &&
                     !(option->integer && strchr(text, '-'));
    if (!is_number || number < option->minimum || (option->maximum && number > option->maximum)) {
        char most[48] = " up";
        if (option->maximum) {
            snprintf(most, sizeof most, " to %.15g", option->maximum);
        }
        cw_usage_error(state->command, "%s must be a %snumber from %.15g%s, not '%s'", option->name,
                       option->integer ? "whole " : "", option->minimum, most, text);
        return false;
    }
    if (option->integer) {
        *option->integer = integer;
    } else {
        *option->number = number;
    }
    return true;
}

static bool store(const parser *state, const cw_option *option, const char *value) {
    if (option->is_given) {
        *option->is_given = true;
    }
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
    } else if (!option->words) {
        return store_number(state, option, value);
    } else if (option->words->count < CW_COUNT_OF(option->words->items)) {
        option->words->items[option->words->count++] = value;
    } else {
        cw_usage_error(state->command, "%s may be given at most %zu times", option->name,
                       option->words->count);
        return false;
    }
    return true;
}

static const cw_option *next_operand(const parser *state, const cw_option *from) {
    while (from < state->end && !is_operand(from)) {
        from++;
    }
    return from;
}

static bool read_operand(parser *state, const char *word) {
    const cw_option *operand = state->operand;
    if (operand == state->end) {
        cw_usage_error(state->command, "unexpected argument '%s'", word);
        return false;
    }
    if (!operand->words) {
        state->operand = next_operand(state, operand + 1);
    }
    return store(state, operand, word);
}

static bool read_option(parser *state, const char *word) {
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : NULL;
    const cw_option *option = state->options;
    while (option < state->end &&
           (strncmp(option->name, word, length) != 0 || option->name[length])) {
        option++;
    }
    if (option == state->end) {
        cw_usage_error(state->command, "unknown option '%.*s'", (int)length, word);
        return false;
    }
    if (option->flag && value) {
        cw_usage_error(state->command, "%s takes no value", option->name);
        return false;
    }
    if (!option->flag && !value) {
        if (!state->word_count) {
            cw_usage_error(state->command, "%s needs a value", option->name);
            return false;
        }
        state->word_count--;
        value = *state->words++;
    }
    return store(state, option, value);
}

bool cw_parse_options(int argc, char **argv, const char *description, const cw_option *options,
                      size_t option_count, int *status) {
    parser state = {.command = argv[0],
                    .options = options,
                    .end = options + option_count,
                    .words = argv + 1,
                    .word_count = argc - 1};
    state.operand = next_operand(&state, options);
    *status = CW_EXIT_USAGE;
    bool takes_options = true;
    while (state.word_count) {
        state.word_count--;
        const char *word = *state.words++;
        bool is_option = takes_options && word[0] == '-' && word[1];
        if (is_option && (!strcmp(word, "--help") || !strcmp(word, "-h"))) {
            print_help(&state, description);
            *status = CW_EXIT_OK;
            return false;
        }
        if (is_option && !strcmp(word, "--")) {
            takes_options = false;
        } else if (!(is_option ? read_option(&state, word) : read_operand(&state, word))) {
            return false;
        }
    }
    const cw_option *left = state.operand;
    if (left < state.end && left->name[0] != '[' && !(left->words && left->words->count)) {
        cw_usage_error(state.command, "%s is missing", left->name);
        return false;
    }
    *status = CW_EXIT_OK;
    return true;
}

char *cw_shell_word(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";
    char *shown = cw_printable(text, strlen(text));
    if (!shown[strspn(shown, plain)]) {
        return shown;
    }
    cw_buffer word = {0};
    for (const char *next = shown; *next; next++) {
        cw_write_bytes(&word, *next == '\'' ? "'\\''" : next, *next == '\'' ? 4 : 1);
    }
    char *quoted = cw_format("'%.*s'", (int)word.size, (const char *)word.data);
    cw_buffer_free(&word);
    free(shown);
    return quoted;
}
