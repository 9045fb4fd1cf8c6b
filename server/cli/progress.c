#include "server/cli/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

#define REDRAW_NANOSECONDS 100000000
#define CLEAR_LINE "\r\033[K"

static bool can_redraw(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && !strcmp(kind, "dumb"));
}

void cw_progress_show(cw_progress *progress, const char *step, uint64_t done, uint64_t total) {
    uint64_t now = uv_hrtime();
    if (now - progress->last_drawn < REDRAW_NANOSECONDS) {
        return;
    }
    progress->last_drawn = now;
    progress->is_shown = can_redraw();
    if (!progress->is_shown) {
        return;
    }
    char line[256];
    if (total) {
        snprintf(line, sizeof line, "%s: %" PRIu64 " of %" PRIu64 " (%" PRIu64 "%%)", step, done,
                 total, 100 * done / total);
    } else {
        snprintf(line, sizeof line, done ? "%s: %" PRIu64 : "%s", step, done);
    }
    /* It fills the row, so that whatever a script prints meanwhile starts on a fresh one. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int width = size.ws_col ? size.ws_col : (int)strlen(line);
    fprintf(stderr, CLEAR_LINE "%-*.*s", width, width, line);
}

void cw_progress_begin_step(cw_progress *progress, const char *step) {
    progress->last_drawn = 0;
    cw_progress_show(progress, step, 0, 0);
}

void cw_progress_announce(const char *format, ...) {
    if (isatty(STDERR_FILENO)) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(stderr, format, arguments);
        va_end(arguments);
    }
}

void cw_progress_end(cw_progress *progress) {
    if (progress->is_shown) {
        fputs(CLEAR_LINE, stderr);
    }
    *progress = (cw_progress){0};
}
