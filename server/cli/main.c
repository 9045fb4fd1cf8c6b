#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/core/alloc.h"
#include "common/core/text.h"
#include "server/cli/commands.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"new", cw_command_new, "write a small working world, with a test"},
    {"check", cw_command_check, "list every problem in a world's definitions, scripts and level"},
    {"test", cw_command_test, "run a world's tests on the simulator"},
    {"serve", cw_command_serve, "run a world's server"},
    {"console", cw_command_console, "run commands on a running server"},
    {"client", cw_command_client, "run one client, and print its events"},
    {"bots", cw_command_bots, "run many clients in one process"},
    {"demo", cw_command_demo, "run a world with clients in it, and show what one of them sees"},
    {"bench", cw_command_bench, "measure a server with real clients, beside its baselines"},
    {"level", cw_command_level, "describe a level file"},
    {"generate", cw_command_generate,
     "describe a world to an editor, a compiler or a type checker"},
    {"pack", cw_command_pack, "write what a shipped client needs of a world"},
    {"store", cw_command_store, "back up, restore, migrate or copy a world's store"},
    {"key", cw_command_key, "print a server's public key"},
    {"token", cw_command_token, "sign a token that logs a client in once"},
};

static void print_help(FILE *out) {
    fputs("usage: cellwright COMMAND [ARGUMENT...]\n\ncommands:\n", out);
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\nEvery command has --help. `cellwright --version` prints the version.\n", out);
}

static int run(int argc, char **argv) {
    const char *name = argv[0];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return CW_EXIT_OK;
    }
    if (!strcmp(name, "--version")) {
        puts("cellwright " CELLWRIGHT_VERSION);
        return CW_EXIT_OK;
    }
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i].name)) {
            return commands[i].run(argc, argv);
        }
    }
    char *shown = cw_printable(name, strlen(name));
    fprintf(stderr, "cellwright: unknown command '%s'\n\n", shown);
    free(shown);
    print_help(stderr);
    return CW_EXIT_USAGE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return CW_EXIT_USAGE;
    }
    int status = run(argc - 1, argv + 1);
    /* A reader that has seen enough, as `head` has, is no failure; a full disk is. */
    if (fflush(stdout) != 0 && errno != EPIPE) {
        fprintf(stderr, "cellwright: cannot write the results: %s\n", strerror(errno));
        return CW_EXIT_FAILED;
    }
    return status;
}
