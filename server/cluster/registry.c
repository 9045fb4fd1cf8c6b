#include "server/cluster/registry.h"

#include <stdio.h>

#include "server/link/ids.h"
#include "server/store/roster.h"

/* A member stops this share of a lease early, for clocks that drift and frames on their way. */
#define LEASE_MARGIN 16
/* Two steady clocks drift apart by less than one part in this many. */
#define DRIFT 5000
/* A larger difference means that the database's clock was set, or is another machine's. */
#define CLOCK_STEP (100 * CW_MILLISECOND)

enum {
    STEPS_BEFORE_FOLLOWING = 20, /* readings; the judge has then failed to undo the step */
    LEAST_DEAF_TICKS = 20,       /* well above the time between the words of distant cells */
    CALLS_PER_UPDATE = 3,        /* a roll, one with reports, and a verdict */
};

_Static_assert((int)CW_ID_BLOCK_SIZE == (int)CW_ID_DRAW, "a block is one draw");

/* A member's count of renewals, and since when it has been seen to stand there. */
typedef struct sighting {
    uint32_t id;
    int64_t renewals;
    cw_time since;
} sighting;

typedef CW_ARRAY(sighting) sightings;

struct cw_registry {
    cw_registry_config config;
    cw_roster *roster;
    const cw_membership *membership;
    cw_registry_stats stats;
    char dismissal[160];

    cw_roll roll;    /* the last that was answered */
    sightings watch; /* one for each of the roll's members */
    bool has_contact, is_asking, is_draining, has_founded;
    cw_time now, next_call;
    uint32_t verdict_dismissals;

    uint64_t frames_taken;
    cw_time heard_at, hearing_since;

    bool has_clock;
    cw_time offset, doubt, measured_at;
    uint32_t steps;
    int64_t next_origin;
};

cw_registry *cw_registry_create(const cw_registry_config *config) {
    cw_registry *registry = cw_alloc(1, sizeof *registry);
    registry->config = *config;
    registry->roster = cw_store_roster(config->store);
    registry->membership = cw_roster_membership(registry->roster);
    registry->next_call = INT64_MIN;
    return registry;
}

void cw_registry_destroy(cw_registry *registry) {
    if (registry) {
        cw_roll_free(&registry->roll);
        cw_array_free(&registry->watch);
        free(registry);
    }
}

static void dismiss_self(cw_registry *registry, const char *reason) {
    if (!*registry->dismissal) {
        snprintf(registry->dismissal, sizeof registry->dismissal, "%s", reason);
    }
}

const char *cw_registry_dismissal(const cw_registry *registry) {
    if (*registry->dismissal) {
        return registry->dismissal;
    }
    if (cw_roster_is_out_of_ids(registry->roster)) {
        return "it ran out of ids while the store was out of reach";
    }
    if (cw_store_get_stats(registry->config.store).is_shut_out) {
        return "the store no longer takes its commits";
    }
    return cw_cluster_is_dismissed(registry->config.cluster) ? "its lease ran out" : NULL;
}

bool cw_registry_may_act(const cw_registry *registry, cw_time now) {
    const cw_cluster *cluster = registry->config.cluster;
    cw_time lease = registry->membership->lease;
    return now < cw_roster_renewed_at(registry->roster) + lease - lease / LEASE_MARGIN &&
           registry->has_clock && cw_plan_peer(&cluster->plan, cluster->self) &&
           !cw_registry_dismissal(registry);
}

/* ---- The clock ---- */

/* Keeps the most exact reading, which counts for less as it ages. */
static void read_clock(cw_registry *registry) {
    const cw_roll *roll = &registry->roll;
    cw_time doubt = registry->doubt + (roll->answered_at - registry->measured_at) / DRIFT;
    cw_time error = roll->offset - registry->offset;
    cw_time unexplained = (error < 0 ? -error : error) - doubt - roll->doubt;
    if (registry->has_clock && unexplained > CLOCK_STEP &&
        ++registry->steps < STEPS_BEFORE_FOLLOWING) {
        registry->next_origin = registry->stats.is_judge ? roll->origin + error : 0;
        return;
    }
    registry->steps = 0;
    if (!registry->has_clock || roll->doubt <= doubt || unexplained > 0) {
        registry->has_clock = true;
        registry->offset = roll->offset;
        registry->doubt = roll->doubt;
        registry->measured_at = roll->answered_at;
    }
}

