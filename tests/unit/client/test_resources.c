#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "client/resource/resources.h"
#include "tests/unit/client/stage.h"

/* A crate's style names its one prerequisite. */
static void require_style(void *context, cw_client *client, const cw_event *event) {
    (void)context;
    if (event->kind == CW_EVENT_PREPARE) {
        cw_data style = cw_client_property(client, event->id, "style");
        CU_ASSERT(cw_client_require(client, event->id, cw_data_text(style)));
    }
}

static stage *open_with(const cw_resources_config *config) {
    stage *s = stage_open(config);
    cw_client_listen(s->client, require_style, NULL);
    return s;
}

static void enter_needing(stage *s, uint64_t sequence, uint32_t id, const char *name) {
    put_value(s, "style", text(name));
    deliver(s, sequence, ENTER(id, id));
}

static void test_prerequisites_gate_entry_and_are_released_on_leaving(void) {
    stage *s = open_with(NULL);
    cw_client_preload(s->client, "font.txt");
    enter_needing(s, 1, 7, "crates/oak.txt");
    enter_needing(s, 2, 8, "crates/oak.txt");
    put_value(s, "hp", integer(1));
    put_ping(s, 1, 11);
    deliver(s, 3, UPDATE(7));
    CU_ASSERT(told(s, "") && list_holding(s, 7) == CW_LIST_PENDING);
    CU_ASSERT_FALSE(cw_client_require(s->client, 7, "font.txt"));

    advance(s, TICK);
    CU_ASSERT(told(s, "enter 7; call 7 11; enter 8; "));
    CU_ASSERT_EQUAL(number_of(s, 7, "hp"), 1);
    size_t size;
    const void *bytes = cw_resource_bytes(cw_client_resource(s->client, "crates/oak.txt"), &size);
    CU_ASSERT(size == 4 && memcmp(bytes, "oak\n", 4) == 0);
    deliver(s, 4, GONE(LEAVE, 7));
    CU_ASSERT_EQUAL(cw_resources_count(s->resources), 2);
    deliver(s, 5, GONE(LEAVE, 8));
    CU_ASSERT_PTR_NULL(cw_client_resource(s->client, "crates/oak.txt"));
    CU_ASSERT_PTR_NOT_NULL(cw_client_resource(s->client, "font.txt"));
    stage_reset(s);
    CU_ASSERT_EQUAL(cw_resources_count(s->resources), 0);
    stage_close(s);
}

static void test_an_entity_that_leaves_while_loading_never_enters(void) {
    stage *s = open_with(NULL);
    put_ping(s, 1, 11);
    enter_needing(s, 1, 7, "crates/oak.txt");
    deliver(s, 2, GONE(LEAVE, 7));
    advance(s, TICK);
    CU_ASSERT(told(s, "") && list_holding(s, 7) == CW_LIST_CACHED);
    CU_ASSERT_EQUAL(cw_resources_count(s->resources), 0);
    deliver(s, 3, RETURN(7, 7));
    advance(s, TICK);
    CU_ASSERT(told(s, "enter 7; "));
    stage_close(s);
}

static void write_file(const char *path, const char *contents) {
    FILE *file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fputs(contents, file) >= 0 && fclose(file) == 0);
}

static void test_bad_resources_are_reported_and_the_entity_enters_without_them(void) {
    static const char *const cases[][2] = {
        {"missing", "no such file"}, {"../outside", "escapes"},   {"a/../../outside", "escapes"},
        {"/outside", "escapes"},     {"C:/outside", "escapes"},   {"..\\outside", "backslash"},
        {"out", "a link escapes"},   {"pipe", "not an ordinary"}, {".", "not an ordinary"},
        {"large", "limit of 8"},     {"", "from 1 to"},           {"in", NULL},
    };
    char root[] = "/tmp/cellwright-assets-XXXXXX", project[4096];
    stage *s = open_with(
        &(cw_resources_config){.folder = "assets", .is_manual = true, .max_file_size = 8});
    CU_ASSERT_FATAL(getcwd(project, sizeof project) && mkdtemp(root) && chdir(root) == 0);
    CU_ASSERT(!mkdir("assets", 0700) && !mkfifo("assets/pipe", 0600));
    CU_ASSERT(!symlink("../assets-beside", "assets/out") && !symlink("small", "assets/in"));
    write_file("assets-beside", "secret");
    write_file("assets/large", "123456789");
    write_file("assets/small", "12345678");

    for (uint32_t i = 0; i < CW_COUNT_OF(cases); i++) {
        s->logged.data[s->logged.size = 0] = 0;
        enter_needing(s, i + 1, i + 1, cases[i][0]);
        advance(s, TICK);
        char *heading = cw_format("Crate %u: cannot load \"%s\"", i + 1, cases[i][0]);
        CU_ASSERT(cases[i][1] ? has_logged(s, heading) && has_logged(s, cases[i][1])
                              : s->logged.size == 0);
        CU_ASSERT_EQUAL(!cw_client_resource(s->client, cases[i][0]), cases[i][1] != NULL);
        CU_ASSERT_EQUAL(list_holding(s, (int32_t)i + 1), CW_LIST_ACTIVE);
        free(heading);
    }
    cw_resource *cut = cw_resources_acquire(s->resources, "small\0x", 7);
    CU_ASSERT_PTR_NOT_NULL(cw_resource_failure(cut));
    cw_resource_release(cut);
    stage_close(s);

    const char *made[] = {"assets/pipe",  "assets/out", "assets/in",     "assets/large",
                          "assets/small", "assets",     "assets-beside", root};
    for (size_t i = 0; i < CW_COUNT_OF(made); i++) {
        CU_ASSERT_EQUAL(remove(made[i]), 0);
    }
    CU_ASSERT_EQUAL(chdir(project), 0);
}

