/* The admin listener of a whole node that has a player, asked over loopback. */
#include "server/admin/internal.h"

#include <jansson.h>

#include "common/script/helper.h"
#include "common/wire/message.h"
#include "common/wire/world.pb-c.h"
#include "server/cell/internal.h"
#include "tests/fuzz/caller.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"
#include "tests/fuzz/scripted.h"

#define TOKEN "token"
#define HEADERS " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " TOKEN "\r\n"
#define LONGER_THAN_ANY_WAIT 4000.0

enum {
    MOST_TICKS = 4 /* for an answer */
};

/* It is replaced after each command that runs, so a finding seldom depends on earlier inputs. */
static struct {
    uv_loop_t loop;
    cw_node *node;
    cw_admin *admin;
    uint64_t late_ticks;
    bool is_stopping, has_run_command, hides_cell;
} server;

static void note_command(void *context, cw_log_level level, const char *message) {
    (void)context, (void)level;
    server.has_run_command |= !strncmp(message, "console: ", strlen("console: "));
}

/* A bad request must get a refusal that names its cause, and no traceback. */
static void fail_on_exception(void *context, PyObject *exception, const char *where) {
    (void)context, (void)where;
    PyErr_Display((PyObject *)Py_TYPE(exception), exception, NULL);
    fuzz_fail("no request raises an exception", __FILE__, __LINE__);
}

static void stop(void *context) {
    (void)context;
    server.is_stopping = true;
}

static cw_counters count(void *context) {
    (void)context;
    return cw_node_counters(server.node);
}

static const char *find_obstacle(void *context) {
    (void)context;
    return NULL;
}

