#include "server/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    if (progress->is_shown && total) {
        fprintf(stderr, CLEAR_LINE "%s: %" PRIu64 " of %" PRIu64 " (%" PRIu64 "%%)", step, done,
                total, 100 * done / total);
    } else if (progress->is_shown) {
        fprintf(stderr, CLEAR_LINE "%s: %" PRIu64, step, done);
    }
}

void cw_progress_end(cw_progress *progress) {
    if (progress->is_shown) {
        fputs(CLEAR_LINE, stderr);
    }
    *progress = (cw_progress){0};
}
