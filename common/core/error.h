/* How bad input is reported: one message for a call that failed, or a list of problems for a
 * loader that goes on to find them all. Broken invariants assert instead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/core/array.h"

typedef struct cw_error {
    char message[1024];
} cw_error;

/* Returns false, for `return cw_fail(error, ...)`. `error` may be NULL. */
bool cw_fail(cw_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Where something is written. */
typedef struct cw_source {
    const char *file;
    uint32_t line;
} cw_source;

typedef enum cw_severity {
    CW_SEVERITY_WARNING,
    CW_SEVERITY_ERROR,
} cw_severity;

typedef struct cw_problem {
    cw_severity severity;
    char *file;
    uint32_t line; /* 0 for the file as a whole */
    char *message;
} cw_problem;

enum {
    CW_MAX_PROBLEMS = 1000
};

/* A zeroed list is empty. It keeps the first CW_MAX_PROBLEMS of each severity, and counts all. */
typedef struct cw_problems {
    CW_ARRAY(cw_problem) list;
    uint32_t errors, warnings;
} cw_problems;

/* A problem that is already in the list is not added again. */
void cw_problems_add(cw_problems *problems, cw_severity severity, const char *file, uint32_t line,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));
void cw_problems_free(cw_problems *problems);
/* "file:line: error: message", with control characters escaped. The caller frees it. */
char *cw_problem_text(const cw_problem *problem);
