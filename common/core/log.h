/* A log is a value that callers pass down. A NULL or zeroed one writes to standard error. */
#pragma once

typedef enum cw_log_level {
    CW_LOG_INFO,
    CW_LOG_WARNING,
    CW_LOG_ERROR,
} cw_log_level;

typedef struct cw_log {
    /* `message` is printable. Lines after its first are indented, so none can pass for an entry. */
    void (*write)(void *context, cw_log_level level, const char *message);
    void *context;
    cw_log_level minimum;
} cw_log;

void cw_log_write(const cw_log *log, cw_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
