#include "server/node/reload.h"

#include "common/schema/compare.h"
#include "common/script/reload.h"
#include "server/node/joint_reload.h"

/* The definitions as they now are, which also say where the scripts are. NULL if they differ. */
static cw_schema *read_definitions(const cw_node *node, cw_problems *problems) {
    const cw_schema *running = node->schema;
    cw_schema_options options = {.extends = running->stock_scripts ? "stock" : ""};
    cw_problems found = {0};
    cw_schema *fresh = cw_schema_load_with(running->root, options, &found);
    for (uint32_t i = 0; i < found.list.count; i++) {
        const cw_problem *problem = &found.list.items[i];
        if (problem->severity == CW_SEVERITY_ERROR) {
            cw_problems_add(problems, CW_SEVERITY_ERROR, problem->file, problem->line,
                            "%s; mend the definitions, and restart the server if they differ",
                            problem->message);
        }
    }
    cw_problems_free(&found);
    if (fresh && !cw_has_base_scripts(running) && cw_has_base_scripts(fresh)) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, fresh->script_folder[CW_ROLE_BASE], 0,
                        "the world had no base scripts when it started, so restart the server");
    } else if (fresh) {
        cw_schemas_agree(running, fresh, "so restart the server", problems);
    }
    if (fresh && problems->errors) {
        cw_schema_free(fresh);
        return NULL;
    }
    return fresh;
}

static void replace_scripts(cw_node *node, const cw_schema *fresh, bool is_trial,
                            cw_problems *problems) {
    if (node->runtime) {
        cw_runtime_stage(node->runtime, fresh, problems);
    }
    if (node->base) {
        cw_base_runtime_stage(node->base, fresh, problems);
    }
    bool adopts = !problems->errors && !is_trial;
    if (node->runtime) {
        cw_runtime_settle(node->runtime, adopts, problems);
    }
    if (node->base) {
        cw_base_runtime_settle(node->base, adopts, problems);
    }
}

/* Logs the problems, and returns the errors, one to a line. The caller frees it. */
static char *report(const cw_node *node, const cw_problems *problems) {
    cw_buffer errors = {0};
    for (uint32_t i = 0; i < problems->list.count; i++) {
        char *line = cw_problem_text(&problems->list.items[i]);
        bool is_error = problems->list.items[i].severity == CW_SEVERITY_ERROR;
        cw_log_write(node->log, is_error ? CW_LOG_ERROR : CW_LOG_WARNING, "reload: %s", line);
        if (is_error) {
            cw_write_bytes(&errors, "\n", errors.size > 0);
            cw_write_bytes(&errors, line, strlen(line));
        }
        free(line);
    }
    cw_write_u8(&errors, 0);
    return (char *)errors.data;
}

static bool take_requests(const cw_node *node) {
    bool is_asked = cw_take_reload_request(node->interpreter);
    return (node->base && cw_take_reload_request(cw_base_runtime_interpreter(node->base))) ||
           is_asked;
}

/* Returns the errors, which are empty if there were none. The caller frees them. */
static char *attempt(cw_node *node, bool is_trial) {
    take_requests(node);
    cw_problems problems = {0};
    cw_schema *fresh = read_definitions(node, &problems);
    if (fresh) {
        replace_scripts(node, fresh, is_trial, &problems);
        cw_schema_free(fresh);
    }
    /* A script that asks as it is imported would otherwise never stop being reloaded. */
    take_requests(node);
    char *errors = is_trial && !problems.errors ? cw_copy_string("") : report(node, &problems);
    cw_problems_free(&problems);
    return errors;
}

void cw_node_announce_reload(cw_node *node, const char *refusal) {
    cw_log_write(node->log, refusal ? CW_LOG_WARNING : CW_LOG_INFO, "%s",
                 refusal ? "the old scripts are still running" : "the scripts were reloaded");
    if (node->runtime) {
        cw_runtime_announce(node->runtime, refusal);
    }
    if (node->base) {
        cw_base_runtime_announce(node->base, refusal);
    }
}

char *cw_node_try_reload(cw_node *node) {
    return attempt(node, true);
}

bool cw_node_reload(cw_node *node) {
    char *errors = attempt(node, false);
    bool is_done = !*errors;
    cw_node_announce_reload(node, is_done ? NULL : errors);
    free(errors);
    return is_done;
}

void cw_node_reload_everywhere(cw_node *node) {
    if (node->member.cluster) {
        cw_joint_reload_start(node->member.commons.reload);
    } else {
        cw_node_reload(node);
    }
}

void cw_node_reload_if_asked(cw_node *node) {
    if (take_requests(node)) {
        cw_node_reload_everywhere(node);
    }
}