static void seat_player(cw_node *node) {
    uint32_t wire_types[FUZZ_MOST_TYPES] = {0};
    Cw__Admission admission = CW__ADMISSION__INIT;
    admission.name = cw_field_of_bytes(cw_bytes_of_text("ann"));
    admission.wire_types = wire_types;
    admission.n_wire_types = node->schema->type_count;
    cw_buffer body = {0};
    cw_message_pack(&body, &admission.base);
    cw_link_send(&node->to_cell,
                 (cw_link_message){CW_LINK_LOGIN, 1, .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    for (int ticks = 0; !cw_cell_seat_named(node->cell, "ann"); ticks++) {
        FUZZ_REQUIRE(ticks < MOST_TICKS); /* it looks for her in the store first */
        fuzz_node_tick(node);
    }
}

static void open_server(void) {
    static const cw_log log = {.write = note_command};
    FUZZ_REQUIRE(uv_loop_init(&server.loop) == 0);
    server.is_stopping = server.has_run_command = false;
    server.node = fuzz_node_create(&log);
    fuzz_python()->on_exception = fail_on_exception;
    seat_player(server.node);
    cw_admin_config config = {.address = fuzz_any_port(),
                              .hosts = "admin.example",
                              .log = &log,
                              .interpreter = fuzz_python(),
                              .node = server.node,
                              .late_ticks = &server.late_ticks,
                              .is_stopping = &server.is_stopping,
                              .stop = stop,
                              .count = count,
                              .find_obstacle = find_obstacle};
    server.admin = cw_admin_open(&server.loop, &config, NULL);
    FUZZ_REQUIRE(server.admin);
    server.admin->token = (cw_admin_token){TOKEN};
}

static void close_server(void) {
    cw_admin_detach(server.admin);
    fuzz_node_destroy(server.node);
    cw_admin_close(server.admin, true);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    FUZZ_REQUIRE(uv_loop_close(&server.loop) == 0);
    server.node = NULL;
}

static void tick(void) {
    cw_admin_begin_tick(server.admin);
    fuzz_node_tick(server.node);
    cw_admin_end_tick(server.admin);
    if (server.admin->wants_ticks) {
        Py_DECREF(fuzz_require_object(
            cw_call_helper("admin", "after_tick", "(d)", LONGER_THAN_ANY_WAIT)));
    }
}

static void say(fuzz_caller *caller, cw_bytes bytes) {
    cw_cell *cell = server.node->cell;
    server.node->cell = server.hides_cell ? NULL : cell;
    fuzz_caller_say(caller, bytes);
    server.node->cell = cell;
    cw_host_acquire_gil(fuzz_python()->host);
}

static bool ask(const cw_bytes *writes, uint32_t count) {
    if (!server.node) {
        open_server();
    }
    fuzz_caller caller = fuzz_call(&server.loop, cw_admin_address(server.admin));
    for (uint32_t i = 0; i < count; i++) {
        say(&caller, writes[i]);
    }
    for (int i = 0; i < MOST_TICKS && (server.has_run_command || server.admin->wants_ticks); i++) {
        tick();
        say(&caller, cw_bytes_of_text(""));
    }
    int status = fuzz_caller_status(&caller);
    FUZZ_REQUIRE(status != 500);
    bool is_taken = status == 200 || server.is_stopping;
    fuzz_caller_hang_up(&caller);
    cw_host_acquire_gil(fuzz_python()->host);
    if (server.has_run_command) {
        close_server();
    }
    return is_taken;
}

/* Each piece is one write. */
static bool run_requests(const fuzz_input *input) {
    return ask(input->items, input->count);
}

static void make_request_seeds(void) {
    static const char *const requests[] = {
        "GET /healthz HTTP/1.1\r\nHost: admin.example:1\r\n\r\nHEAD /readyz" HEADERS "\r\n",
        "GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\nOrigin: http://127.0.0.1\r\n"
        "Sec-Fetch-Site: none\r\n\r\n",
        "GET /token/" TOKEN "/inspect/overview?space=1 HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET /inspect/frame?space=1&view=-50,-50,50,50&chosen=1&client=2&shapes=1" HEADERS "\r\n",
        "GET /inspect/brushes?space=1&first=0" HEADERS "\r\n",
        "GET /inspect/entity?id=1&client=2" HEADERS "\r\n",
        "GET /inspect/search?text=th%69ng&from=0" HEADERS "\r\n",
        "GET /inspect/traffic" HEADERS "\r\nPOST /inspect/profile" HEADERS "\r\n",
        "POST /console/complete" HEADERS "Transfer-Encoding: chunked\r\n\r\n"
        "9\r\n{\"words\":\r\nd\r\n[\"spawn\",\"\"]}\r\n0\r\n\r\n",
        "POST /console" HEADERS "Content-Length: 31\r\n\r\n{\"words\":[\"ent_info\",\"\\u0031\"]}",
    };
    for (size_t i = 0; i < CW_COUNT_OF(requests); i++) {
        fuzz_seed_piece(cw_bytes_of_text(requests[i]));
        fuzz_seed_end();
    }
}

/* A command, with spaces between its words, which is put in a sound request. */
static bool run_console_words(const fuzz_input *input) {
    json_t *words = json_array();
    const char *at = (const char *)input->items[0].data, *end = at + input->items[0].size;
    while (at < end) {
        const char *space = memchr(at, ' ', (size_t)(end - at));
        json_array_append_new(words, json_stringn(at, (size_t)((space ? space : end) - at)));
        at = space ? space + 1 : end;
    }
    char *list = json_dumps(words, 0);
    char *request = cw_format("POST /console" HEADERS "Content-Length: %zu\r\n\r\n{\"words\":%s}",
                              strlen("{\"words\":}") + strlen(list), list);
    cw_bytes bytes = cw_bytes_of_text(request);
    bool is_taken = ask(&bytes, 1);
    free(request);
    free(list);
    json_decref(words);
    return is_taken;
}

static void make_console_seeds(void) {
    static const char *const lines[] = {
        "help spawn",  "ent_list Thing limit=5", "spawn Thing ann small=3 data={'a':(1,2.5)}",
        "why ann 1",   "give Thing ann 2",       "kill Thing",
        "kick ann go", "save quick 1",           "account_create bob a-long-password",
        "profile 0.5", "drain 5 soon",
    };
    for (size_t i = 0; i < CW_COUNT_OF(lines); i++) {
        fuzz_seed_piece(cw_bytes_of_text(lines[i]));
        fuzz_seed_end();
    }
}

/* A cluster's gateway or base has a console of its own, in C. */
static bool run_without_cell(const fuzz_input *input) {
    server.hides_cell = true;
    bool is_taken = ask(input->items, input->count);
    server.hides_cell = false;
    return is_taken;
}

static void make_seeds_without_cell(void) {
    static const char *const requests[] = {
        "POST /console" HEADERS "Content-Length: 20\r\n\r\n{\"words\":[\"status\"]}",
        "POST /console" HEADERS "Content-Length: 23\r\n\r\n{\"words\":[\"drain\",\"0\"]}",
    };
    for (size_t i = 0; i < CW_COUNT_OF(requests); i++) {
        fuzz_seed_piece(cw_bytes_of_text(requests[i]));
        fuzz_seed_end();
    }
}

const fuzz_mode fuzz_plain_console = {"plain console", run_without_cell, make_seeds_without_cell};
const fuzz_mode fuzz_admin_requests = {"requests", run_requests, make_request_seeds};
const fuzz_mode fuzz_console_words = {"console words", run_console_words, make_console_seeds};
