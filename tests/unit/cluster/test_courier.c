/* Members pass one addressee around at random, while all of them write to it. */
#include "server/cluster/courier.h"
#include "tests/unit/cluster/carrier.h"
#include "tests/unit/support/suite.h"

#define STEP (20 * CW_MILLISECOND)

enum {
    MEMBERS = 4,
    ADDRESSEE = 77,
    LETTER = 0,
    MOVE = 1,
};

typedef struct office {
    struct town *town;
    uint32_t id;
    cw_courier *courier;
    bool is_dead;
} office;

typedef struct town {
    carrier net;
    cw_plan plan;
    office offices[MEMBERS + 1];
    uint32_t holder; /* 0 while it is on its way */
    uint32_t sent[MEMBERS + 1], received[MEMBERS + 1];
    uint32_t moves, misdeliveries;
} town;

static bool is_here(void *context, uint32_t id) {
    const office *self = context;
    return id == ADDRESSEE && self->town->holder == self->id;
}

static void deliver(void *context, uint32_t id, uint32_t origin, cw_bytes body) {
    town *all = ((office *)context)->town;
    cw_reader reader = cw_reader_of(body);
    all->misdeliveries += id != ADDRESSEE || cw_read_varint(&reader) != all->received[origin]++;
}

static void open_town(town *all) {
    for (uint32_t id = 1; id <= MEMBERS; id++) {
        cw_array_push(&all->plan.peers, (cw_peer){.id = id, .duties = CW_DUTY_CELL});
        cw_mesh *mesh = cw_mesh_create(&(cw_mesh_config){id, 1000, carrier_transmit, &all->net});
        office *self = &all->offices[id];
        all->net.meshes[id] = mesh;
        *self = (office){all, id, NULL, false};
        self->courier = cw_courier_create(&(cw_courier_config){id, CW_DUTY_CELL, mesh, LETTER,
                                                               &all->plan, self, is_here, deliver});
    }
    all->plan.version = all->holder = 1;
}

static void close_town(town *all) {
    for (uint32_t id = 1; id <= MEMBERS; id++) {
        cw_courier_destroy(all->offices[id].courier);
        cw_mesh_destroy(all->net.meshes[id]);
    }
    cw_plan_free(&all->plan);
    carrier_free(&all->net);
}

static void write_letter(town *all, uint32_t from, uint32_t guess) {
    cw_buffer body = {0};
    cw_write_varint(&body, all->sent[from]++);
    cw_courier_send(all->offices[from].courier, ADDRESSEE, guess, cw_buffer_bytes(&body));
    cw_buffer_free(&body);
}

static void move_to(town *all, uint32_t to) {
    uint32_t from = all->holder;
    cw_buffer marks = {0};
    all->holder = 0;
    all->moves++;
    cw_courier_depart(all->offices[from].courier, ADDRESSEE, to, &marks);
    cw_mesh_send(all->net.meshes[from], to, MOVE, cw_buffer_bytes(&marks));
    cw_courier_follow(all->offices[from].courier, ADDRESSEE);
    cw_buffer_free(&marks);
}

static void run(town *all, int steps) {
    for (; steps; steps--) {
        for (office *self = all->offices + 1; self <= all->offices + MEMBERS; self++) {
            cw_mesh *mesh = all->net.meshes[self->id];
            for (cw_mesh_message message; !self->is_dead && cw_mesh_receive(mesh, &message);) {
                cw_reader reader = cw_reader_of(message.body);
                if (message.kind == MOVE) {
                    all->holder = self->id;
                    cw_courier_arrive(self->courier, ADDRESSEE, &reader);
                } else {
                    CU_ASSERT(cw_courier_take(self->courier, &message));
                }
            }
            if (!self->is_dead) {
                cw_courier_work(self->courier, all->net.now);
                cw_mesh_flush(mesh, all->net.now);
            }
        }
        carrier_advance(&all->net, STEP);
    }
}

static void expect_all_delivered(const town *all) {
    CU_ASSERT_EQUAL(all->misdeliveries, 0);
    CU_ASSERT_EQUAL(memcmp(all->sent, all->received, sizeof all->sent), 0);
}

static void chase(town *all, int rounds) {
    cw_random *random = &all->net.random;
    for (int round = 0; round < rounds; round++) {
        write_letter(all, 1 + cw_random_below(random, MEMBERS), cw_random_below(random, 5));
        uint32_t to = 1 + cw_random_below(random, 3 * MEMBERS);
        if (all->holder && to <= MEMBERS && to != all->holder) {
            move_to(all, to);
        }
        run(all, 1);
    }
    run(all, 1000);
}

