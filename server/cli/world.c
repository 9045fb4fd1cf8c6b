#include "server/cli/world.h"

#include "common/script/helper.h"
#include "common/script/report.h"
#include "common/script/settings_loader.h"
#include "common/script/watchdog.h"
#include "server/cli/commands.h"

void cw_print_problems(const cw_problems *problems) {
    for (uint32_t i = 0; i < problems->list.count; i++) {
        char *text = cw_problem_text(&problems->list.items[i]);
        fprintf(stderr, "%s\n", text);
        free(text);
    }
    uint32_t left_out = problems->errors + problems->warnings - problems->list.count;
    if (left_out) {
        fprintf(stderr, "... and %u more\n", left_out);
    }
}

void cw_log_problems(const cw_log *log, const cw_problems *problems) {
    if (!log || !log->write) {
        cw_print_problems(problems);
        return;
    }
    for (uint32_t i = 0; i < problems->list.count; i++) {
        const cw_problem *problem = &problems->list.items[i];
        char *text = cw_problem_text(problem);
        cw_log_write(log, problem->severity == CW_SEVERITY_ERROR ? CW_LOG_ERROR : CW_LOG_WARNING,
                     "%s", text);
        free(text);
    }
}

int cw_status_of_problems(const cw_problems *problems) {
    for (uint32_t i = 0; i < problems->list.count; i++) {
        const cw_problem *problem = &problems->list.items[i];
        if (problem->severity == CW_SEVERITY_ERROR && !strcmp(problem->file, "--set")) {
            return CW_EXIT_USAGE;
        }
    }
    return problems->errors ? CW_EXIT_FAILED : CW_EXIT_OK;
}

int cw_status_of_refusal(const cw_log *log, const char *command, PyObject *refusal) {
    if (!refusal) {
        cw_error error;
        cw_fail_with_exception(&error);
        return cw_logged_error(log, CW_EXIT_FAILED, command, "%s", error.message);
    }
    char *text = refusal == Py_None ? NULL : cw_copy_text(refusal);
    int status = text ? cw_logged_error(log, CW_EXIT_FAILED, command, "%s", text) : CW_EXIT_OK;
    free(text);
    Py_DECREF(refusal);
    return status;
}

static void use_virtual_environment(const cw_world *world, cw_problems *problems) {
    const char *root = world->schema->root;
    PyObject *found =
        cw_call_helper("packages", "use_environment", "(NN)", PyUnicode_DecodeFSDefault(root),
                       PyUnicode_DecodeFSDefault(world->settings.script.venv));
    if (found) {
        cw_add_problems(problems, found);
        cw_host_share_paths(world->host);
        Py_DECREF(found);
    } else {
        cw_add_exception(problems, root);
    }
}

/* The value of the last `--set extends=...`, or NULL. The caller frees it. */
static char *find_extends(const cw_words *assignments) {
    for (size_t i = assignments ? assignments->count : 0; i--;) {
        int start = 0;
        sscanf(assignments->items[i], " extends = %n", &start);
        if (start) {
            const char *text = assignments->items[i] + start;
            text += strspn(text, "\"'");
            return cw_copy_bytes(text, strcspn(text, "\"' "));
        }
    }
    return NULL;
}

cw_schema *cw_world_read_schema(const char *path, const cw_words *assignments,
                                bool tolerates_errors, cw_problems *problems) {
    char *extends = find_extends(assignments);
    cw_schema_options options = {.extends = extends, .tolerates_errors = tolerates_errors};
    cw_schema *schema = cw_schema_load_with(path, options, problems);
    free(extends);
    return schema;
}

void cw_world_configure(cw_world *world, const cw_words *assignments, cw_problems *problems) {
    cw_error error;
    world->host = cw_start_python(&error);
    if (!world->host) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, "cellwright", 0, "%s", error.message);
        return;
    }
    cw_overrides overrides = {0};
    if (assignments) {
        overrides = (cw_overrides){assignments->items, assignments->count, NULL};
    }
    cw_settings_load(&world->settings, world->schema, overrides, problems);
    use_virtual_environment(world, problems);
    cw_watchdog_set_limit(cw_host_main(world->host)->watchdog, world->settings.script.time_limit);
}

int cw_world_open(cw_world *world, const char *path, const cw_words *assignments) {
    cw_problems problems = {0};
    *world = (cw_world){.schema = cw_world_read_schema(path, assignments, false, &problems)};
    if (world->schema) {
        cw_world_configure(world, assignments, &problems);
    }
    cw_print_problems(&problems);
    int status = cw_status_of_problems(&problems);
    cw_problems_free(&problems);
    if (status != CW_EXIT_OK) {
        cw_world_close(world);
    }
    return status;
}

void cw_world_close(cw_world *world) {
    cw_host_stop(world->host);
    if (world->schema) {
        cw_schema_free(world->schema);
    }
    *world = (cw_world){0};
}
