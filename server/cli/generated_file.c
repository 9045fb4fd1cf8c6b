#include "server/cli/generated_file.h"

#include <errno.h>

#include "common/source/files.h"
#include "server/cli/commands.h"
#include "server/cli/options.h"

int cw_write_generated(const char *folder, const char *name, void (*write)(FILE *, const void *),
                       const void *content) {
    cw_error error;
    if (!cw_make_folders(folder, &error)) {
        return cw_command_error("generate", "%s", error.message);
    }
    char *path = cw_format("%s/%s", folder, name);
    FILE *out = fopen(path, "w");
    bool is_written = out != NULL;
    if (out) {
        write(out, content);
        is_written = !ferror(out);
        is_written = fclose(out) == 0 && is_written;
    }
    int status = is_written
                     ? CW_EXIT_OK
                     : cw_command_error("generate", "cannot write %s: %s", path, strerror(errno));
    if (is_written) {
        puts(path);
    }
    free(path);
    return status;
}
