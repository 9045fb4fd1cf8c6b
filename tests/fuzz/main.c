/* usage: cellwright-fuzz TARGET [LIBFUZZER OPTION...] [CORPUS FOLDER | INPUT FILE...] */
#include <stdio.h>

#include "tests/fuzz/modes.h"
#include "tests/fuzz/scratch.h"

#define HERE CW_SOURCE_FOLDER "/tests/fuzz"
#define MODES(...) ((const fuzz_mode *const[]){__VA_ARGS__, NULL})

/* Kept inputs name their mode by its place, so add new ones at the end. */
static const struct target {
    const char *name;
    const fuzz_mode *const *modes;
    bool has_python;
} targets[] = {
    {"handshake", MODES(&fuzz_greetings, &fuzz_replies, &fuzz_token, &fuzz_key_text), false},
    {"to_server", MODES(&fuzz_login, &fuzz_requests), false},
    {"to_client", MODES(&fuzz_updates), false},
    {"values",
     MODES(&fuzz_value, &fuzz_edit, &fuzz_stored_row, &fuzz_mail, &fuzz_frames, &fuzz_plan), true},
    {"definitions", MODES(&fuzz_definitions), false},
    {"map", MODES(&fuzz_map, &fuzz_ent), false},
    {"bsp", MODES(&fuzz_bsp), false},
    {"tiled", MODES(&fuzz_tmx, &fuzz_tmj), false},
    {"saves", MODES(&fuzz_whole_save, &fuzz_cell_part, &fuzz_packed_entity), true},
    {"admin", MODES(&fuzz_admin_requests, &fuzz_console_words, &fuzz_web, &fuzz_plain_console),
     true},
    {"settings", MODES(&fuzz_toml, &fuzz_kbengine, &fuzz_assignments), true},
    {"members", MODES(&fuzz_cells, &fuzz_bases, &fuzz_garbled_cells, &fuzz_garbled_bases), true},
};

static int fuzz(const struct target *target, int argc, char **argv) {
    static CW_ARRAY(char *) words; /* libFuzzer exits, and these must not pass for leaks */
    static char *seeds, *dictionary, *findings;
    seeds = fuzz_scratch_path("seeds");
    dictionary = cw_format("-dict=" HERE "/words/%s.dict", target->name);
    findings = cw_format(HERE "/findings/%s", target->name);

    cw_array_push(&words, argv[0]);
    cw_array_push(&words, dictionary);
    if (target->has_python) {
        /* Its caches would start a search after most inputs. The one at the end remains. */
        cw_array_push(&words, "-detect_leaks=0");
    }
    bool replays = false;
    for (int i = 2; i < argc; i++) {
        cw_array_push(&words, argv[i]);
        replays |= cw_path_is_file(argv[i]);
    }
    /* New inputs go to the first folder. */
    if (!replays) {
        cw_array_push(&words, seeds);
    }
    if (!replays && cw_path_is_folder(findings)) {
        cw_array_push(&words, findings);
    }
    cw_array_push(&words, NULL);
    return fuzz_run(target->modes, seeds, (int)words.count - 1, words.items);
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < CW_COUNT_OF(targets); i++) {
        if (!strcmp(argv[1], targets[i].name)) {
            return fuzz(&targets[i], argc, argv);
        }
    }
    if (argc > 1) {
        fprintf(stderr, "there is no target `%s`. These are the targets:\n", argv[1]);
    }
    for (size_t i = 0; i < CW_COUNT_OF(targets); i++) {
        fprintf(argc > 1 ? stderr : stdout, "%s\n", targets[i].name);
    }
    return argc > 1 ? 2 : 0;
}
