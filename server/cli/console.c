#include "server/cli/world.h"

#include "common/script/helper.h"
#include "common/script/report.h"
#include "server/admin/data_files.h"
#include "server/cli/commands.h"

typedef struct console_options {
    const char *admin, *data;
    cw_words words;
    bool json;
} console_options;

/* Python's own library has the line editor and the HTTP client. */
static int converse(const char *command, const console_options *given, const cw_address *address,
                    const cw_admin_token *token) {
    cw_error error;
    cw_host *host = cw_start_python(&error);
    if (!host) {
        return cw_command_error(command, "%s", error.message);
    }
    PyObject *words = PyList_New(0);
    for (size_t i = 0; i < given->words.count; i++) {
        cw_list_take(&words, PyUnicode_DecodeFSDefault(given->words.items[i]));
    }
    cw_address_text shown = cw_address_format(address);
    char *history = cw_format("%s/console.history", given->data);
    PyObject *result = cw_call_helper("console_client", "main", "(ssyNi)", shown.text, token->text,
                                      history, words, given->json);
    free(history);
    int status = result ? (int)PyLong_AsLong(result) : CW_EXIT_FAILED;
    if (!result) {
        cw_fail_with_exception(&error);
        cw_command_error(command, "%s", error.message);
    }
    Py_XDECREF(result);
    cw_host_stop(host);
    return status;
}

int cw_command_console(int argc, char **argv) {
    console_options given = {.admin = cw_environment_or("CELLWRIGHT_ADMIN", NULL),
                             .data = cw_environment_or("CELLWRIGHT_DATA", "data")};
    const cw_option options[] = {
        {"[COMMAND...]", .words = &given.words, .help = "one command to run; `help` lists them"},
        {"--admin", "HOST:PORT", .text = &given.admin,
         .help = "the server's admin listener (default: as noted in the data folder)"},
        {"--data", "DIR", .text = &given.data, .help = "the folder with the admin token"},
        CW_OPTION_JSON(&given.json),
    };
    int status;
    if (!cw_parse_options(
            argc, argv,
            "Runs commands on a running server: the one given, or else those that are\n"
            "typed or piped in.",
            options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    cw_address address;
    cw_admin_token token;
    cw_error error;
    if (given.admin && !cw_address_resolve(given.admin, &address, &error)) {
        return cw_usage_error(argv[0], "--admin: %s", error.message);
    }
    if ((!given.admin && !cw_admin_read_address(given.data, &address, &error)) ||
        !cw_admin_token_load(given.data, &token, &error)) {
        return cw_command_error(argv[0], "%s", error.message);
    }
    return converse(argv[0], &given, &address, &token);
}