uint64_t cw_registry_tick(const cw_registry *registry, cw_time now) {
    double seconds = cw_time_to_seconds(now + registry->offset);
    uint64_t tick = seconds > 0 ? (uint64_t)(seconds * registry->membership->tick_rate + 0.5) : 0;
    return tick - (tick && cw_registry_time_of_tick(registry, tick) > now);
}

cw_time cw_registry_time_of_tick(const cw_registry *registry, uint64_t tick) {
    return cw_time_from_seconds((double)tick / registry->membership->tick_rate) - registry->offset;
}

/* ---- Judging ---- */

/* Only time in which this member had the store itself counts against another. Each clock measures
 * only its own spans, so the members' clocks need not agree. */
static void watch_members(cw_registry *registry, bool has_had_store) {
    const cw_roll *roll = &registry->roll;
    sightings old = registry->watch, watch = {0};
    for (uint32_t i = 0, k = 0; i < roll->members.count; i++) {
        const cw_roll_entry *entry = &roll->members.items[i];
        while (k < old.count && old.items[k].id < entry->id) {
            k++;
        }
        bool is_silent = has_had_store && k < old.count && old.items[k].id == entry->id &&
                         old.items[k].renewals == entry->renewals;
        cw_array_push(&watch, (sighting){entry->id, entry->renewals,
                                         is_silent ? old.items[k].since : roll->answered_at});
    }
    cw_array_free(&old);
    registry->watch = watch;
}

/* Whether each older member that takes part has been silent for this long. */
static bool is_oldest(const cw_registry *registry, cw_time now, cw_time silence) {
    for (uint32_t i = 0; i < registry->watch.count; i++) {
        const sighting *seen = &registry->watch.items[i];
        if (seen->id < registry->config.cluster->self &&
            registry->roll.members.items[i].has_report && now - seen->since < silence) {
            return false;
        }
    }
    return true;
}

/* Goes by a roll that has only just come. */
static bool judge(cw_registry *registry, cw_roll_request *request) {
    const cw_roll *roll = &registry->roll;
    const cw_plan *plan = &registry->config.cluster->plan;
    if (!registry->stats.is_judge || !roll->has_reports || roll->version != plan->version) {
        return false;
    }
    cw_report *reports = cw_alloc(roll->members.count + 1, sizeof *reports);
    uint32_t count = 0;
    for (uint32_t i = 0; i < roll->members.count; i++) {
        const cw_roll_entry *entry = &roll->members.items[i];
        bool is_silent =
            roll->asked_at - registry->watch.items[i].since >= registry->membership->lease;
        if (is_silent || (entry->has_report &&
                          !cw_report_read(&reports[count], cw_buffer_bytes(&entry->report)))) {
            cw_array_push(&request->dismissed,
                          (cw_roll_entry){.id = entry->id, .renewals = entry->renewals});
        } else {
            count += entry->has_report;
        }
    }
    cw_buffer bytes = {0};
    cw_plan next = {0};
    cw_plan_write(plan, &bytes);
    cw_policy policy = registry->config.policy;
    policy.tick = cw_registry_tick(registry, registry->now);
    if (cw_plan_read(&next, cw_buffer_bytes(&bytes)) &&
        cw_plan_revise(&next, reports, count, &policy)) {
        cw_plan_write(&next, &request->next_plan);
    }
    cw_plan_free(&next);
    cw_buffer_free(&bytes);
    free(reports);
    return request->next_plan.size || request->dismissed.count;
}

/* ---- A cell that has the store, but not the carrier ---- */

static cw_time longest_deafness(const cw_registry *registry) {
    cw_time ticks = cw_time_from_seconds(LEAST_DEAF_TICKS / registry->membership->tick_rate);
    return ticks > 2 * registry->membership->lease ? ticks : 2 * registry->membership->lease;
}

