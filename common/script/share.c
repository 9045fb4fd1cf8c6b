/* Finding the files that are installed with the program. */
#include "common/script/host.h"

#include <uv.h>

char *cw_find_share_folder(cw_error *error) {
    char folder[4096];
    size_t size = sizeof folder;
    int status = uv_exepath(folder, &size);
    if (status < 0) {
        cw_fail(error, "cannot find this program's own path: %s", uv_strerror(status));
        return NULL;
    }
    /* A build tree has share/ beside the program, and an installation has it beside bin/. */
    char *slash;
    for (int level = 0; level < 2 && (slash = strrchr(folder, '/')); level++) {
        *slash = '\0';
        char *marker = cw_format("%s/share/cellwright/python/cellwright/__init__.py", folder);
        bool is_there = access(marker, R_OK) == 0;
        free(marker);
        if (is_there) {
            return cw_format("%s/share/cellwright", folder);
        }
    }
    cw_fail(error,
            "cannot find %s/share/cellwright; to move the program, use `cmake --install`, which "
            "copies that folder too",
            folder);
    return NULL;
}
