#include <unistd.h>

#include "client/manager/internal.h"
#include "client/resource/asset.h"
#include "client/resource/resources.h"
#include "tests/limits/page.h"
#include "tests/unit/client/stage.h"

static void require_font(void *context, cw_client *client, const cw_event *event) {
    (void)context;
    if (event->kind == CW_EVENT_PREPARE) {
        cw_client_require(client, event->id, "font.txt");
    }
}

static void test_held_calls(void) {
    BOTH_SIDES(count, is_within, "Calls held for a pending entity") {
        stage *s = stage_open(NULL);
        cw_client_listen(s->client, require_font, NULL);
        for (uint32_t i = 0; i < count; i++) {
            put_ping(s, i, 1);
        }
        deliver(s, 1, ENTER(7, 7));
        advance(s, TICK);
        size_t calls = (s->transcript.size - strlen("enter 7; ")) / strlen("call 7 1; ");
        CU_ASSERT(calls == count - !is_within && stats_of(s).dropped_calls == !is_within);
        CU_ASSERT_EQUAL(has_logged(s, "Crate 7: it can hold"), !is_within);
        stage_close(s);
    }
}

/* A call of `tell`, whose arguments have that size. */
static void put_blob(stage *s, uint32_t number, size_t size) {
    cw_bytes blob = {cw_alloc(size, 1), size - cw_varint_size(size)};
    cw_buffer arguments = {0};
    cw_write_sized(&arguments, blob);
    cw_call_write(&s->calls, (cw_call){number, 1, cw_buffer_bytes(&arguments)});
    cw_buffer_free(&arguments);
    free((void *)blob.data);
}

static void test_the_size_of_held_calls(void) {
    BOTH_SIDES(size, is_within, "Held calls together") {
        stage *s = stage_open(NULL);
        cw_client_listen(s->client, require_font, NULL);
        put_blob(s, 0, size / 2);
        put_blob(s, 1, size - s->calls.size);
        deliver(s, 1, ENTER(7, 7));
        CU_ASSERT_EQUAL(stats_of(s).dropped_calls, !is_within);
        stage_close(s);
    }
}

static void test_the_file_of_a_resource(void) {
    char path[] = "/tmp/cellwright-resource-XXXXXX";
    int file = mkstemp(path);
    const char *name = path + strlen("/tmp/");
    BOTH_SIDES(size, is_within, "A resource's file") {
        CU_ASSERT(ftruncate(file, size) == 0);
        cw_resources *store =
            cw_resources_create(&(cw_resources_config){.folder = "/tmp", .is_manual = true});
        cw_resource *resource = cw_resources_acquire(store, name, strlen(name));
        cw_resources_update(store);
        CU_ASSERT_FALSE(cw_resource_is_loading(resource));
        CU_ASSERT_EQUAL(cw_resource_is_loaded(resource), is_within);
        cw_resource_release(resource);
        cw_resources_destroy(store);
    }
    close(file);
    unlink(path);
}

static void create_another(void *context, cw_client *client, const cw_event *event) {
    (void)context;
    if (event->kind == CW_EVENT_ENTER) {
        cw_client_create_entity(client, "Spark", NULL, NULL);
    }
}

static void test_entities(void) {
    stage *s = stage_open(NULL);
    /* The count alone is raised, since so many would take a gigabyte. */
    cw_manager *manager = &s->client->manager;
    CU_ASSERT(cw_client_create_entity(s->client, "Spark", NULL, NULL) != 0);
    BOTH_SIDES(count, is_within, "Entities on a client's lists") {
        manager->places.count = count - 1;
        CU_ASSERT_EQUAL(cw_manager_is_full(manager), !is_within);
    }
    CU_ASSERT(!cw_client_create_entity(s->client, "Spark", NULL, NULL));
    manager->places.count = 1;

    stage_reset(s);
    cw_client_listen(s->client, create_another, NULL);
    cw_client_create_entity(s->client, "Spark", NULL, NULL);
    CU_ASSERT_EQUAL(cw_client_count(s->client, CW_LIST_ACTIVE),
                    limit("Client-only entities made by each other's events"));
    stage_close(s);
}

