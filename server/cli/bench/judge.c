#include "server/cli/bench/judge.h"

#include <math.h>
#include <stdio.h>

#include "common/core/id_map.h"

/* The last bucket takes every larger error. */
enum {
    BUCKETS_PER_METRE = 1000,
    BUCKET_COUNT = 100 * BUCKETS_PER_METRE + 1,
};

typedef struct judge {
    const cw_logbook *journal;
    cw_judgement verdict;
    cw_id_map mover_of_id;
    uint64_t *errors;
    uint64_t unobserved, near_sleepers;
} judge;

static double distance_squared(cw_spot a, cw_spot b) {
    return (a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z);
}

static bool is_beyond_margin(const cw_logbook *journal, double squared) {
    double reach = journal->plan.radius + CW_BENCH_MARGIN;
    return squared > reach * reach;
}

/* An entity in the margin is seen if it came there from inside, so this looks back in time. */
static bool should_see(const cw_logbook *journal, uint32_t player, uint32_t other, uint32_t tick) {
    const cw_mover *movers = journal->movers;
    for (; tick >= movers[player].first_tick && tick >= movers[other].first_tick; tick--) {
        const cw_spot *spots = cw_logbook_spots(journal, tick);
        double squared = distance_squared(spots[player], spots[other]);
        if (squared <= journal->plan.radius * journal->plan.radius ||
            is_beyond_margin(journal, squared)) {
            return !is_beyond_margin(journal, squared);
        }
    }
    return false;
}

static uint32_t count_due(const cw_logbook *journal, uint32_t player, uint32_t tick) {
    const cw_spot *spots = cw_logbook_spots(journal, tick);
    uint32_t count = 0;
    for (uint32_t other = 0; other < journal->mover_count; other++) {
        if (!is_beyond_margin(journal, distance_squared(spots[player], spots[other]))) {
            count += should_see(journal, player, other, tick);
        }
    }
    return count;
}

static void count_error(judge *self, cw_held_entity held, cw_spot truth) {
    double error = sqrt(distance_squared((cw_spot){held.x, held.z}, truth) + held.y * held.y);
    self->errors[(size_t)fmin(ceil(error * BUCKETS_PER_METRE), BUCKET_COUNT - 1)]++;
    self->verdict.positions++;
}

static void judge_view(judge *self, const cw_observation *view) {
    const cw_logbook *journal = self->journal;
    if (view->tick && journal->plan.workload->rockets) {
        return;
    }
    uint32_t player = view->tick ? cw_id_map_get(&self->mover_of_id, view->player) : CW_NOT_FOUND;
    if (player == CW_NOT_FOUND) {
        self->unobserved++;
        return;
    }
    const cw_spot *spots = cw_logbook_spots(journal, view->tick);
    uint32_t right = 0;
    for (uint32_t i = 0; i < view->count && i < journal->most_in_view; i++) {
        uint32_t other = cw_id_map_get(&self->mover_of_id, view->held[i].id);
        if (other != CW_NOT_FOUND) {
            count_error(self, view->held[i], spots[other]);
            right += should_see(journal, player, other, view->tick);
        }
    }
    self->verdict.views++;
    self->verdict.extra += view->count - right;
    self->verdict.missing += count_due(journal, player, view->tick) - right;
    double reach = fmax(fabs(spots[player].x), fabs(spots[player].z)) + journal->plan.radius;
    self->near_sleepers += reach + CW_BENCH_MARGIN >= journal->sleepers_begin;
}

static double error_p99(const judge *self) {
    uint64_t allowed = self->verdict.positions / 100;
    size_t bucket = BUCKET_COUNT - 1;
    for (; bucket > 0 && self->errors[bucket] <= allowed; bucket--) {
        allowed -= self->errors[bucket];
    }
    return self->verdict.positions ? (double)bucket / BUCKETS_PER_METRE : NAN;
}

static void object(judge *self, char *reason) {
    char *message = self->verdict.void_because.message;
    size_t used = strlen(message);
    snprintf(message + used, sizeof self->verdict.void_because.message - used, "%s%s",
             used ? "; " : "", reason);
    free(reason);
}

static void judge_census(judge *self) {
    const cw_logbook *journal = self->journal;
    const cw_workload *workload = journal->plan.workload;
    uint64_t ticks = journal->plan.ticks;
    if (journal->census.rockets < workload->rockets * ticks) {
        object(self, cw_format("fewer than %u rockets were in flight", workload->rockets));
    }
    if (journal->census.monsters < workload->monsters * ticks) {
        object(self, cw_format("fewer than %u monsters were alive and awake", workload->monsters));
    }
    if (workload->rockets && !journal->explosions) {
        object(self, cw_format("no rocket exploded"));
    }
}

static void give_reasons(judge *self) {
    const cw_logbook *journal = self->journal;
    const cw_workload *workload = journal->plan.workload;
    const cw_judgement *verdict = &self->verdict;
    if (verdict->error_p99 > CW_BENCH_MOST_ERROR) {
        object(self, cw_format("positions are off by more than %g m", CW_BENCH_MOST_ERROR));
    }
    if (verdict->missing || verdict->extra) {
        object(self, cw_format("clients hold a wrong set of entities"));
    }
    if (self->unobserved) {
        object(self, cw_format("%llu views could not be checked, since no datagram came",
                               (unsigned long long)self->unobserved));
    }
    if (journal->dropped) {
        object(self, cw_format("%u clients were dropped (%s)", journal->dropped,
                               journal->first_drop.message));
    }
    if (journal->bad_records) {
        object(self, cw_format("%llu records did not decode or failed a checksum",
                               (unsigned long long)journal->bad_records));
    }
    if (journal->script_errors) {
        object(self, cw_format("scripts raised %llu exceptions",
                               (unsigned long long)journal->script_errors));
    }
    judge_census(self);
    if (journal->mover_count != workload->movers || journal->sleeper_count != workload->sleepers ||
        self->near_sleepers) {
        object(self, cw_format("the world's entities are not the workload's"));
    }
}

cw_judgement cw_judge(const cw_logbook *journal) {
    judge self = {.journal = journal, .errors = cw_alloc(BUCKET_COUNT, sizeof *self.errors)};
    for (uint32_t i = 0; i < journal->mover_count; i++) {
        cw_id_map_set(&self.mover_of_id, journal->movers[i].id, i);
    }
    /* Tick by tick, so that one tick's positions stay in the processor's cache. */
    uint32_t period = journal->check_period;
    for (uint32_t tick = 0; tick < journal->checks_per_client * period; tick++) {
        for (uint32_t i = tick % period; i < journal->plan.workload->players; i += period) {
            judge_view(&self, cw_logbook_observation(journal, i, tick / period));
        }
    }
    self.verdict.error_p99 = error_p99(&self);
    give_reasons(&self);
    cw_id_map_free(&self.mover_of_id);
    free(self.errors);
    return self.verdict;
}
