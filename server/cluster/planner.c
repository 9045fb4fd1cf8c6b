#include "server/cluster/planner.h"

#include "server/cluster/fields.h"

/* A border moves once the cells on one side have this much more load each than the rest. */
#define IMBALANCE 1.25
/* It goes only this share of the way, since loads are noisy and follow late. */
#define DAMPING 0.5
/* Where an idle region that is open on one side is cut, from its closed side. */
#define IDLE_WIDTH 2048.0
/* A published load is renewed once it is wrong by this many thousandths of a core, and a quarter.
 */
#define STALE_LOAD 20

typedef struct planning {
    cw_plan *plan;
    const cw_report *reports;
    uint32_t count;
    const cw_policy *policy;
} planning;

typedef struct weight {
    double at, load;
} weight;
typedef CW_ARRAY(weight) weights;

typedef struct tally {
    double load;
    uint32_t cells;
} tally;

/* NULL for a border, whose id is 0. */
static const cw_report *report_of(const planning *work, uint32_t id) {
    for (uint32_t i = 0; id && i < work->count; i++) {
        if (work->reports[i].id == id) {
            return &work->reports[i];
        }
    }
    return NULL;
}

static uint32_t thousandths(double load) {
    return (uint32_t)(load * 1000 + 0.5);
}

/* ---- Load ---- */

static tally tally_of(const planning *work, uint32_t first) {
    const cw_partition_part *parts = work->plan->partition.items;
    tally sum = {0};
    for (uint32_t place = first; place < first + parts[first].size; place++) {
        const cw_report *report = report_of(work, parts[place].cell);
        sum.load += report ? report->load : 0;
        sum.cells += parts[place].cell != 0;
    }
    return sum;
}

static int compare_weights(const void *left, const void *right) {
    const weight *a = left;
    const weight *b = right;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at)
                          : (a->load > b->load) - (a->load < b->load);
}

/* The samples within an area, whoever reported them, in order along an axis. */
static weights weigh(const planning *work, const cw_area *area, cw_axis axis) {
    weights found = {0};
    for (uint32_t i = 0; i < work->count; i++) {
        const cw_report *report = &work->reports[i];
        for (uint32_t k = 0; k < report->sample_count; k++) {
            if (cw_area_holds(area, report->samples[k], 0)) {
                cw_array_push(&found, (weight){report->samples[k].at[axis],
                                               report->movable_load / report->sample_count});
            }
        }
    }
    if (found.count) {
        qsort(found.items, found.count, sizeof *found.items, compare_weights);
    }
    return found;
}

static double load_below(const weights *sorted, double at) {
    double load = 0;
    for (uint32_t i = 0; i < sorted->count && sorted->items[i].at < at; i++) {
        load += sorted->items[i].load;
    }
    return load;
}

/* Where a border would come nearest to having this much below it. There is at least one weight.
 * Those at one place cannot be parted, so a crowd on one spot draws no border back and forth. */
static double border_for(const weights *sorted, double load) {
    const weight *all = sorted->items;
    double best = all[0].at;
    double least_error = fabs(load);
    for (uint32_t i = 0; i < sorted->count; i++) {
        load -= all[i].load;
        double next = i + 1 < sorted->count ? all[i + 1].at : all[i].at + 1;
        if (next > all[i].at && fabs(load) < least_error) {
            least_error = fabs(load);
            best = (all[i].at + next) / 2;
        }
    }
    return best;
}

/* ---- Joining ---- */

static uint32_t busiest_region(const planning *work) {
    const cw_partition *partition = &work->plan->partition;
    uint32_t best = 0;
    double most = -1;
    uint32_t least_depth = 0;
    uint32_t ends[CW_MAX_CELLS]; /* of the borders that this place lies within */
    uint32_t depth = 0;
    for (uint32_t place = 0; place < partition->count; place++) {
        while (depth && ends[depth - 1] <= place) {
            depth--;
        }
        if (!partition->items[place].cell) {
            ends[depth++] = place + partition->items[place].size;
        }
        const cw_report *report = report_of(work, partition->items[place].cell);
        if (!report) {
            continue;
        }
        double load = report->movable_load < work->policy->least_load ? 0 : report->movable_load;
        if (load > most || (load == most && depth < least_depth)) {
            best = place;
            most = load;
            least_depth = depth;
        }
    }
    return best;
}

static int closed_sides(const cw_area *area, cw_axis axis) {
    return !isinf(area->low[axis]) + !isinf(area->high[axis]);
}

