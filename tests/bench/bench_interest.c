/* Times the interest step (every move, then the update) of a workload by each method, and prints
 * one line of JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "server/interest/interest.h"
#include "tests/bench/plain_grid.h"
#include "tests/bench/walkers.h"

/* The methods take turns, so that each meets the machine in the same mood. */
#define ROUNDS 20
#define TICKS_PER_ROUND 20
#define PLAIN_CELL_SIZE (WORKLOAD_RADIUS + WORKLOAD_MARGIN)

typedef struct method {
    plain_grid *plain;     /* either this, */
    cw_interest *interest; /* or this */
    walkers walkers;
    double milliseconds;
    uint64_t entered, left;
} method;

static double thread_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static method plain_method(const workload *load) {
    method made = {.plain = plain_grid_create(load->entities, PLAIN_CELL_SIZE),
                   .walkers = walkers_create(load)};
    for (uint32_t i = 0; i < load->entities; i++) {
        plain_grid_add(made.plain, i, 1, made.walkers.items[i].x, made.walkers.items[i].z, true);
    }
    for (uint32_t i = 0; i < load->players; i++) {
        plain_grid_watch(made.plain, i, WORKLOAD_RADIUS, WORKLOAD_MARGIN);
    }
    return made;
}

static method interest_method(const workload *load, cw_interest_path path) {
    method made = {.interest = cw_interest_create(WORKLOAD_RADIUS, path),
                   .walkers = walkers_create(load)};
    for (uint32_t i = 0; i < load->entities; i++) {
        const walker *one = &made.walkers.items[i];
        cw_interest_add(made.interest, i, 1, one->x, one->z, true);
    }
    for (uint32_t i = 0; i < load->players; i++) {
        cw_interest_watch(made.interest, i, WORKLOAD_RADIUS, WORKLOAD_MARGIN);
    }
    return made;
}

static const cw_interest_changes *interest_step(const method *timed) {
    const walker *items = timed->walkers.items;
    uint32_t count = timed->walkers.workload->entities;
    if (timed->plain) {
        for (uint32_t i = 0; i < count; i++) {
            plain_grid_move(timed->plain, i, items[i].x, items[i].z);
        }
        return plain_grid_update(timed->plain);
    }
    for (uint32_t i = 0; i < count; i++) {
        cw_interest_move(timed->interest, i, items[i].x, items[i].z);
    }
    return cw_interest_update(timed->interest);
}

static void run_round(method *timed, bool is_warm_up) {
    for (int tick = 0; tick < TICKS_PER_ROUND; tick++) {
        walkers_step(&timed->walkers);
        double start = thread_milliseconds();
        const cw_interest_changes *changes = interest_step(timed);
        timed->milliseconds += is_warm_up ? 0 : thread_milliseconds() - start;
        timed->entered += changes->entered.count;
        timed->left += changes->left.count;
    }
}

static double per_tick(const method *timed) {
    return timed->milliseconds / (ROUNDS * TICKS_PER_ROUND);
}

static bool agree(const method *a, const method *b) {
    return a->entered == b->entered && a->left == b->left;
}

static bool report(const method *plain, const method *portable, const method *fastest) {
    bool all_agree = agree(plain, portable) && agree(plain, fastest);
    printf("{\"workload\": \"%s\", \"ticks\": %d, \"plain_grid_ms\": %.4f, \"portable_ms\": %.4f, ",
           plain->walkers.workload->name, ROUNDS * TICKS_PER_ROUND, per_tick(plain),
           per_tick(portable));
    if (strcmp(cw_interest_path_name(fastest->interest), "avx2") == 0) {
        printf("\"avx2_ms\": %.4f, ", per_tick(fastest));
    } else {
        printf("\"avx2_ms\": null, ");
    }
    printf("\"entered\": %" PRIu64 ", \"left\": %" PRIu64 ", \"events_agree\": %s}\n",
           plain->entered, plain->left, all_agree ? "true" : "false");
    return all_agree;
}

int main(int argc, char **argv) {
    const workload *load = argc == 2 ? workload_named(argv[1]) : NULL;
    if (!load) {
        fputs("usage: bench_interest town|world|crowd\n", stderr);
        return 2;
    }
    method methods[] = {plain_method(load), interest_method(load, CW_INTEREST_PORTABLE),
                        interest_method(load, CW_INTEREST_FASTEST)};
    for (int round = 0; round <= ROUNDS; round++) {
        for (size_t i = 0; i < CW_COUNT_OF(methods); i++) {
            run_round(&methods[i], round == 0);
        }
    }
    bool all_agree = report(&methods[0], &methods[1], &methods[2]);
    plain_grid_destroy(methods[0].plain);
    for (size_t i = 0; i < CW_COUNT_OF(methods); i++) {
        cw_interest_destroy(methods[i].interest);
        free(methods[i].walkers.items);
    }
    return all_agree ? 0 : 1;
}
