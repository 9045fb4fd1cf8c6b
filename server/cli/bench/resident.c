#include "server/cli/bench/resident.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double cw_resident_bytes(pid_t process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    FILE *file = fopen(path, "r");
    if (!file) {
        return NAN;
    }
    double kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (!strncmp(line, "RssAnon:", 8) || !strncmp(line, "RssFile:", 8)) {
            kibibytes += strtod(line + 8, NULL);
        }
    }
    fclose(file);
    return kibibytes * 1024;
}
