/* A line of progress on standard error, for a command that may take long. It shows only on a
 * terminal, so that pipes and logs stay clean. A zeroed one is ready. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cw_progress {
    uint64_t last_drawn; /* in nanoseconds */
    bool is_shown;
} cw_progress;

/* Call it as often as is handy: it draws ten times a second at most. A total of 0 is unknown. */
void cw_progress_show(cw_progress *progress, const char *step, uint64_t done, uint64_t total);
/* Draws at once, for a step whose length is unknown. */
void cw_progress_begin_step(cw_progress *progress, const char *step);
/* A whole line that stays, on a terminal alone. */
void cw_progress_announce(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Clears the line, before anything else is printed. */
void cw_progress_end(cw_progress *progress);
