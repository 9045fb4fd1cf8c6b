/* The bodies of the messages between a cluster's members. A simulated cluster plays the same short
 * story for each input, and each piece takes the place of one message: its kind, which of that kind
 * it is, and the new kind and body. So a body meets the very state that it was written for.
 *
 * A story is slow to tell, so in the other modes one input changes a byte in each of many. */
#include "tests/fuzz/scripted.h"

#include "common/script/settings_loader.h"
#include "server/node/guest_book.h"
#include "server/node/joint_reload.h"
#include "server/sim/sim.h"
#include "tests/fuzz/fixtures.h"
#include "tests/fuzz/modes.h"

enum {
    TICKS_AFTER = 3,
    GARBLED_OF_A_KIND = 3, /* on average, and at most every third */
#ifdef CELLWRIGHT_FUZZ
    SEEDS_OF_A_KIND = 4,
#else
    SEEDS_OF_A_KIND = 1,
#endif
};

typedef struct story {
    const char *world;
    cw_sim_layout layout;
    uint64_t ticks;
    void (*act)(cw_sim *sim); /* before each tick */

    const cw_schema *schema;
    cw_settings settings;
    uint32_t totals[CW_MESSAGE_KIND_COUNT]; /* of messages, when none is replaced */
} story;

typedef struct forgery {
    uint32_t kind, number;
    uint8_t new_kind;
    cw_bytes body;
} forgery;

/* The wrapper below has no context. */
static struct telling {
    bool is_under_way, makes_seeds;
    uint32_t errors, sent[CW_MESSAGE_KIND_COUNT];
    cw_u32_array seeded_sizes[CW_MESSAGE_KIND_COUNT];
    CW_ARRAY(forgery) forgeries; /* that are yet to be sent */
    const uint32_t *totals;      /* the story's */
    cw_reader dice;              /* three bytes for each message, while they last */
    cw_buffer garbled;
} telling;

/* Messages of one kind and size are mostly alike. */
static void seed_if_new(uint8_t kind, uint32_t number, cw_bytes body) {
    cw_u32_array *sizes = &telling.seeded_sizes[kind];
    bool is_new = sizes->count < SEEDS_OF_A_KIND;
    for (uint32_t i = 0; i < sizes->count; i++) {
        is_new &= sizes->items[i] != body.size;
    }
    if (is_new) {
        cw_array_push(sizes, (uint32_t)body.size);
        cw_buffer piece = {0};
        cw_write_u8(&piece, kind);
        cw_write_varint(&piece, number);
        cw_write_u8(&piece, kind);
        cw_write_bytes(&piece, body.data, body.size);
        fuzz_seed_buffer(&piece);
        fuzz_seed_end();
    }
}

static cw_bytes garble(uint8_t kind, cw_bytes body) {
    static const uint8_t extremes[] = {0, 0, 1, 0x7f, 0x80, 0xff};
    unsigned chance = cw_read_u8(&telling.dice), place = cw_read_u8(&telling.dice);
    uint8_t change = cw_read_u8(&telling.dice);
    uint32_t among = 3 * GARBLED_OF_A_KIND + telling.totals[kind];
    if (telling.dice.failed || !body.size || chance * among >= 256 * GARBLED_OF_A_KIND) {
        return body;
    }
    telling.garbled.size = 0;
    cw_write_bytes(&telling.garbled, body.data, body.size);
    uint8_t *byte = &telling.garbled.data[(chance << 8 | place) % body.size];
    *byte = change & 1 ? *byte ^ 1 << change / 2 % 8 : extremes[change / 2 % sizeof extremes];
    return cw_buffer_bytes(&telling.garbled);
}

static forgery replace(uint8_t kind, cw_bytes body) {
    uint32_t number = telling.sent[kind]++;
    forgery sent = {kind, number, kind, telling.dice.left ? garble(kind, body) : body};
    if (telling.makes_seeds) {
        seed_if_new(kind, number, body);
    }
    for (uint32_t i = telling.forgeries.count; i-- > 0;) {
        forgery *each = &telling.forgeries.items[i];
        if (each->kind == kind && each->number == number) {
            /* A seed changes nothing, and libFuzzer would drop all but one. */
            fuzz_count_visit(body.size * CW_MESSAGE_KIND_COUNT + kind);
            sent = *each;
            *each = cw_array_pop(&telling.forgeries);
        }
    }
    return sent;
}

