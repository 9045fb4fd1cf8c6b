/* Random operations, compared with brute force. CELLWRIGHT_SEEDS sets how many runs there are. */
#include <stdio.h>
#include <string.h>

#include "common/core/random.h"
#include "common/core/vector.h"
#include "tests/unit/interest/model.h"
#include "tests/unit/support/suite.h"

#define DEFAULT_SEEDS 150
#define TICKS 40
#define WALK_TICKS 270

typedef struct scene {
    model *world;
    cw_random random;
    double centre_x, centre_z;
    double radius; /* of most watchers */
    double spread; /* of most bodies */
    uint32_t spaces;
} scene;

#define ONE_OF(in, ...)                                                                            \
    ((const double[]){__VA_ARGS__}[cw_random_below(&(in)->random,                                  \
                                                   CW_COUNT_OF(((const double[]){__VA_ARGS__})))])

static bool one_in(scene *in, uint32_t chances) {
    return cw_random_below(&in->random, chances) == 0;
}

static double around(scene *in, double centre, double spread) {
    return centre + cw_random_between(&in->random, -spread, spread);
}

/* The number itself, or a neighbour. */
static double nudged(scene *in, double value) {
    return one_in(in, 2) ? value : nextafter(value, ONE_OF(in, -INFINITY, INFINITY));
}

static place bounded(place at) {
    at.x = fmax(-CW_MAX_COORDINATE, fmin(CW_MAX_COORDINATE, at.x));
    at.z = fmax(-CW_MAX_COORDINATE, fmin(CW_MAX_COORDINATE, at.z));
    return at;
}

static model_body *any_body(scene *in) {
    return &in->world->bodies[cw_random_below(&in->random, MODEL_BODIES)];
}

static place on_a_ring(scene *in, const model_body *watcher) {
    double radius = watcher->radius + (one_in(in, 2) ? watcher->margin : 0);
    double angle = one_in(in, 2) ? around(in, 0, CW_PI) : CW_PI / 2 * ONE_OF(in, 0, 1, 2, 3);
    place at = watcher->at;
    at.x = nudged(in, at.x + radius * cos(angle));
    at.z = nudged(in, at.z + radius * sin(angle));
    return at;
}

static double chunk_size(const scene *in) {
    return fmax(64, in->world->usual_radius / 2);
}

static place on_a_chunk_border(scene *in, place near) {
    double size = chunk_size(in) * ONE_OF(in, 1, 1, 8);
    near.x = nudged(in, round(near.x / size) * size);
    near.z = one_in(in, 2) ? near.z : nudged(in, round(near.z / size) * size);
    return near;
}

static place any_place(scene *in) {
    const model_body *other = any_body(in);
    if (other->is_watcher) {
        return bounded(one_in(in, 8) ? other->at : on_a_ring(in, other));
    }
    double spread = one_in(in, 40) ? CW_MAX_COORDINATE : in->spread;
    place at = {.space = cw_random_below(&in->random, in->spaces) * 0x7fffffffU};
    at.x = around(in, in->centre_x, spread);
    at.z = around(in, in->centre_z, spread);
    return bounded(one_in(in, 5) ? on_a_chunk_border(in, at) : at);
}

static void watch(scene *in, uint32_t body) {
    double radius = in->radius;
    if (one_in(in, 3)) {
        radius = ONE_OF(in, 0, 0.01, radius / 2, radius * 1.03, CW_MAX_INTEREST_RADIUS);
    }
    double margin = ONE_OF(in, 0, 5, in->radius / 20, in->radius / 3, in->radius);
    model_watch(in->world, body, fmin(radius, CW_MAX_INTEREST_RADIUS), margin);
}

static void spawn(scene *in, uint32_t body) {
    model_add(in->world, body, any_place(in), !one_in(in, 10));
    if (one_in(in, 5)) {
        watch(in, body);
    }
}

