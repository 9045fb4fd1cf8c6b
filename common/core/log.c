#include "common/core/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/core/buffer.h"
#include "common/core/text.h"

enum {
    MAX_ENTRY_SIZE = 16384
};

static void write_indented(cw_buffer *out, const char *text) {
    for (;;) {
        size_t length = strcspn(text, "\n");
        char *line = cw_printable(text, length);
        cw_write_bytes(out, line, strlen(line));
        free(line);
        if (!text[length] || !text[length + 1]) {
            break;
        }
        cw_write_bytes(out, "\n    ", 5);
        text += length + 1;
    }
    cw_write_u8(out, 0);
}

void cw_log_write(const cw_log *log, cw_log_level level, const char *format, ...) {
    static const char *const names[] = {"info", "warning", "error"};
    if (log && level < log->minimum) {
        return;
    }
    char raw[MAX_ENTRY_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    cw_buffer message = {0};
    write_indented(&message, raw);
    if (log && log->write) {
        log->write(log->context, level, (const char *)message.data);
    } else {
        fprintf(stderr, "%s: %s\n", names[level], (const char *)message.data);
    }
    cw_buffer_free(&message);
}