/* An engine that finishes no load until it is told to. */
typedef struct engine {
    uv_sem_t has_load;
    uv_thread_t loading_thread;
    cw_resource *load;
    char *object;
    bool was_taken;
    int unloads;
} engine;

static void start_load(void *context, cw_resource *resource, const void *bytes, size_t size) {
    engine *self = context;
    self->loading_thread = uv_thread_self();
    self->load = resource;
    self->object = cw_copy_bytes(bytes, size);
    uv_sem_post(&self->has_load);
}

static void unload(void *context, const char *name, void *object) {
    (void)name;
    ((engine *)context)->unloads++;
    free(object);
}

static void finish_load(void *context) {
    engine *self = context;
    self->was_taken = cw_resource_finish(self->load, self->object);
}

static void finish_on_another_thread(engine *self) {
    uv_thread_t thread;
    CU_ASSERT(!uv_thread_create(&thread, finish_load, self) && !uv_thread_join(&thread));
}

static void test_an_engine_finishes_loads_late_on_its_own_thread(void) {
    engine e = {0};
    uv_sem_init(&e.has_load, 0);
    stage *s = open_with(&(cw_resources_config){
        .folder = WORLD "/assets", .load = start_load, .unload = unload, .context = &e});
    enter_needing(s, 1, 7, "crates/oak.txt");
    uv_sem_wait(&e.has_load);
    uv_thread_t own_thread = uv_thread_self();
    CU_ASSERT_FALSE(uv_thread_equal(&e.loading_thread, &own_thread));
    advance(s, TICK);
    CU_ASSERT(told(s, "") && !cw_client_is_idle(s->client));
    finish_on_another_thread(&e);
    advance(s, TICK);
    CU_ASSERT(told(s, "enter 7; ") && e.was_taken);
    CU_ASSERT_STRING_EQUAL(cw_resource_object(cw_client_resource(s->client, "crates/oak.txt")),
                           "oak\n");

    /* One that nobody wants any more is unloaded when it is finished. */
    enter_needing(s, 2, 8, "crates/pine.txt");
    uv_sem_wait(&e.has_load);
    deliver(s, 3, GONE(LEAVE, 8));
    finish_on_another_thread(&e);
    advance(s, TICK);
    CU_ASSERT(told(s, "") && e.unloads == 1);

    enter_needing(s, 4, 9, "font.txt");
    uv_sem_wait(&e.has_load);
    free(e.object);
    cw_resource_fail(e.load, "no glyphs");
    advance(s, TICK);
    CU_ASSERT(told(s, "enter 9; ") && has_logged(s, "\"font.txt\": no glyphs"));

    /* And one that outlives the store stays the engine's. */
    enter_needing(s, 5, 10, "crates/pine.txt");
    uv_sem_wait(&e.has_load);
    stage_close(s);
    finish_on_another_thread(&e);
    CU_ASSERT(!e.was_taken && e.unloads == 2);
    free(e.object);
    uv_sem_destroy(&e.has_load);
}

static void test_the_thread_keeps_up_with_churn(void) {
    cw_resources *store = cw_resources_create(&(cw_resources_config){.folder = WORLD "/assets"});
    for (int i = 0; i < 2000; i++) {
        char *name = cw_format("missing-%d", i % 300);
        cw_resource_release(cw_resources_acquire(store, name, strlen(name)));
        cw_resource_release(cw_resources_acquire(store, "font.txt", 8));
        if (i % 500 == 0) {
            cw_resources_update(store);
        }
        free(name);
    }
    cw_resource *font = cw_resources_acquire(store, "font.txt", 8);
    while (cw_resources_are_loading(store)) {
        uv_sleep(1);
        cw_resources_update(store);
    }
    size_t size;
    CU_ASSERT(cw_resource_bytes(font, &size) && size == 5);
    CU_ASSERT_EQUAL(cw_resources_count(store), 1);
    cw_resources_destroy(store);
}

CW_TEST_MAIN(CW_TEST(test_prerequisites_gate_entry_and_are_released_on_leaving),
             CW_TEST(test_an_entity_that_leaves_while_loading_never_enters),
             CW_TEST(test_bad_resources_are_reported_and_the_entity_enters_without_them),
             CW_TEST(test_an_engine_finishes_loads_late_on_its_own_thread),
             CW_TEST(test_the_thread_keeps_up_with_churn))