static void step(scene *in, uint32_t body) {
    place to = in->world->bodies[body].at;
    double stride = ONE_OF(in, 0, 1e-9, 1e-4, 0.05, 0.5, in->radius / 20, in->radius / 3);
    to.x = around(in, to.x, stride);
    to.z = around(in, to.z, stride);
    model_move(in->world, body, bounded(to));
}

/* Some watchers take what is near them along, and must go on seeing it. */
static void change_space(scene *in, uint32_t body) {
    uint32_t space = any_place(in).space;
    bool takes_view = one_in(in, 4);
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        if (i == body || (takes_view && in->world->bodies[body].sees[i])) {
            place from = in->world->bodies[i].at;
            model_move(in->world, i, (place){space, from.x, from.z});
        }
    }
}

static void disturb(scene *in, uint32_t body) {
    model *world = in->world;
    place from = world->bodies[body].at;
    switch (cw_random_below(&in->random, 9)) {
    case 0:
        model_remove(world, body);
        break;
    case 1:
        model_remove(world, body);
        model_add(world, body, from, true);
        break;
    case 2:
        model_move(world, body, any_place(in));
        model_move(world, body, from);
        break;
    case 3:
        change_space(in, body);
        break;
    case 4:
        model_unwatch(world, body);
        if (one_in(in, 5)) {
            watch(in, body);
        }
        break;
    case 5:
        if (world->bodies[body].is_watcher) {
            watch(in, body);
        }
        break;
    case 6: /* to where its coarse position is the same, or is the one that stands for "far" */
        from.x += chunk_size(in) * ONE_OF(in, -32, -16, 0, 16, 32);
        from.z += chunk_size(in) * ONE_OF(in, -16, 0, 0, 32);
        model_move(world, body, bounded(from));
        break;
    default:
        model_move(world, body, any_place(in));
    }
}

static void run_tick(scene *in) {
    uint32_t operations = (uint32_t)ONE_OF(in, 0, 1, 3, 20, 100, 400);
    bool is_calm = one_in(in, 3);
    for (uint32_t i = 0; i < operations; i++) {
        uint32_t body = cw_random_below(&in->random, MODEL_BODIES);
        if (!in->world->bodies[body].is_present) {
            spawn(in, body);
        } else if (is_calm || one_in(in, 2)) {
            step(in, body);
        } else {
            disturb(in, body);
        }
    }
    for (int i = 0; i < 4; i++) {
        place centre = one_in(in, 2) ? any_body(in)->at : any_place(in);
        model_query(in->world, centre, ONE_OF(in, 0, 3, in->radius, in->radius, 1e6, INFINITY));
    }
    model_update(in->world);
}

static scene scene_create(uint64_t seed) {
    scene in = {.random = {seed}};
    in.radius = ONE_OF(&in, 1, 30, 100, 100, 333.3, 2000, CW_MAX_INTEREST_RADIUS);
    in.world = model_create(one_in(&in, 3) ? ONE_OF(&in, 0, 1, 100, 10000) : in.radius);
    in.spread = in.radius * ONE_OF(&in, 0.1, 0.7, 2, 6);
    in.centre_x = ONE_OF(&in, 0, 30, 123456.789, -CW_MAX_COORDINATE, CW_MAX_COORDINATE);
    in.centre_z = ONE_OF(&in, 0, 30, -9876543.21, CW_MAX_COORDINATE);
    in.spaces = (uint32_t)ONE_OF(&in, 1, 1, 2, 3);
    for (uint32_t body = 0; body < MODEL_BODIES; body++) {
        spawn(&in, body);
    }
    return in;
}

static unsigned long seed_count(void) {
    const char *setting = getenv("CELLWRIGHT_SEEDS");
    return setting ? strtoul(setting, NULL, 10) : DEFAULT_SEEDS;
}