/* The linker's --wrap gives these names. */
void __real_cw_mesh_send(cw_mesh *mesh, uint32_t to, uint8_t kind, cw_bytes body);
void __wrap_cw_mesh_send(cw_mesh *mesh, uint32_t to, uint8_t kind, cw_bytes body);

void __wrap_cw_mesh_send(cw_mesh *mesh, uint32_t to, uint8_t kind, cw_bytes body) {
    forgery sent = telling.is_under_way ? replace(kind, body) : (forgery){kind, 0, kind, body};
    __real_cw_mesh_send(mesh, to, sent.new_kind, sent.body);
}

static void count_error(void *context, cw_log_level level, const char *message) {
    (void)context;
    telling.errors += level == CW_LOG_ERROR;
    if (telling.makes_seeds && level == CW_LOG_ERROR) {
        fprintf(stderr, "%s\n", message);
    }
}

static const cw_log counting_log = {.write = count_error};

static bool has_no_fault(const cw_sim *sim) {
    for (uint32_t i = 0; i < sim->servers.all.count; i++) {
        const cw_node *node = sim->servers.all.items[i]->node;
        if (node && node->member.cluster->bad_messages) {
            return false;
        }
    }
    return !telling.errors;
}

static bool tell(const story *self) {
    cw_sim_config config = {.interpreter = fuzz_python(),
                            .schema = self->schema,
                            .settings = self->settings,
                            .seed = 1,
                            .layout = self->layout};
    cw_problems problems = {0};
    memset(telling.sent, 0, sizeof telling.sent);
    telling.errors = 0;
    telling.is_under_way = true;
    cw_sim *sim = cw_sim_create(&config, &problems);
    FUZZ_REQUIRE(sim && cw_servers_start(sim, NULL));
    cw_problems_free(&problems);
    sim->log = counting_log;
    for (int left = TICKS_AFTER; left && sim->ticks < self->ticks + TICKS_AFTER;) {
        left -= !telling.makes_seeds && !telling.forgeries.count && !telling.dice.left;
        self->act(sim);
        cw_sim_step(sim);
    }
    bool is_taken = !telling.forgeries.count && has_no_fault(sim);
    cw_sim_destroy(sim);
    telling.is_under_way = false;
    return is_taken;
}

static bool run(const story *self, const fuzz_input *input) {
    for (uint32_t i = 0; i < input->count; i++) {
        cw_reader reader = cw_reader_of(input->items[i]);
        uint32_t kind = cw_read_u8(&reader) % CW_MESSAGE_KIND_COUNT;
        uint64_t number = cw_read_varint(&reader);
        uint8_t new_kind = cw_read_u8(&reader) % CW_MESSAGE_KIND_COUNT;
        if (!reader.failed && self->totals[kind]) {
            cw_array_push(&telling.forgeries, (forgery){kind, number % self->totals[kind], new_kind,
                                                        fuzz_rest(&reader)});
        }
    }
    bool is_taken = telling.forgeries.count && tell(self);
    cw_array_free(&telling.forgeries);
    return is_taken;
}

/* Any bytes are a good input. */
static bool run_garbled(const story *self, const fuzz_input *input) {
    telling.totals = self->totals;
    telling.dice = cw_reader_of(input->items[0]);
    tell(self);
    cw_buffer_free(&telling.garbled);
    telling.dice = (cw_reader){0};
    return true;
}

static void make_dice_seeds(void) {
    cw_random random = {1};
    cw_buffer dice = {0};
    while (dice.size < 2000) {
        cw_write_u8(&dice, (uint8_t)cw_random_next(&random));
    }
    fuzz_seed_buffer(&dice);
    fuzz_seed_end();
}

static void make_seeds(story *self) {
    static const char *const assignments[] = {"cluster.first_border_x=0", "cluster.margin=1",
                                              "cluster.lease_seconds=0.5", "interest.radius=50"};
    cw_problems problems = {0};
    fuzz_python()->log = &counting_log;
    self->schema = cw_schema_load(self->world, &problems);
    FUZZ_REQUIRE(self->schema &&
                 cw_settings_load(&self->settings, self->schema,
                                  (cw_overrides){assignments, CW_COUNT_OF(assignments), NULL},
                                  &problems));
    telling.makes_seeds = true;
    FUZZ_REQUIRE(tell(self));
    memcpy(self->totals, telling.sent, sizeof self->totals);
    for (size_t i = 0; i < CW_MESSAGE_KIND_COUNT; i++) {
        cw_array_free(&telling.seeded_sizes[i]);
    }
    telling = (struct telling){0};
}

