#include "tests/fuzz/harness.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/source/files.h"
#include "tests/fuzz/scratch.h"

#define SEPARATOR "\n~~\n"

enum {
    SEPARATOR_SIZE = sizeof SEPARATOR - 1,
    MOST_PIECES = 200,
    MOST_MODES = 8,
    MOST_FILE_SIZE = 1 << 20,
    /* Of CPU time, since libFuzzer's own limit is by the clock and a busy machine would trip it. */
    HANG_SECONDS = 25,
};

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8_t *data, size_t size));

__attribute__((used, aligned(64),
               section("__libfuzzer_extra_counters"))) static uint8_t visits[1 << 14];

/* libFuzzer's callback has no context. */
static struct {
    const fuzz_mode *const *modes;
    size_t mode_count;
    struct {
        unsigned long inputs, taken;
    } counts[MOST_MODES];
    size_t runs;

    uint8_t seeding; /* the mode */
    cw_buffer seed;
    CW_ARRAY(cw_buffer) seeds;
} self;

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

static void discard(void *context, cw_log_level level, const char *message) {
    (void)context, (void)level, (void)message;
}

const cw_log fuzz_quiet_log = {.write = discard};

void fuzz_count_visit(size_t place) {
    visits[place % sizeof visits]++;
}

static void start_piece(void) {
    if (self.seed.size) {
        cw_write_bytes(&self.seed, SEPARATOR, SEPARATOR_SIZE);
    } else {
        cw_write_u8(&self.seed, self.seeding);
    }
}

void fuzz_seed_piece(cw_bytes piece) {
    start_piece();
    cw_write_bytes(&self.seed, piece.data, piece.size);
}

void fuzz_seed_buffer(cw_buffer *piece) {
    fuzz_seed_piece(cw_buffer_bytes(piece));
    cw_buffer_free(piece);
}

void fuzz_seed_step(uint8_t kind, cw_bytes rest) {
    fuzz_seed_piece((cw_bytes){&kind, 1});
    cw_write_bytes(&self.seed, rest.data, rest.size);
}

void fuzz_seed_file(const char *path) {
    char *whole = cw_format(CW_SOURCE_FOLDER "/%s", path);
    start_piece();
    FUZZ_REQUIRE(cw_read_regular_file(whole, MOST_FILE_SIZE, &self.seed, NULL));
    free(whole);
}

void fuzz_seed_end(void) {
    cw_array_push(&self.seeds, self.seed);
    self.seed = (cw_buffer){0};
}

static void add_piece(fuzz_input *input, const uint8_t *start, size_t size) {
    uint8_t *copy = malloc(size);
    cw_array_push(input, (cw_bytes){memcpy(copy, start, size), size});
}

/* Coverage here would reward an input for its length alone. */
#ifdef __clang__
__attribute__((no_sanitize("coverage")))
#endif
static fuzz_input
split(const uint8_t *start, const uint8_t *end) {
    fuzz_input input = {0};
    for (const uint8_t *at = start; end - at >= SEPARATOR_SIZE && input.count < MOST_PIECES;) {
        if (at[0] == '\n' && at[1] == '~' && !memcmp(at, SEPARATOR, SEPARATOR_SIZE)) {
            add_piece(&input, start, (size_t)(at - start));
            start = at += SEPARATOR_SIZE;
        } else {
            at++;
        }
    }
    add_piece(&input, start, (size_t)(end - start));
    return input;
}

static void report_hang(int signal) {
    static const char text[] = "this input has taken too much CPU time\n";
    (void)signal;
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
    abort();
}

static bool run_input(const uint8_t *data, size_t size) {
    fuzz_input input = split(data + 1, data + size);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    bool is_taken = self.modes[data[0] % self.mode_count]->run(&input);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (uint32_t i = 0; i < input.count; i++) {
        free((void *)input.items[i].data);
    }
    cw_array_free(&input);
    return is_taken;
}

static int run_for_libfuzzer(const uint8_t *data, size_t size) {
    if (!size) {
        return 0;
    }
#ifndef CELLWRIGHT_FUZZ
    /* libFuzzer mutates only what has coverage, so the first inputs, its seeds, each get some. */
    if (self.runs++ < self.seeds.count + CW_FINDING_COUNT) {
        fuzz_count_visit(self.runs);
    }
#endif
    size_t mode = data[0] % self.mode_count;
    self.counts[mode].inputs++;
    self.counts[mode].taken += run_input(data, size);
    return 0;
}

static void print_counts(void) {
    for (size_t i = 0; i < self.mode_count; i++) {
        fprintf(stderr, "%s: %lu of %lu inputs were taken\n", self.modes[i]->name,
                self.counts[i].taken, self.counts[i].inputs);
    }
}

static void make_seeds(const char *folder) {
    const fuzz_mode *mode = self.modes[self.seeding];
    uint32_t first = self.seeds.count;
    mode->make_seeds();
    FUZZ_REQUIRE(self.seeds.count > first);
    for (uint32_t i = first; i < self.seeds.count; i++) {
        cw_bytes seed = cw_buffer_bytes(&self.seeds.items[i]);
        char *path = cw_format("%s/%03u", folder, i);
        fuzz_write_file(path, seed);
        if (!run_input(seed.data, seed.size)) {
            fprintf(stderr, "%s: a seed of the mode `%s` is refused\n", path, mode->name);
            abort();
        }
        free(path);
    }
}

int fuzz_run(const fuzz_mode *const *modes, const char *folder, int argc, char **argv) {
    for (self.modes = modes; modes[self.mode_count];) {
        FUZZ_REQUIRE(++self.mode_count <= MOST_MODES);
    }
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = report_hang}, NULL);
    for (; self.seeding < self.mode_count; self.seeding++) {
        make_seeds(folder);
    }
    atexit(print_counts);
    return LLVMFuzzerRunDriver(&argc, &argv, run_for_libfuzzer);
}
