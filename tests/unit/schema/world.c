#include "tests/unit/schema/world.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

cw_schema *load_files(cw_problems *problems, const char *const *files) {
    char root[] = "/tmp/cellwright-defs-XXXXXX";
    if (!mkdtemp(root)) {
        abort();
    }
    CW_ARRAY(char *) made = {0};
    for (; *files; files += 2) {
        char *path = cw_format("%s/%s", root, files[0]);
        for (char *slash = path + sizeof root; (slash = strchr(slash, '/')); slash++) {
            cw_array_push(&made, cw_copy_bytes(path, (size_t)(slash - path)));
            mkdir(made.items[made.count - 1], 0700);
        }
        FILE *file = files[1] ? fopen(path, "wb") : NULL;
        if (file) {
            fputs(files[1], file);
            fclose(file);
        } else {
            mkfifo(path, 0600);
        }
        cw_array_push(&made, path);
    }
    cw_problems_free(problems);
    cw_schema *schema = cw_schema_load(root, problems);
    while (made.count) {
        char *path = cw_array_pop(&made);
        remove(path);
        free(path);
    }
    cw_array_free(&made);
    remove(root);
    return schema;
}

bool has_problem(const cw_problems *problems, const char *text) {
    bool is_found = false;
    for (uint32_t i = 0; i < problems->list.count; i++) {
        char *line = cw_problem_text(&problems->list.items[i]);
        is_found |= strstr(line, text) != NULL;
        free(line);
    }
    return is_found;
}

cw_schema *load_clean_files(const char *const *files) {
    cw_problems problems = {0};
    cw_schema *schema = load_files(&problems, files);
    for (uint32_t i = 0; i < problems.list.count; i++) {
        printf("\n%s\n", problems.list.items[i].message);
    }
    CU_ASSERT_EQUAL(problems.list.count, 0);
    cw_problems_free(&problems);
    return schema;
}
