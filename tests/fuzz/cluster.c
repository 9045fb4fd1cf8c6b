/* What a cluster's members read of each other: frames, the plan, and mail. */
#include "server/cluster/mesh.h"
#include "server/cluster/plan.h"
#include "server/link/mail.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"

static void check_frame(void *context, uint32_t to, cw_bytes frame) {
    (void)context, (void)to;
    FUZZ_REQUIRE(frame.size <= CW_MIN_MESH_FRAME_SIZE);
}

static cw_mesh *create_mesh(uint32_t self, void (*transmit)(void *, uint32_t, cw_bytes)) {
    static const uint8_t body[3 * CW_MIN_MESH_FRAME_SIZE / 2];
    cw_mesh *mesh = cw_mesh_create(&(cw_mesh_config){self, CW_MIN_MESH_FRAME_SIZE, transmit, NULL});
    cw_mesh_send(mesh, 3 - self, 1, (cw_bytes){body, sizeof body});
    cw_mesh_send(mesh, 3 - self, 2, (cw_bytes){body, 1});
    cw_mesh_flush(mesh, 0);
    return mesh;
}

static bool run_frames(const fuzz_input *input) {
    cw_mesh *mesh = create_mesh(1, check_frame);
    bool has_message = false;
    for (uint32_t i = 0; i < input->count; i++) {
        cw_time now = (i + 1) * FUZZ_TICK;
        cw_mesh_take(mesh, input->items[i], now);
        for (cw_mesh_message message; cw_mesh_receive(mesh, &message); has_message = true) {
            cw_mesh_send(mesh, message.from, message.kind, message.body);
        }
        cw_mesh_flush(mesh, now);
    }
    cw_mesh_destroy(mesh);
    return has_message;
}

static void seed_frame(void *context, uint32_t to, cw_bytes frame) {
    (void)context, (void)to;
    fuzz_seed_piece(frame);
}

static void make_frame_seeds(void) {
    cw_mesh_destroy(create_mesh(2, seed_frame));
    fuzz_seed_end();
}

static bool run_plan(const fuzz_input *input) {
    cw_plan plan = {0};
    if (!cw_plan_read(&plan, input->items[0])) {
        return false;
    }
    uint32_t owner = cw_partition_owner(&plan.partition, (cw_point){{1, 2}});
    FUZZ_REQUIRE(!plan.partition.count || cw_partition_has(&plan.partition, owner));
    cw_partition_remove(&plan.partition, cw_plan_successor(&plan, owner, CW_DUTY_CELL));
    cw_buffer again = {0};
    cw_plan_write(&plan, &again);
    FUZZ_REQUIRE(cw_plan_read(&plan, cw_buffer_bytes(&again)));
    cw_buffer_free(&again);
    cw_plan_free(&plan);
    return true;
}

static void make_plan_seeds(void) {
    cw_plan plan = {.version = 3};
    for (uint32_t id = 1; id <= 3; id++) {
        cw_array_push(&plan.peers, (cw_peer){.id = id, .duties = CW_DUTY_CELL});
        cw_partition_split(&plan.partition, id - 1 - (id > 1), (cw_axis)(id % 2), id, id);
    }
    cw_array_push(&plan.departures, (cw_departure){4, CW_DUTY_CELL, 1, 0});
    cw_buffer piece = {0};
    cw_plan_write(&plan, &piece);
    fuzz_seed_buffer(&piece);
    fuzz_seed_end();
    cw_plan_free(&plan);
}

/* The envelope alone. members.c has the bodies. */
static bool run_mail(const fuzz_input *input) {
    cw_mail mail;
    if (!cw_mail_read(input->items[0], fuzz_schema(), &mail)) {
        return false;
    }
    FUZZ_REQUIRE(mail.type < fuzz_schema()->type_count);
    if (mail.kind == CW_MAIL_CALL) {
        FUZZ_REQUIRE(mail.member < fuzz_schema()->types[mail.type].method_count[mail.role]);
    }
    cw_buffer again = {0};
    cw_mail_write(&again, &mail);
    FUZZ_REQUIRE(cw_mail_read(cw_buffer_bytes(&again), fuzz_schema(), &mail));
    cw_buffer_free(&again);
    return true;
}

static void make_mail_seeds(void) {
    cw_buffer piece = {0};
    cw_mail_write(&piece, &(cw_mail){.kind = CW_MAIL_CALL,
                                     .to = CW_ROLE_CELL,
                                     .id = 1,
                                     .type = fuzz_thing()->index,
                                     .role = CW_ROLE_CELL,
                                     .body = cw_bytes_of_text("body")});
    fuzz_seed_buffer(&piece);
    fuzz_seed_end();
}

const fuzz_mode fuzz_frames = {"frames", run_frames, make_frame_seeds};
const fuzz_mode fuzz_plan = {"plan", run_plan, make_plan_seeds};
const fuzz_mode fuzz_mail = {"mail", run_mail, make_mail_seeds};
