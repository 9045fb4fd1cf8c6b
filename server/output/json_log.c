#include "server/output/json_log.h"

#include <string.h>
#include <time.h>

#include "common/core/alloc.h"
#include "server/output/json.h"

/* In JSON no line can pass for an entry, so the indentation that guards against that can go. */
static char *unindented(const char *message) {
    char *copy = cw_copy_string(message), *end = copy;
    while (*message) {
        *end++ = *message;
        message += strncmp(message, "\n    ", 5) == 0 ? 5 : 1;
    }
    *end = 0;
    return copy;
}

void cw_write_json_entry(void *unused, cw_log_level level, const char *message) {
    (void)unused;
    static const char *const names[] = {"info", "warning", "error"};
    struct timespec now;
    struct tm parts;
    char date[32], *line = NULL;
    size_t size = 0;
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    /* Standard error has no buffer, and an entry must reach it in one write. */
    FILE *out = open_memstream(&line, &size);
    if (!out) {
        return;
    }
    fprintf(out, "{\"time\": \"%s.%03ldZ\", \"level\": \"%s\", \"message\": ", date,
            now.tv_nsec / 1000000, names[level]);
    char *text = unindented(message);
    cw_json_write_string(out, text);
    free(text);
    fputs("}\n", out);
    fclose(out);
    fwrite(line, 1, size, stderr);
    free(line);
}