static void test_F32_letters_that_chase_it_arrive_once_and_in_order(void) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        town all = {.net = {{seed}, .most_delay = 4 * STEP, .loss = 0.2, .duplicate = 0.1}};
        open_town(&all);
        chase(&all, 500);
        CU_ASSERT(all.moves > 10);
        expect_all_delivered(&all);
        close_town(&all);
    }
}

static void test_they_do_so_too_after_it_has_been_restored(void) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        town all = {.net = {{seed}, .most_delay = 4 * STEP, .loss = 0.2, .duplicate = 0.1}};
        open_town(&all);
        all.plan.version++;
        cw_courier_restore(all.offices[1].courier, ADDRESSEE);
        all.plan.version -= seed % 2; /* the senders may be behind */
        chase(&all, 50);
        expect_all_delivered(&all);
        close_town(&all);
    }
}

static void kill(town *all, uint32_t id, uint32_t heir) {
    all->plan.version++;
    all->offices[id].is_dead = true;
    cw_array_push(&all->plan.departures, (cw_departure){id, CW_DUTY_CELL, heir, 0});
}

static void test_letters_outlive_a_member_that_was_passing_them_on(void) {
    town all = {0};
    open_town(&all);
    write_letter(&all, 4, 1);
    run(&all, 5);
    all.net.loss = 1;
    write_letter(&all, 4, 0);
    run(&all, 1);
    all.net.loss = 0;
    move_to(&all, 2);
    run(&all, 1);
    kill(&all, 1, 3);
    cw_courier_resend(all.offices[4].courier);
    write_letter(&all, 4, 0);
    run(&all, 10);
    expect_all_delivered(&all);
    close_town(&all);
}

static void test_a_trail_through_a_departed_member_does_not_lead_in_a_circle(void) {
    town all = {0};
    open_town(&all);
    for (uint32_t to = 2; to <= MEMBERS; to++) {
        move_to(&all, to);
        run(&all, 3);
    }
    kill(&all, 3, 1);
    write_letter(&all, 1, 0);
    run(&all, 10);
    expect_all_delivered(&all);
    close_town(&all);
}

static void test_a_restored_addressee_gets_new_letters_and_no_old_one_again(void) {
    town all = {0};
    open_town(&all);
    write_letter(&all, 4, 1);
    run(&all, 5);
    all.holder = 0;
    kill(&all, 1, 3);
    cw_courier_set_recovering(all.offices[3].courier, true);
    cw_courier_resend(all.offices[4].courier);
    write_letter(&all, 4, 0);
    run(&all, 10);
    CU_ASSERT_EQUAL(all.received[4], 1);
    all.holder = 3;
    cw_courier_restore(all.offices[3].courier, ADDRESSEE);
    cw_courier_set_recovering(all.offices[3].courier, false);
    expect_all_delivered(&all);
    close_town(&all);
}

static void test_a_restore_does_not_cost_it_the_letters_of_a_later_departure(void) {
    town all = {0};
    open_town(&all);
    all.holder = 2;
    cw_courier_restore(all.offices[2].courier, ADDRESSEE);
    write_letter(&all, 4, 1);
    kill(&all, 1, 3);
    cw_courier_resend(all.offices[4].courier);
    write_letter(&all, 4, 0);
    run(&all, 10);
    expect_all_delivered(&all);
    close_town(&all);
}

static void test_a_letter_stops_waiting_for_one_that_found_nobody(void) {
    town all = {0};
    open_town(&all);
    all.holder = 0;
    write_letter(&all, 4, 1);
    run(&all, 10);
    all.holder = 1;
    all.received[4]++;
    write_letter(&all, 4, 1);
    run(&all, 300);
    expect_all_delivered(&all);
    CU_ASSERT_EQUAL(cw_courier_get_stats(all.offices[1].courier)->gaps, 1);
    close_town(&all);
}

CW_TEST_MAIN(CW_TEST(test_F32_letters_that_chase_it_arrive_once_and_in_order),
             CW_TEST(test_they_do_so_too_after_it_has_been_restored),
             CW_TEST(test_a_trail_through_a_departed_member_does_not_lead_in_a_circle),
             CW_TEST(test_letters_outlive_a_member_that_was_passing_them_on),
             CW_TEST(test_a_restored_addressee_gets_new_letters_and_no_old_one_again),
             CW_TEST(test_a_restore_does_not_cost_it_the_letters_of_a_later_departure),
             CW_TEST(test_a_letter_stops_waiting_for_one_that_found_nobody))
