/* How many bytes a client may be sent. The rate starts at the limit, and backs off while the link
 * shows congestion: a queue that builds, or more loss than it has when lightly used. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Times are in seconds. */
typedef struct cw_budget {
    double limit, rate; /* bytes a second */
    double credit;      /* bytes; what one tick overdraws, the next ones repay */
    double now;

    double unanswered_since; /* the first send since the last delivery, or -1 */
    double next_probe;
    unsigned streak; /* deliveries since the last loss, as far as they matter */

    struct {
        double start, sent_bytes, delivered_bytes, least_round_trip;
        unsigned delivered, lost;
    } period;
    double base_round_trip, base_measured;
    double ambient_loss;
} cw_budget;

cw_budget cw_budget_create(double bytes_per_second, double now);
/* Once per tick. Returns whether it backed off. */
bool cw_budget_advance(cw_budget *budget, double now);
void cw_budget_spend(cw_budget *budget, size_t bytes, bool expects_answer);
void cw_budget_delivered(cw_budget *budget, size_t bytes, double round_trip);
void cw_budget_lost(cw_budget *budget);

/* For how long nothing that was sent has been acknowledged. */
double cw_budget_silence(const cw_budget *budget);
/* Whether the link has lost nothing for a while. */
bool cw_budget_is_clean(const cw_budget *budget);
/* A silent client is sent only a small probe now and then. */
bool cw_budget_is_silent(const cw_budget *budget);
