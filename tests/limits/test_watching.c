/* The files that are watched for a reload. A folder's listing is padded, to spare making them. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "common/source/files.h"
#include "server/cli/file_watch.h"
#include "tests/limits/page.h"

enum {
    MILLISECONDS_BETWEEN_LOOKS = 160 /* a little more than the watch's own */
};

static uint32_t padding, listed, warnings;

/* The linker's --wrap gives these names. */
__typeof__(readdir) __real_readdir, __wrap_readdir;

/* With padding, the folder lists that many hidden files, and then its script alone. */
struct dirent *__wrap_readdir(DIR *folder) {
    static struct dirent hidden = {.d_name = ".draft"}, script = {.d_name = "a.py"};
    if (!padding) {
        return __real_readdir(folder);
    }
    listed++;
    return listed <= padding ? &hidden : listed == padding + 1 ? &script : NULL;
}

static void count_warning(void *context, cw_log_level level, const char *message) {
    (void)context;
    warnings += level == CW_LOG_WARNING && strstr(message, "only the first");
}

/* Whether a new script is noticed, that many folders deep, counting the scripts' own. */
static bool notices_script(uint32_t depth) {
    char root[] = "/tmp/cellwright-watch-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(root) != NULL);
    char *folder = repeated(root, "/d", depth - 1, ""), *path = cw_format("%s/a.py", folder);
    CU_ASSERT(cw_make_folders(folder, NULL));
    cw_schema schema = {.scripts = root, .dialect = CW_DIALECT_KBENGINE};
    schema.script_folder[CW_ROLE_CLIENT] = "";
    cw_log log = {.write = count_warning};
    listed = warnings = 0;
    cw_file_watch *watch = cw_file_watch_create(&schema, &log);
    FILE *file = fopen(path, "w");
    CU_ASSERT(file && !fclose(file));

    uv_loop_t *loop = uv_default_loop();
    for (int looks = 0; looks < 2; looks++) {
        uv_sleep(looks ? MILLISECONDS_BETWEEN_LOOKS : 0);
        uv_update_time(loop);
        listed = 0;
        CU_ASSERT_FALSE(cw_file_watch_poll(watch, loop));
        uv_run(loop, UV_RUN_DEFAULT);
    }
    listed = 0;
    bool has_changed = cw_file_watch_poll(watch, loop);
    uv_run(loop, UV_RUN_DEFAULT);
    cw_file_watch_free(watch);
    while (remove(path) == 0 && strlen(path) > strlen(root)) {
        *strrchr(path, '/') = '\0';
    }
    free(path);
    free(folder);
    return has_changed;
}

static void test_nesting(void) {
    BOTH_SIDES(depth, is_within, "Nesting of watched folders") {
        CU_ASSERT_EQUAL(notices_script(depth), is_within);
    }
}

static void test_files(void) {
    BOTH_SIDES(count, is_within, "Files that are watched for a reload") {
        padding = count - 1;
        CU_ASSERT_EQUAL(notices_script(1), is_within);
        CU_ASSERT(is_within || warnings == 1);
    }
    padding = 0;
}

CW_TEST_MAIN(CW_TEST(test_nesting), CW_TEST(test_files))
