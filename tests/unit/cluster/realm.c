#include "tests/unit/cluster/realm.h"

#include "common/wire/message.h"
#include "common/wire/world.pb-c.h"
#include "tests/unit/support/suite.h"

enum {
    ROUNDS = 5 /* of talk in each tick */
};

static bool admit(void *context, const char *name, cw_bytes data, cw_error *refusal) {
    (void)context, (void)name, (void)data, (void)refusal;
    return true;
}

/* An entity needs some script for its hooks to run. */
static void give_script(void *context, cw_entity *entity) {
    entity->script = context;
}

static bool start_player(void *context, cw_entity *player) {
    give_script(context, player);
    return true;
}

static void run_hook(void *context, cw_entity *entity, const cw_hook_call *call) {
    CU_ASSERT_FALSE(entity->is_ghost);
    ((realm *)context)->hooks_run[call->hook]++;
}

static void release(void *context, void *script) {
    (void)context, (void)script;
}

static uint32_t take_block(void *context, cw_role role) {
    (void)role;
    return ++((realm *)context)->last_block * CW_ID_BLOCK_SIZE;
}

static uint32_t take_session_id(void *context) {
    return ((realm *)context)->last_session;
}

static cw_cluster *join_cluster(realm *all, uint32_t id) {
    cw_cluster *cluster =
        cw_cluster_create(&(cw_mesh_config){id, 1 << 16, carrier_transmit, &all->net}, &all->log);
    all->net.meshes[id] = cluster->mesh;
    return cluster;
}

static void open_province(realm *all, province *each, uint32_t id) {
    each->cluster = join_cluster(all, id);
    each->cell = cw_cell_create(&(cw_cell_config){
        .schema = all->schema,
        .settings = &all->settings,
        .from_gateway = &each->to_cell,
        .to_gateway = &each->from_cell,
        .log = &all->log,
        .hooks = {.context = all,
                  .handled = all->handled,
                  .admit = admit,
                  .start_player = start_player,
                  .run = run_hook,
                  .release = release},
        .ids = {take_block, all},
        .is_clustered = true,
    });
    each->frontier = cw_frontier_create(&(cw_frontier_config){
        each->cluster, each->cell, all->schema, .margin = MARGIN, .handovers_per_tick = 100});
    cw_frontier_set_retinue(each->frontier, CW_RETINUE_SCRIPT,
                            (cw_retinue){all, .on_ghost = give_script});
    each->porter = cw_porter_create(&(cw_porter_config){
        each->cluster, each->frontier, each->cell, &each->to_cell, .from_cell = &each->from_cell});
}

static void make_plan(realm *all) {
    cw_report *reports = cw_alloc(GATEWAY, sizeof *reports);
    for (uint32_t id = 1; id <= GATEWAY; id++) {
        reports[id - 1].id = id;
        reports[id - 1].duties = id == GATEWAY ? CW_DUTY_GATEWAY : CW_DUTY_CELL;
    }
    cw_plan plan = {0};
    cw_plan_revise(&plan, reports, GATEWAY, &(cw_policy){.least_load = 1});
    cw_buffer bytes = {0};
    cw_plan_write(&plan, &bytes);
    cw_cluster_adopt(all->gateway, cw_buffer_bytes(&bytes));
    cw_buffer_free(&bytes);
    cw_plan_free(&plan);
    free(reports);
}

realm *realm_create(uint64_t seed) {
    realm *all = cw_alloc(1, sizeof *all);
    cw_problems problems = {0};
    all->net.random.state = seed;
    all->schema = cw_schema_load("tests/world/lab", &problems);
    cw_problems_free(&problems);
    all->log.minimum = CW_LOG_ERROR;
    all->settings = (cw_settings){
        .player = "Avatar",
        .tick_rate = 10,
        .max_entities = 1000,
        .max_clients = 100,
        .dormancy = true,
        .interest = {.radius = RADIUS, .margin = 5, .cache_entities = 100, .cache_seconds = 120},
        .movement.tolerance = 0.1,
        .net = {.bytes_per_second = 65536, .timeout_seconds = 30, .calls_per_second = 200}};
    memset(all->handled, 0xff, sizeof all->handled);
    for (uint32_t i = 0; i < MOST_TYPES; i++) {
        all->handled[i] &= ~(1U << CW_HOOK_TICK);
    }
    for (uint32_t i = 0; i < CELLS; i++) {
        open_province(all, &all->provinces[i], i + 1);
    }
    all->gateway = join_cluster(all, GATEWAY);
    all->relay = cw_relay_create(&(cw_relay_config){all->gateway, &all->from_gateway,
                                                    &all->to_gateway, all, take_session_id});
    make_plan(all);
    realm_run(all, 2);
    return all;
}

