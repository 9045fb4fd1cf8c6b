#include "server/cli/bench/process_cpu.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STATE = 3,
    PARENT = 4,
    CHILDREN_USER_TIME = 16,
    CHILDREN_SYSTEM_TIME = 17,
};

double cw_cpu_of_process(pid_t process) {
    clockid_t clock;
    struct timespec used;
    if (!process || clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used)) {
        return 0;
    }
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static long long read_field(const char *path, int field) {
    char line[1024] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = 0;
        fclose(file);
    }
    /* The name before it may hold anything. */
    const char *next = strrchr(line, ')');
    for (int i = STATE; next && i <= field; i++) {
        next = strchr(next + 1, ' ');
    }
    return next ? strtoll(next, NULL, 10) : 0;
}

double cw_cpu_of_family(pid_t parent) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)parent);
    long long ended = read_field(path, CHILDREN_USER_TIME) + read_field(path, CHILDREN_SYSTEM_TIME);
    double seconds = cw_cpu_of_process(parent) + (double)ended / (double)sysconf(_SC_CLK_TCK);
    glob_t all;
    if (glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &all) != 0) {
        return seconds;
    }
    for (size_t i = 0; i < all.gl_pathc; i++) {
        if (read_field(all.gl_pathv[i], PARENT) == parent) {
            seconds +=
                cw_cpu_of_process((pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10));
        }
    }
    globfree(&all);
    return seconds;
}
