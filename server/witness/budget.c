#include "server/witness/budget.h"

#include <math.h>

#define SILENT_AFTER 3.0
#define PROBE_INTERVAL 0.5
#define PROBE_BYTES 200.0

#define PERIOD 0.5
#define LEAST_RATE 1500.0
#define GROWTH 1.3
#define BACK_OFF 0.7
/* Delay that a full queue adds, and that jitter rarely adds to every packet of a period. */
#define QUEUE_DELAY 0.15
/* After this long, a longer round trip is taken for a longer route. */
#define BASE_LIFETIME 10.0
/* Loss up to this may be the link's own. Such loss never takes the rate below the light share. */
#define MOST_AMBIENT_LOSS 0.4
#define LIGHT_SHARE 0.25
#define CLEAN_STREAK 20U

static void start_period(cw_budget *budget) {
    budget->period.start = budget->now;
    budget->period.sent_bytes = budget->period.delivered_bytes = 0;
    budget->period.delivered = budget->period.lost = 0;
    budget->period.least_round_trip = INFINITY;
}

cw_budget cw_budget_create(double bytes_per_second, double now) {
    cw_budget budget = {
        .limit = bytes_per_second,
        .rate = bytes_per_second,
        .now = now,
        .unanswered_since = -1,
        .base_round_trip = INFINITY,
    };
    start_period(&budget);
    return budget;
}

double cw_budget_silence(const cw_budget *budget) {
    return budget->unanswered_since < 0 ? 0 : budget->now - budget->unanswered_since;
}

bool cw_budget_is_silent(const cw_budget *budget) {
    return cw_budget_silence(budget) > SILENT_AFTER;
}

bool cw_budget_is_clean(const cw_budget *budget) {
    return budget->streak == CLEAN_STREAK;
}

/* Whether chance is a poor explanation for the period's losses, at this loss rate. */
static bool loses_more_than(const cw_budget *budget, double rate) {
    double count = budget->period.delivered + budget->period.lost;
    double spread = sqrt(count * rate * (1 - rate));
    return budget->period.lost > count * (rate + 0.05) + 2 * spread + 0.5;
}

static bool is_queueing(cw_budget *budget) {
    double least = budget->period.least_round_trip;
    bool is_stale = budget->now - budget->base_measured > BASE_LIFETIME;
    if (least <= budget->base_round_trip + QUEUE_DELAY / 4 || is_stale) {
        budget->base_round_trip = is_stale ? least : fmin(least, budget->base_round_trip);
        budget->base_measured = budget->now;
    }
    return least > budget->base_round_trip + QUEUE_DELAY;
}

static double next_rate(cw_budget *budget, double elapsed) {
    double sent_rate = budget->period.sent_bytes / elapsed;
    double delivered_rate = budget->period.delivered_bytes / elapsed;
    double light_rate = budget->limit * LIGHT_SHARE;
    bool is_congested = is_queueing(budget) || loses_more_than(budget, MOST_AMBIENT_LOSS);
    if (is_congested && sent_rate > LEAST_RATE) {
        return fmax(LEAST_RATE, fmin(budget->rate * BACK_OFF, delivered_rate));
    }
    if (sent_rate <= light_rate * 1.2) {
        double count = budget->period.delivered + budget->period.lost;
        double loss = budget->period.lost / count;
        budget->ambient_loss += (loss - budget->ambient_loss) * count / (count + 10);
        budget->ambient_loss = fmin(budget->ambient_loss, MOST_AMBIENT_LOSS);
    } else if (loses_more_than(budget, budget->ambient_loss)) {
        return fmax(light_rate, fmin(budget->rate, sent_rate) * BACK_OFF);
    }
    return is_congested ? budget->rate : budget->rate * GROWTH;
}

bool cw_budget_advance(cw_budget *budget, double now) {
    double step = now - budget->now;
    double old_rate = budget->rate;
    budget->now = now;
    if (cw_budget_is_silent(budget)) {
        budget->credit = now >= budget->next_probe ? PROBE_BYTES : 0;
        if (budget->credit > 0) {
            budget->next_probe = now + PROBE_INTERVAL;
        }
        return false;
    }
    double elapsed = now - budget->period.start;
    if (budget->period.delivered && elapsed >= fmax(PERIOD, budget->period.least_round_trip)) {
        budget->rate = fmin(budget->limit, next_rate(budget, elapsed));
        start_period(budget);
    }
    budget->credit = fmin(budget->credit, 0) + budget->rate * step;
    return budget->rate < old_rate;
}

void cw_budget_spend(cw_budget *budget, size_t bytes, bool expects_answer) {
    budget->credit -= (double)bytes;
    budget->period.sent_bytes += (double)bytes;
    if (expects_answer && budget->unanswered_since < 0) {
        budget->unanswered_since = budget->now;
    }
}

void cw_budget_delivered(cw_budget *budget, size_t bytes, double round_trip) {
    /* What was lost while the link was cut says nothing of how much it can carry. */
    if (cw_budget_is_silent(budget)) {
        start_period(budget);
    }
    budget->unanswered_since = -1;
    budget->streak += budget->streak < CLEAN_STREAK;
    budget->period.delivered++;
    budget->period.delivered_bytes += (double)bytes;
    budget->period.least_round_trip = fmin(budget->period.least_round_trip, round_trip);
}

void cw_budget_lost(cw_budget *budget) {
    budget->streak = 0;
    budget->period.lost++;
}