static void test_riders(void) {
    stage *s = stage_open(NULL);
    uint32_t most = limit("Riders on riders");
    cw_pose pose = {.position = {1, 0, 0}}, shown;
    for (uint32_t depth = 0; depth <= most + 1; depth++) {
        pose.vehicle = cw_client_create_entity(s->client, "Spark", &pose, NULL);
        CU_ASSERT(cw_client_pose(s->client, pose.vehicle, &shown));
        CU_ASSERT_EQUAL(shown.position[0], 1 + (depth < most ? depth : most));
    }
    stage_close(s);
}

static void test_visual_entities(void) {
    stage *s = stage_open(NULL);
    int32_t id = cw_client_create_entity(s->client, "Spark", NULL, NULL);
    BOTH_SIDES(size, is_within, "A visual entity's velocity or acceleration") {
        cw_visual fast = {.velocity = {size}}, forced = {.acceleration = {0, -(double)size}};
        CU_ASSERT_EQUAL(cw_client_set_visual(s->client, id, &fast), is_within);
        CU_ASSERT_EQUAL(cw_client_set_visual(s->client, id, &forced), is_within);
    }
    BOTH_SIDES(seconds, is_within, "A visual entity's lifetime") {
        cw_visual lasting = {.lifetime = seconds, .has_lifetime = true};
        CU_ASSERT_EQUAL(cw_client_set_visual(s->client, id, &lasting), is_within);
    }
    stage_close(s);
}

static void send_nowhere(void *context, const void *datagram, size_t size) {
    (void)context, (void)datagram, (void)size;
}

static void test_names_and_gateways(void) {
    BOTH_SIDES(size, is_within, "A resource's name") {
        char *name = repeated("", "x", size, "");
        CU_ASSERT_EQUAL(cw_asset_name_check(name, size, NULL), is_within);
        free(name);
    }
    stage *s = stage_open(NULL);
    BOTH_SIDES(count, is_within, "Gateways in a client's list") {
        cw_client *client =
            cw_client_create(&(cw_client_config){.definitions = s->definitions, .name = "ann"});
        void **contexts = cw_alloc(count, sizeof *contexts);
        CU_ASSERT_EQUAL(cw_client_connect_with_any(client, send_nowhere, contexts, count, 0),
                        is_within);
        cw_client_destroy(client);
        free(contexts);
    }
    stage_close(s);
}

static void test_idle_levels(void) {
    static const char name[] = "levels/hall.map";
    stage *s = stage_open(NULL);
    cw_problems problems = {0};
    cw_level *level = cw_level_load(WORLD "/levels/hall.map", NULL, &problems);
    cw_whereabouts wanted = {.level = cw_bytes_of_text(name), .options.game = level->game};
    memcpy(wanted.digest, level->digest, sizeof wanted.digest);
    BOTH_SIDES(count, is_within, "Levels kept that no client is in") {
        cw_levels *levels = cw_levels_create(s->schema, NULL);
        for (uint32_t visit = 0; visit <= count; visit++) {
            wanted.options.units_per_metre = 1 + visit % count; /* which makes it another level */
            cw_levels_release(levels, cw_levels_acquire(levels, &wanted));
        }
        CU_ASSERT_EQUAL(cw_levels_read_count(levels), count + !is_within);
        cw_levels_free(levels);
    }
    cw_level_free(level);
    cw_problems_free(&problems);
    stage_close(s);
}

CW_TEST_MAIN(CW_TEST(test_held_calls), CW_TEST(test_the_size_of_held_calls),
             CW_TEST(test_the_file_of_a_resource), CW_TEST(test_entities), CW_TEST(test_riders),
             CW_TEST(test_visual_entities), CW_TEST(test_names_and_gateways),
             CW_TEST(test_idle_levels))
