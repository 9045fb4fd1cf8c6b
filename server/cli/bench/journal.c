#include "server/cli/bench/journal.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>

#define TAIL_SECONDS 0.3
/* Wide views take long to copy, so they are checked up to this many times less often. */
#define MOST_SPACING 5.0

enum {
    LOGIN_GRACE_SECONDS = 20,
    ALIGNMENT = 64,
};

static size_t observation_size(const cw_logbook *journal) {
    return sizeof(cw_observation) + journal->most_in_view * sizeof(cw_held_entity);
}

/* Returns where the new part begins. */
static size_t add_part(cw_logbook *journal, size_t count, size_t size) {
    size_t offset = (journal->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    journal->size = offset + count * size;
    return offset;
}

typedef struct layout {
    cw_logbook head;
    size_t movers, spots, tick_cpu, observations;
} layout;

static layout lay_out(const cw_bench_plan *plan) {
    const cw_workload *workload = plan->workload;
    layout made = {.head = {.plan = *plan, .size = sizeof(cw_logbook)}};
    cw_logbook *head = &made.head;
    uint32_t login_seconds =
        workload->players / cw_logins_per_second(workload) + LOGIN_GRACE_SECONDS;
    head->last_login_tick = (uint32_t)(login_seconds * plan->tick_rate);
    double widening = fmax(plan->radius / CW_BENCH_RADIUS, 1);
    head->most_in_view =
        (uint32_t)fmin(workload->most_in_view * widening * widening, workload->movers);
    double period = workload->check_period * fmin(widening, MOST_SPACING);
    head->check_period = (uint32_t)fmin(period, plan->ticks);
    head->tail = (uint32_t)ceil(TAIL_SECONDS * plan->tick_rate);
    head->checks_per_client = plan->ticks / head->check_period;

    size_t ticks =
        (size_t)head->last_login_tick + plan->warm_up_ticks + plan->ticks + head->tail + 2;
    made.movers = add_part(head, workload->movers, sizeof(cw_mover));
    made.spots = add_part(head, ticks * workload->movers, sizeof(cw_spot));
    made.tick_cpu = add_part(head, plan->ticks, sizeof(cw_time));
    made.observations =
        add_part(head, (size_t)workload->players * head->checks_per_client, observation_size(head));
    return made;
}

size_t cw_logbook_size(const cw_bench_plan *plan) {
    return lay_out(plan).head.size;
}

cw_logbook *cw_logbook_create(const cw_bench_plan *plan, cw_error *error) {
    layout parts = lay_out(plan);
    char *memory = mmap(NULL, parts.head.size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        cw_fail(error, "cannot map %zu MiB: %s", parts.head.size >> 20, strerror(errno));
        return NULL;
    }
    cw_logbook *journal = memcpy(memory, &parts.head, sizeof parts.head);
    journal->key = cw_key_pair_generate((cw_entropy){0});
    journal->movers = (cw_mover *)(memory + parts.movers);
    journal->spots = (cw_spot *)(memory + parts.spots);
    journal->tick_cpu = (cw_time *)(memory + parts.tick_cpu);
    journal->observations = memory + parts.observations;
    return journal;
}

void cw_logbook_touch_spots(const cw_logbook *journal) {
    memset(journal->spots, 0, (size_t)((char *)journal->tick_cpu - (char *)journal->spots));
}

void cw_logbook_free(cw_logbook *journal) {
    munmap(journal, journal->size);
}

cw_spot *cw_logbook_spots(const cw_logbook *journal, uint32_t tick) {
    return journal->spots + (size_t)tick * journal->plan.workload->movers;
}

cw_observation *cw_logbook_observation(const cw_logbook *journal, uint32_t client,
                                       uint32_t number) {
    size_t index = (size_t)number * journal->plan.workload->players + client;
    return (cw_observation *)(journal->observations + index * observation_size(journal));
}