static void test_both_paths_match_brute_force(void) {
    unsigned long seeds = seed_count();
    uint64_t entered = 0, left = 0, woke = 0, fell_asleep = 0;
    for (unsigned long seed = 0; seed < seeds; seed++) {
        scene in = scene_create(seed);
        for (int tick = 0; tick < TICKS && !in.world->failure; tick++) {
            run_tick(&in);
            if (in.world->failure) {
                printf("\nseed %lu, tick %d: %s", seed, tick, in.world->failure);
            }
        }
        CU_ASSERT_PTR_NULL(in.world->failure);
        entered += in.world->entered;
        left += in.world->left;
        woke += in.world->woke;
        fell_asleep += in.world->fell_asleep;
        model_destroy(in.world);
    }
    /* A run in which little happened would prove little. */
    CU_ASSERT(entered > 1000 * seeds && left > 1000 * seeds);
    CU_ASSERT(woke > 100 * seeds && fell_asleep > 10 * seeds);
}

/* Straight on, around a corner of four regions. Every other body stands still in some runs. */
static void walk(scene *in, double (*strides)[2], uint32_t every) {
    for (uint32_t body = 0; body < MODEL_BODIES; body += every) {
        place to = in->world->bodies[body].at;
        strides[body][0] *= to.x * strides[body][0] > in->spread * fabs(strides[body][0]) ? -1 : 1;
        strides[body][1] *= to.z * strides[body][1] > in->spread * fabs(strides[body][1]) ? -1 : 1;
        model_move(in->world, body, (place){0, to.x + strides[body][0], to.z + strides[body][1]});
    }
}

/* Undisturbed, watchers take the short cuts, and last until they are sorted again. */
static void test_long_walks_match_brute_force(void) {
    static const double spreads[] = {200, 150, 700};
    for (unsigned long seed = 0; seed < 1 + seed_count() / 50; seed++) {
        scene in = {.world = model_create(100), .random = {seed}, .spread = spreads[seed % 3]};
        double strides[MODEL_BODIES][2];
        for (uint32_t body = 0; body < MODEL_BODIES; body++) {
            bool is_huddled = seed % 3 == 1 && body < MODEL_BODIES / 2; /* a crowd in one chunk */
            place at = {0};
            at.x = is_huddled ? around(&in, 30, 5) : around(&in, 0, in.spread);
            at.z = is_huddled ? around(&in, 30, 5) : around(&in, 0, in.spread);
            model_add(in.world, body, at, true);
            if (one_in(&in, 3)) {
                double radius = ONE_OF(&in, 40, 100, 100, 280, 700);
                model_watch(in.world, body, radius, ONE_OF(&in, 0, 5, 5));
            }
            strides[body][0] = around(&in, 0, is_huddled ? 0.05 : 1);
            strides[body][1] = around(&in, 0, is_huddled ? 0.05 : 1);
        }
        for (int tick = 0; tick < WALK_TICKS && !in.world->failure; tick++) {
            walk(&in, strides, 1 + seed / 3 % 2);
            model_update(in.world);
        }
        if (in.world->failure) {
            printf("\nseed %lu: %s", seed, in.world->failure);
        }
        CU_ASSERT_PTR_NULL(in.world->failure);
        CU_ASSERT(in.world->left > 100);
        model_destroy(in.world);
    }
}

static void test_the_fastest_path_is_avx2_where_the_processor_has_it(void) {
    bool has_avx2 = false;
#if defined(__x86_64__) || defined(__i386__)
    has_avx2 = __builtin_cpu_supports("avx2");
#endif
    if (!has_avx2) {
        printf("\nskipped the AVX2 path: this processor lacks it, so only the portable one ran\n");
    }
    model *world = model_create(100);
    CU_ASSERT_STRING_EQUAL(cw_interest_path_name(world->paths[0]), "portable");
    CU_ASSERT_STRING_EQUAL(cw_interest_path_name(world->paths[1]), has_avx2 ? "avx2" : "portable");
    model_destroy(world);
}

CW_TEST_MAIN(CW_TEST(test_the_fastest_path_is_avx2_where_the_processor_has_it),
             CW_TEST(test_both_paths_match_brute_force), CW_TEST(test_long_walks_match_brute_force))
