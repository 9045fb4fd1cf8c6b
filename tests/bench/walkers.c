#include "tests/bench/walkers.h"

#include <math.h>
#include <string.h>

#include "common/core/alloc.h"

#define STEP 0.5 /* 5 m/s at 10 ticks a second */
#define STROLL 100.0

static const workload workloads[] = {
    {"town", 10000, 1000, 1772},
    {"world", 100000, 10000, 5605},
    {"crowd", 2000, 2000, 70},
};

const workload *workload_named(const char *name) {
    for (size_t i = 0; i < CW_COUNT_OF(workloads); i++) {
        if (strcmp(workloads[i].name, name) == 0) {
            return &workloads[i];
        }
    }
    return NULL;
}

static double anywhere(walkers *all) {
    return cw_random_between(&all->random, -all->workload->side / 2, all->workload->side / 2);
}

static double next_target(walkers *all, double from) {
    double edge = all->workload->side / 2;
    if (all->workload->side <= STROLL) {
        return anywhere(all);
    }
    return fmax(-edge, fmin(edge, from + cw_random_between(&all->random, -STROLL, STROLL)));
}

static void choose_target(walkers *all, walker *one) {
    one->target_x = next_target(all, one->x);
    one->target_z = next_target(all, one->z);
}

walkers walkers_create(const workload *load) {
    walkers all = {load, {1}, cw_alloc(load->entities, sizeof(walker))};
    for (uint32_t i = 0; i < load->entities; i++) {
        all.items[i].x = anywhere(&all);
        all.items[i].z = anywhere(&all);
        choose_target(&all, &all.items[i]);
    }
    return all;
}

void walkers_step(walkers *all) {
    for (uint32_t i = 0; i < all->workload->entities; i++) {
        walker *one = &all->items[i];
        double dx = one->target_x - one->x;
        double dz = one->target_z - one->z;
        double distance = sqrt(dx * dx + dz * dz);
        if (distance <= STEP) {
            one->x = one->target_x;
            one->z = one->target_z;
            choose_target(all, one);
        } else {
            one->x += dx * (STEP / distance);
            one->z += dz * (STEP / distance);
        }
    }
}
