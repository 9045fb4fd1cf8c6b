#include "common/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/core/text.h"

bool cw_fail(cw_error *error, const char *format, ...) {
    if (error) {
        /* The arguments may point into the old message, to add context to it. */
        cw_error next;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(next.message, sizeof next.message, format, arguments);
        va_end(arguments);
        *error = next;
    }
    return false;
}

static bool is_listed(const cw_problems *problems, const char *file, uint32_t line,
                      const char *message) {
    for (uint32_t i = 0; i < problems->list.count; i++) {
        const cw_problem *known = &problems->list.items[i];
        if (known->line == line && !strcmp(known->message, message) && !strcmp(known->file, file)) {
            return true;
        }
    }
    return false;
}

void cw_problems_add(cw_problems *problems, cw_severity severity, const char *file, uint32_t line,
                     const char *format, ...) {
    cw_error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    if (is_listed(problems, file, line, text.message)) {
        return;
    }
    uint32_t *count = severity == CW_SEVERITY_ERROR ? &problems->errors : &problems->warnings;
    if (++*count <= CW_MAX_PROBLEMS) {
        cw_problem problem = {severity, cw_copy_string(file), line, cw_copy_string(text.message)};
        cw_array_push(&problems->list, problem);
    }
}

void cw_problems_free(cw_problems *problems) {
    for (uint32_t i = 0; i < problems->list.count; i++) {
        free(problems->list.items[i].file);
        free(problems->list.items[i].message);
    }
    cw_array_free(&problems->list);
    *problems = (cw_problems){0};
}

char *cw_problem_text(const cw_problem *problem) {
    const char *severity = problem->severity == CW_SEVERITY_ERROR ? "error" : "warning";
    char *raw = problem->line ? cw_format("%s:%u: %s: %s", problem->file, problem->line, severity,
                                          problem->message)
                              : cw_format("%s: %s: %s", problem->file, severity, problem->message);
    char *text = cw_printable(raw, strlen(raw));
    free(raw);
    return text;
}
