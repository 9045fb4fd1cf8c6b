#include <stdio.h>

#include "server/cli/commands.h"
#include "server/cli/options.h"
#include "server/gateway/key_file.h"

int cw_command_key(int argc, char **argv) {
    const char *data = cw_environment_or("CELLWRIGHT_DATA", "data");
    const cw_option options[] = {
        {"--data", "DIR", .text = &data, .help = "the server's data folder (default: data)"},
    };
    int status;
    if (!cw_parse_options(argc, argv,
                          "Prints the server's public key, which clients pin with --key.\n"
                          "If the folder has no key yet, it makes the one that `serve` will use.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    cw_key_pair key;
    cw_error error;
    if (!cw_key_file_load_or_create(data, &key, &error)) {
        return cw_command_error(argv[0], "%s", error.message);
    }
    cw_key_text public_key = cw_key_format(&key.public_key);
    puts(public_key.text);
    return CW_EXIT_OK;
}