static double idle_border(const planning *work, const cw_area *area, cw_axis axis) {
    double low = area->low[axis];
    double high = area->high[axis];
    if (isinf(low)) {
        return isinf(high) ? work->policy->idle_border.at[axis] : high - IDLE_WIDTH;
    }
    return isinf(high) ? low + IDLE_WIDTH : (low + high) / 2;
}

/* Halves the busiest region's load, across the way in which that is spread furthest. */
static void give_region(const planning *work, uint32_t cell) {
    cw_partition *partition = &work->plan->partition;
    uint32_t place = busiest_region(work);
    cw_area area = partition->count ? partition->items[place].area : CW_EVERYWHERE;
    cw_axis best =
        closed_sides(&area, CW_AXIS_Z) < closed_sides(&area, CW_AXIS_X) ? CW_AXIS_Z : CW_AXIS_X;
    double at = idle_border(work, &area, best);
    double widest = 0;
    for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
        weights sorted = weigh(work, &area, axis);
        double load = load_below(&sorted, INFINITY);
        if (sorted.count && load >= work->policy->least_load) {
            double width = border_for(&sorted, 0.9 * load) - border_for(&sorted, 0.1 * load);
            if (width > widest) {
                widest = width;
                best = axis;
                at = border_for(&sorted, load / 2);
            }
        }
        cw_array_free(&sorted);
    }
    cw_partition_split(partition, place, best, at, cell);
}

static bool admit_newcomers(const planning *work) {
    cw_plan *plan = work->plan;
    bool has_changed = false;
    for (uint32_t i = 0; i < work->count && plan->peers.count < CW_MAX_PEERS; i++) {
        const cw_report *report = &work->reports[i];
        if (!cw_plan_peer(plan, report->id) && !cw_plan_departure(plan, report->id)) {
            cw_array_push(&plan->peers, (cw_peer){report->id, report->duties, false, 0});
            has_changed = true;
        }
    }
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        if (peer->duties & CW_DUTY_CELL && !peer->is_draining &&
            !cw_partition_has(&plan->partition, peer->id) &&
            plan->partition.count < 2 * CW_MAX_CELLS - 1) {
            give_region(work, peer->id);
            has_changed = true;
        }
    }
    return has_changed;
}

/* ---- Leaving ---- */

static bool dismiss_departed(const planning *work) {
    cw_plan *plan = work->plan;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        cw_peer peer = plan->peers.items[i];
        if (report_of(work, peer.id)) {
            plan->peers.items[kept++] = peer;
            continue;
        }
        cw_departure departure = {.id = peer.id, .duties = peer.duties};
        if (peer.duties & CW_DUTY_CELL) {
            departure.cell_heir = cw_partition_remove(&plan->partition, peer.id);
        }
        cw_array_push(&plan->departures, departure);
    }
    bool has_changed = kept != plan->peers.count;
    plan->peers.count = kept;
    return has_changed;
}

/* The last cell keeps its region, having nobody to give it to. */
static bool start_draining(const planning *work) {
    cw_plan *plan = work->plan;
    bool has_changed = false;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        cw_peer *peer = &plan->peers.items[i];
        if (!peer->is_draining && report_of(work, peer->id)->is_draining) {
            peer->is_draining = has_changed = true;
        }
        if (peer->is_draining && plan->partition.count > 1 &&
            cw_partition_has(&plan->partition, peer->id)) {
            cw_partition_remove(&plan->partition, peer->id);
            has_changed = true;
        }
    }
    return has_changed;
}

static bool name_heir(const cw_plan *plan, const cw_departure *departure, cw_duty duty,
                      uint32_t *heir) {
    if (!(departure->duties & duty) || *heir) {
        return false;
    }
    *heir = cw_plan_least_loaded(plan, duty);
    return *heir != 0;
}

static bool name_heirs(cw_plan *plan) {
    bool has_changed = false;
    for (uint32_t i = 0; i < plan->departures.count; i++) {
        cw_departure *departure = &plan->departures.items[i];
        has_changed |= name_heir(plan, departure, CW_DUTY_CELL, &departure->cell_heir);
        has_changed |= name_heir(plan, departure, CW_DUTY_BASE, &departure->base_heir);
    }
    if (plan->departures.count > CW_KEPT_DEPARTURES) {
        uint32_t excess = plan->departures.count - CW_KEPT_DEPARTURES;
        plan->departures.count = CW_KEPT_DEPARTURES;
        memmove(plan->departures.items, plan->departures.items + excess,
                CW_KEPT_DEPARTURES * sizeof *plan->departures.items);
    }
    return has_changed;
}

