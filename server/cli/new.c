#include "server/cli/world.h"

#include <dirent.h>
#include <sys/stat.h>

#include "server/cli/commands.h"
#include "server/cli/generate_stubs.h"

static const struct dirent *next_entry(DIR *folder) {
    const struct dirent *entry;
    do {
        entry = readdir(folder);
    } while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")));
    return entry;
}

static bool fail_on(cw_error *error, const char *action, const char *path) {
    return cw_fail(error, "cannot %s %s: %s", action, path, strerror(errno));
}

static bool make_empty_folder(const char *path, cw_error *error) {
    char *parent = cw_copy_string(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, 0777); /* if this matters, the last one fails too */
        *slash = '/';
    }
    free(parent);
    if (mkdir(path, 0777) != 0 && errno != EEXIST) {
        return fail_on(error, "create", path);
    }
    DIR *folder = opendir(path);
    if (!folder) {
        return fail_on(error, "use", path);
    }
    bool is_empty = !next_entry(folder);
    closedir(folder);
    return is_empty || cw_fail(error, "%s is not empty; name a new or empty folder", path);
}

static bool copy_file(const char *from, const char *to, cw_error *error) {
    FILE *in = fopen(from, "rb");
    if (!in) {
        return fail_on(error, "read", from);
    }
    FILE *out = fopen(to, "wbx");
    bool ok = out != NULL;
    char block[4096];
    for (size_t size; ok && (size = fread(block, 1, sizeof block, in));) {
        ok = fwrite(block, 1, size, out) == size;
    }
    ok = (out && fclose(out) == 0 && ok) || fail_on(error, "write", to);
    ok = ok && (!ferror(in) || fail_on(error, "read", from));
    fclose(in);
    return ok;
}

static bool copy_folder(const char *from, const char *to, cw_error *error) {
    DIR *folder = opendir(from);
    if (!folder) {
        return fail_on(error, "read", from);
    }
    bool ok = make_empty_folder(to, error);
    for (const struct dirent *entry; ok && (entry = next_entry(folder));) {
        char *source = cw_format("%s/%s", from, entry->d_name);
        char *target = cw_format("%s/%s", to, entry->d_name);
        struct stat status;
        bool is_folder = stat(source, &status) == 0 && S_ISDIR(status.st_mode);
        ok = is_folder ? copy_folder(source, target, error) : copy_file(source, target, error);
        free(target);
        free(source);
    }
    closedir(folder);
    return ok;
}

int cw_command_new(int argc, char **argv) {
    const char *path = NULL;
    const cw_option options[] = {
        {"DIR", .text = &path, .help = "a folder that is empty or does not exist yet"},
    };
    int status;
    if (!cw_parse_options(argc, argv, "Writes a small working world, with a test.", options,
                          CW_COUNT_OF(options), &status)) {
        return status;
    }
    cw_error error;
    char *share = cw_find_share_folder(&error);
    char *template = share ? cw_format("%s/template", share) : NULL;
    bool ok = template && copy_folder(template, path, &error);
    free(template);
    free(share);
    if (!ok) {
        return cw_command_error(argv[0], "%s", error.message);
    }
    cw_world world;
    status = cw_world_open(&world, path, NULL);
    if (status == CW_EXIT_OK) {
        status = cw_refresh_stubs(&world, argv[0]);
        cw_world_close(&world);
    }
    printf("Wrote a world to %s. Its README.md says what to try next.\n", path);
    return status;
}
