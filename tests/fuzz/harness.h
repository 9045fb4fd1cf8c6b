/* What a fuzz target is made of. docs/robustness.md says how to run one.
 *
 * An input is a byte that chooses one of the target's modes, and then pieces with a separator
 * between them. No piece has a length to keep right, so libFuzzer's own mutations work on them. */
#pragma once

#include "common/core/array.h"
#include "common/core/buffer.h"
#include "common/core/log.h"

#define FUZZ_WORLD CW_SOURCE_FOLDER "/tests/fuzz/world"

/* Ends the run as a finding. */
#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* There is at least one piece. Each is an allocation of its own, so that ASan sees overruns. */
typedef CW_ARRAY(cw_bytes) fuzz_input;

static inline cw_bytes fuzz_piece(const fuzz_input *input, uint32_t index) {
    return index < input->count ? input->items[index] : cw_bytes_of_text("");
}

static inline cw_bytes fuzz_rest(const cw_reader *reader) {
    return (cw_bytes){reader->next, reader->left};
}

typedef struct fuzz_mode {
    const char *name;
    /* True if the input was taken for a good one, as every seed must be. */
    bool (*run)(const fuzz_input *input);
    /* Seeds are made at each start, mostly by the real writers, so they follow the formats. */
    void (*make_seeds)(void);
} fuzz_mode;

void fuzz_seed_piece(cw_bytes piece);
/* Empties the buffer. */
void fuzz_seed_buffer(cw_buffer *piece);
/* A piece whose first byte says what to do with the rest. */
void fuzz_seed_step(uint8_t kind, cw_bytes rest);
/* `path` is from the project's root. */
void fuzz_seed_file(const char *path);
void fuzz_seed_end(void);

/* Formats every entry, and writes none. */
extern const cw_log fuzz_quiet_log;
/* Tells libFuzzer of a place that the compiler cannot see, such as a line of Python. */
void fuzz_count_visit(size_t place);

/* For main.c: writes the modes' seeds into `folder`, and returns libFuzzer's exit status. */
int fuzz_run(const fuzz_mode *const *modes, const char *folder, int argc, char **argv);