void realm_destroy(realm *all) {
    for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
        CU_ASSERT_EQUAL(each->cluster->bad_messages, 0);
        CU_ASSERT_EQUAL(cw_frontier_get_stats(each->frontier).conflicts, 0);
        cw_porter_destroy(each->porter);
        cw_frontier_destroy(each->frontier);
        cw_cell_destroy(each->cell);
        cw_cluster_destroy(each->cluster);
        cw_link_free(&each->to_cell);
        cw_link_free(&each->from_cell);
    }
    cw_relay_destroy(all->relay);
    cw_cluster_destroy(all->gateway);
    cw_link_free(&all->from_gateway);
    cw_link_free(&all->to_gateway);
    cw_schema_free(all->schema);
    carrier_free(&all->net);
    free(all);
}

static void talk(realm *all, int rounds) {
    for (; rounds; rounds--) {
        for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
            cw_cluster_work(each->cluster, all->net.now);
        }
        for (cw_link_message update; cw_link_receive(&all->to_gateway, &update);) {
            all->bytes_to_clients += update.body.size;
            if (update.kind == CW_LINK_UPDATE) {
                cw_link_send(
                    &all->from_gateway,
                    (cw_link_message){CW_LINK_DELIVERED, update.session, .ticket = update.ticket});
            }
        }
        cw_relay_forward(all->relay);
        cw_cluster_work(all->gateway, all->net.now);
        carrier_advance(&all->net, 100 * CW_MILLISECOND / (2 * ROUNDS));
    }
}

void realm_run(realm *all, int ticks) {
    for (; ticks; ticks--) {
        for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
            cw_cell_simulate(each->cell);
            cw_frontier_speak(each->frontier);
        }
        talk(all, ROUNDS);
        for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
            cw_cell_publish(each->cell);
            cw_porter_forward(each->porter);
        }
        talk(all, ROUNDS);
    }
}

uint32_t realm_spawn(realm *all, const char *type, double x, double z) {
    cw_vec3 position = {x, 0, z};
    uint32_t home = cw_frontier_home_of(all->provinces[0].frontier, CW_DEFAULT_SPACE, position);
    cw_entity *entity =
        cw_cell_spawn(all->provinces[home - 1].cell, cw_find_type(all->schema, type),
                      CW_DEFAULT_SPACE, position, (cw_direction){0}, NULL);
    give_script(all, entity);
    return entity->id;
}

uint32_t realm_join(realm *all, const char *name, double x, double z) {
    uint32_t wire_types[MOST_TYPES] = {0};
    Cw__Admission admission = CW__ADMISSION__INIT;
    admission.name = cw_field_of_bytes(cw_bytes_of_text(name));
    admission.wire_types = wire_types;
    admission.n_wire_types = all->schema->type_count;
    cw_buffer body = {0};
    cw_message_pack(&body, &admission.base);
    cw_link_send(&all->from_gateway, (cw_link_message){CW_LINK_LOGIN, ++all->last_session,
                                                       .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    uint32_t first = cw_partition_owner(&all->gateway->plan.partition, (cw_point){{0, 0}});
    cw_cell *cell = all->provinces[first - 1].cell;
    cw_cell_set_start(cell, (cw_vec3){x, 0, z}, (cw_direction){0});
    realm_run(all, 3);
    for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
        const cw_seat *seat = cw_cell_seat_named(each->cell, name);
        if (seat) {
            return seat->player->id;
        }
    }
    return 0;
}

province *realm_owner(realm *all, uint32_t id) {
    province *owner = NULL;
    unsigned owners = 0;
    for (province *each = all->provinces; each < all->provinces + CELLS; each++) {
        const cw_entity *entity = cw_cell_find(each->cell, id);
        if (entity && !entity->is_ghost) {
            owner = each;
            owners++;
        }
    }
    CU_ASSERT(owners <= 1);
    return owners == 1 ? owner : NULL;
}

cw_entity *realm_real(realm *all, uint32_t id) {
    const province *owner = realm_owner(all, id);
    return owner ? cw_cell_find(owner->cell, id) : NULL;
}

cw_replicator_stats realm_replication(const realm *all) {
    cw_replicator_stats sum = {0};
    for (const province *each = all->provinces; each < all->provinces + CELLS; each++) {
        cw_replicator_stats own = cw_cell_get_stats(each->cell).replication;
        sum.records += own.records;
        sum.checksums += own.checksums;
        sum.enters += own.enters;
        sum.returns += own.returns;
        sum.leaves += own.leaves;
        sum.drops += own.drops;
    }
    return sum;
}

uint64_t realm_handovers(const realm *all) {
    uint64_t sum = 0;
    for (const province *each = all->provinces; each < all->provinces + CELLS; each++) {
        sum += cw_frontier_get_stats(each->frontier).arrivals;
    }
    return sum;
}