static void listen_for_frames(cw_registry *registry) {
    const cw_cluster *cluster = registry->config.cluster;
    uint64_t frames = cw_mesh_get_stats(cluster->mesh).frames_taken;
    bool is_new = !cw_plan_peer(&cluster->plan, cluster->self);
    if (is_new || registry->now - registry->heard_at >= longest_deafness(registry) / 2) {
        registry->hearing_since = registry->now;
    }
    if (is_new || frames != registry->frames_taken) {
        registry->heard_at = registry->now;
    }
    registry->frames_taken = frames;
}

static bool is_deaf(const cw_registry *registry) {
    return registry->membership->duties == CW_DUTY_CELL &&
           registry->now - registry->heard_at >= longest_deafness(registry);
}

/* While the carrier is down for all, no cell hears, and so none gives up. */
static bool does_another_cell_hear(const cw_registry *registry) {
    const cw_roll *roll = &registry->roll;
    uint64_t lately = cw_registry_tick(registry, registry->now - longest_deafness(registry) / 4);
    for (uint32_t i = 0; roll->has_reports && i < roll->members.count; i++) {
        cw_report report;
        if (cw_report_read(&report, cw_buffer_bytes(&roll->members.items[i].report)) &&
            report.duties & CW_DUTY_CELL && !report.is_draining && report.hearing_tick > lately) {
            return true;
        }
    }
    return false;
}

/* ---- Calling the roll ---- */

static void ask(cw_registry *registry, cw_roll_request *request) {
    const cw_registry_config *config = &registry->config;
    cw_report report = {0};
    if (config->measure) {
        config->measure(config->context, &report);
    }
    report.id = config->cluster->self;
    report.duties = registry->membership->duties;
    report.is_draining = registry->is_draining;
    if (registry->now - registry->hearing_since >= longest_deafness(registry)) {
        report.hearing_tick = cw_registry_tick(registry, registry->now);
    }
    cw_report_write(&report, &request->report);
    request->wants_reports =
        is_deaf(registry) || is_oldest(registry, registry->now, registry->membership->lease / 2);
    request->known_version = config->cluster->plan.version;
    request->next_origin = registry->next_origin;
    registry->next_origin = 0;
    registry->verdict_dismissals = request->dismissed.count;
    registry->is_asking = true;
    registry->next_call = registry->now + cw_renewal_interval(registry->membership->lease);
    cw_roster_ask(registry->roster, request, registry->now);
}

/* The next call is no later than the moment at which a lease would run out. */
static void expect_lapses(cw_registry *registry) {
    for (uint32_t i = 0; i < registry->watch.count; i++) {
        cw_time lapse = registry->watch.items[i].since + registry->membership->lease;
        if (lapse > registry->roll.asked_at && lapse < registry->next_call) {
            registry->next_call = lapse;
        }
    }
}

static void note_contact(cw_registry *registry, const cw_roll *answer) {
    bool has_contact = answer->outcome != CW_ROLL_FAILED;
    const cw_log *log = registry->config.cluster->log;
    if (!has_contact && (registry->has_contact || !registry->stats.failures)) {
        cw_log_write(log, CW_LOG_WARNING, "the lease cannot be renewed: %s", answer->cause.message);
    } else if (has_contact && !registry->has_contact && registry->stats.failures) {
        cw_log_write(log, CW_LOG_INFO, "the store answers roll calls again");
    }
    registry->has_contact = has_contact;
    registry->stats.failures += !has_contact;
    registry->stats.renewals += answer->outcome == CW_ROLL_PRESENT;
    registry->stats.dismissals += answer->has_passed_verdict ? registry->verdict_dismissals : 0;
}