/* ---- Balancing ---- */

static bool move_border(const planning *work, uint32_t place) {
    cw_partition *partition = &work->plan->partition;
    cw_partition_part *border = &partition->items[place];
    tally below = tally_of(work, cw_partition_below(place));
    tally above = tally_of(work, cw_partition_above(partition, place));
    double most = fmax(below.load / below.cells, above.load / above.cells);
    double least = fmin(below.load / below.cells, above.load / above.cells);
    if (most < work->policy->least_load || most <= least * IMBALANCE) {
        return false;
    }
    double lack =
        (below.load + above.load) * below.cells / (below.cells + above.cells) - below.load;
    weights sorted = weigh(work, &border->area, border->axis);
    double step = 0;
    if (sorted.count) {
        /* Empty ground costs nothing to cross. */
        double from = fmin(fmax(border->at, sorted.items[0].at), sorted.items[sorted.count - 1].at);
        double goal = border_for(&sorted, load_below(&sorted, border->at) + lack * DAMPING);
        double limit = work->policy->longest_step;
        step = from + fmax(-limit, fmin(limit, goal - from)) - border->at;
    }
    cw_array_free(&sorted);
    if (step * lack <= 0) {
        return false;
    }
    border->at += step;
    return true;
}

static bool balance(const planning *work) {
    cw_plan *plan = work->plan;
    bool has_changed = false;
    for (uint32_t place = 0; place < plan->partition.count; place++) {
        has_changed |= !plan->partition.items[place].cell && move_border(work, place);
    }
    cw_partition_refresh(&plan->partition);
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        const cw_peer *peer = &plan->peers.items[i];
        double drift = fabs((double)thousandths(report_of(work, peer->id)->load) - peer->load);
        has_changed |= drift > STALE_LOAD && drift > peer->load / 4.0;
    }
    return has_changed;
}

bool cw_plan_revise(cw_plan *plan, const cw_report *reports, uint32_t count,
                    const cw_policy *policy) {
    const planning work = {plan, reports, count, policy};
    bool has_changed = dismiss_departed(&work);
    has_changed |= admit_newcomers(&work);
    has_changed |= start_draining(&work);
    has_changed |= name_heirs(plan);
    /* After any change, the loads must be measured anew before they mean anything. */
    if (!has_changed && policy->tick >= plan->balanced_tick + policy->balance_interval) {
        has_changed = balance(&work);
    }
    if (has_changed) {
        plan->version++;
        plan->balanced_tick = policy->tick;
        for (uint32_t i = 0; i < plan->peers.count; i++) {
            cw_peer *peer = &plan->peers.items[i];
            peer->load = thousandths(report_of(&work, peer->id)->load);
        }
    }
    return has_changed;
}

void cw_report_write(const cw_report *report, cw_buffer *out) {
    cw_write_varint(out, report->id);
    cw_write_u8(out, (uint8_t)report->duties);
    cw_write_u8(out, report->is_draining);
    cw_write_varint(out, report->hearing_tick);
    cw_write_double(out, report->load);
    cw_write_double(out, report->movable_load);
    cw_write_varint(out, report->sample_count);
    for (uint32_t i = 0; i < report->sample_count; i++) {
        for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
            cw_write_signed(out, llround(report->samples[i].at[axis]));
        }
    }
}

bool cw_report_read(cw_report *report, cw_bytes bytes) {
    const double most_load = 1e6;
    cw_reader reader = cw_reader_of(bytes);
    report->id = cw_read_id(&reader);
    report->duties = cw_read_u8(&reader);
    report->is_draining = cw_read_u8(&reader);
    report->hearing_tick = cw_read_varint(&reader);
    report->load = fmin(fmax(cw_read_double(&reader), 0), most_load);
    report->movable_load = fmin(fmax(cw_read_double(&reader), 0), most_load);
    report->sample_count = cw_read_bounded(&reader, CW_LOAD_SAMPLES);
    for (uint32_t i = 0; i < report->sample_count; i++) {
        for (cw_axis axis = 0; axis < CW_AXIS_COUNT; axis++) {
            report->samples[i].at[axis] = (double)cw_read_signed(&reader);
        }
    }
    return !reader.failed && !reader.left && report->id;
}