/* ---- The stories. A forgery may have ended any member, or any client's session. ---- */

static void log_in(cw_sim *sim, const char *name, const cw_vec3 *position) {
    cw_problems problems = {0};
    cw_sim_login login = {.name = name, .position = position};
    FUZZ_REQUIRE(!cw_servers_find(sim, CW_DUTY_GATEWAY, 0) ||
                 cw_sim_client_create(sim, &login, &problems));
}

static void call(const cw_sim *sim, const char *method) {
    if (sim->clients.count) {
        cw_client *client = sim->clients.items[0]->client;
        cw_client_call(client, cw_client_player(client), method, NULL);
    }
}

static void with_first(cw_sim *sim, cw_duty duty, void (*act)(cw_sim_server *server)) {
    cw_sim_server *server = cw_servers_find(sim, duty, 0);
    if (server) {
        act(server);
    }
}

static void start_errands(cw_sim_server *cell) {
    cw_runtime *previous = cw_runtime_enter(cell->node->runtime);
    PyObject *module = fuzz_require_object(PyImport_ImportModule("errands"));
    Py_XDECREF(PyObject_CallMethod(module, "start", NULL));
    FUZZ_REQUIRE(!PyErr_Occurred() || !telling.makes_seeds);
    PyErr_Clear();
    Py_DECREF(module);
    cw_runtime_enter(previous);
}

static void drain(cw_sim_server *server) {
    server->is_draining = true;
    cw_registry_drain(server->node->member.registry);
}

static void reload(cw_sim_server *server) {
    cw_joint_reload_start(server->node->member.commons.reload);
}

static void delete_account(cw_sim_server *base) {
    cw_guest_book *book = base->node->accounts.guest_book;
    cw_guest_book_evict(book, cw_bytes_of_text("lurker"), "the account is gone");
    cw_guest_book_tell_change(book, CW_ACCOUNT_DELETE, cw_bytes_of_text("lurker"));
}

static void act_on_cells(cw_sim *sim) {
    switch (sim->ticks) {
    case 0:
        log_in(sim, "ann", &(cw_vec3){-3, 0, 0});
        with_first(sim, CW_DUTY_CELL, start_errands);
        break;
    case 3:
        call(sim, "board");
        break;
    case 8:
        with_first(sim, CW_DUTY_CELL, cw_server_kill);
        with_first(sim, CW_DUTY_GATEWAY, cw_server_kill);
        break;
    case 39:
        with_first(sim, CW_DUTY_CELL, reload);
        break;
    default:
        break;
    }
}

static void act_with_bases(cw_sim *sim) {
    switch (sim->ticks) {
    case 0:
        log_in(sim, "ann", &(cw_vec3){-3, 0, 0});
        log_in(sim, "lurker", NULL);
        log_in(sim, "lurker2", NULL);
        log_in(sim, "lurker3", NULL);
        break;
    case 4:
        call(sim, "trade");
        break;
    case 8:
        with_first(sim, CW_DUTY_CELL, drain);
        break;
    case 16:
        with_first(sim, CW_DUTY_BASE, delete_account);
        break;
    default:
        break;
    }
}

static story of_cells = {FUZZ_WORLD, {3, 0, 2}, 40, .act = act_on_cells};
static story of_bases = {
    CW_SOURCE_FOLDER "/tests/fuzz/guild", {2, 1, 1}, 20, .act = act_with_bases};

static bool run_cells(const fuzz_input *input) {
    return run(&of_cells, input);
}

static void make_cell_seeds(void) {
    make_seeds(&of_cells);
}

static bool run_bases(const fuzz_input *input) {
    return run(&of_bases, input);
}

static void make_base_seeds(void) {
    make_seeds(&of_bases);
}

static bool run_garbled_cells(const fuzz_input *input) {
    return run_garbled(&of_cells, input);
}

static bool run_garbled_bases(const fuzz_input *input) {
    return run_garbled(&of_bases, input);
}

const fuzz_mode fuzz_cells = {"cells and gateways", run_cells, make_cell_seeds};
const fuzz_mode fuzz_bases = {"with a base", run_bases, make_base_seeds};
const fuzz_mode fuzz_garbled_cells = {"garbled, of cells", run_garbled_cells, make_dice_seeds};
const fuzz_mode fuzz_garbled_bases = {"garbled, with a base", run_garbled_bases, make_dice_seeds};