/* False unless there is a new roll. */
static bool take_answer(cw_registry *registry) {
    cw_roll answer = {0};
    if (!registry->is_asking || !cw_roster_take_answer(registry->roster, &answer, 0)) {
        return false;
    }
    cw_time lease = registry->membership->lease;
    bool has_had_store =
        registry->has_contact && answer.answered_at - registry->roll.answered_at <= lease / 2;
    registry->is_asking = false;
    note_contact(registry, &answer);
    if (answer.outcome != CW_ROLL_PRESENT) {
        if (answer.outcome == CW_ROLL_DEPARTED) {
            dismiss_self(registry, "its lease ran out");
        }
        cw_roll_free(&answer);
        return false;
    }
    cw_roll_free(&registry->roll);
    registry->roll = answer;
    watch_members(registry, has_had_store);
    registry->stats.is_judge = is_oldest(registry, answer.asked_at, lease);
    read_clock(registry);
    expect_lapses(registry);
    if (answer.plan.size &&
        !cw_cluster_adopt(registry->config.cluster, cw_buffer_bytes(&answer.plan))) {
        dismiss_self(registry, "the plan in the store is damaged");
    }
    if (is_deaf(registry) && does_another_cell_hear(registry)) {
        dismiss_self(registry,
                     "it hears nothing through NATS while other cells do, so it leaves its "
                     "entities to them");
    }
    return !*registry->dismissal;
}

void cw_registry_update(cw_registry *registry, cw_time now) {
    registry->now = now;
    listen_for_frames(registry);
    for (int calls = 0; !cw_registry_dismissal(registry); calls++) {
        cw_roll_request request = {0};
        bool is_urgent = take_answer(registry) && calls < CALLS_PER_UPDATE &&
                         (judge(registry, &request) ||
                          (registry->stats.is_judge && !registry->roll.has_reports));
        if (registry->is_asking || *registry->dismissal ||
            (!is_urgent && now < registry->next_call)) {
            cw_roll_request_free(&request);
            return;
        }
        ask(registry, &request);
    }
}

cw_time cw_registry_next_update(const cw_registry *registry) {
    return registry->is_asking ? INT64_MAX : registry->next_call;
}

void cw_registry_hurry(cw_registry *registry) {
    registry->next_call = INT64_MIN;
}

void cw_registry_drain(cw_registry *registry) {
    registry->is_draining = true;
    cw_registry_hurry(registry);
}

bool cw_registry_leave(cw_registry *registry, bool ends_world) {
    dismiss_self(registry, "it has left");
    return cw_roster_leave(registry->roster, ends_world);
}

/* ---- What the roll says ---- */

bool cw_registry_take_founding(cw_registry *registry) {
    const cw_roll *roll = &registry->roll;
    unsigned duties = registry->membership->duties;
    if (registry->has_founded || roll->founded & duties || duties == CW_DUTY_GATEWAY ||
        registry->is_draining || !cw_registry_may_act(registry, registry->now)) {
        return false;
    }
    for (uint32_t i = 0; i < roll->members.count; i++) {
        const cw_roll_entry *entry = &roll->members.items[i];
        if (entry->duties & duties && entry->id < registry->config.cluster->self) {
            return false;
        }
    }
    registry->has_founded = true;
    return true;
}

void cw_registry_record_founding(cw_registry *registry) {
    cw_store_send(registry->config.store, &(cw_store_message){.kind = CW_STORE_FOUND});
}

bool cw_registry_is_founded(const cw_registry *registry, cw_duty duty) {
    return registry->roll.founded & duty ||
           (registry->has_founded && registry->membership->duties & duty);
}

const cw_u32_array *cw_registry_orphans(const cw_registry *registry) {
    return &registry->roll.orphans;
}

cw_registry_stats cw_registry_get_stats(const cw_registry *registry) {
    return registry->stats;
}

/* ---- Ids ---- */

uint64_t cw_registry_draw_block(cw_registry *registry) {
    return (uint64_t)cw_roster_take_ids(registry->roster, CW_IDS_ENTITY, CW_ID_BLOCK_SIZE);
}

uint32_t cw_registry_new_id(cw_registry *registry, cw_id_kind kind) {
    uint32_t id = 0;
    while (id <= 1) {
        id = (uint32_t)cw_roster_take_ids(registry->roster, kind, 1) & INT32_MAX;
    }
    return id;
}
