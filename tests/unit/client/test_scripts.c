#include "client/script/scripts.h"

#include "common/script/report.h"
#include "tests/unit/client/stage.h"

/* Python starts once per process. */
static cw_host *host;

typedef struct play {
    stage *stage;
    cw_interpreter *interpreter;
    cw_client_scripts *scripts;
    cw_scripted_client *scripted;
    char where[128]; /* of the last exception */
} play;

static void stop_python(void) {
    cw_host_stop(host);
}

static void note_exception(void *context, PyObject *exception, const char *where) {
    play *self = context;
    snprintf(self->where, sizeof self->where, "%s %s", where, Py_TYPE(exception)->tp_name);
}

static play *open_play(void) {
    static const cw_native_module modules[] = {{"_cellwright_client", cw_client_module_init}};
    static const cw_log quiet = {.minimum = CW_LOG_ERROR + 1};
    if (!host) {
        host = cw_host_start(&(cw_host_config){modules, 1, CW_SHARE_FOLDER}, NULL);
        CU_ASSERT_FATAL(host && atexit(stop_python) == 0);
    }
    play *self = cw_alloc(1, sizeof *self);
    self->stage = stage_open(NULL);
    self->interpreter = cw_interpreter_create(host, NULL);
    self->interpreter->log = &quiet;
    cw_problems problems = {0};
    self->scripts = cw_client_scripts_load(self->interpreter, self->stage->schema, &problems);
    CU_ASSERT_FATAL(self->scripts && !problems.list.count);
    self->scripted =
        cw_scripted_client_attach(self->scripts, self->stage->client, note_exception, self);
    advance(self->stage, TICK);
    return self;
}

static void close_play(play *self) {
    CU_ASSERT_STRING_EQUAL(self->where, "");
    cw_scripted_client_detach(self->scripted);
    stage_reset(self->stage);
    advance(self->stage, TICK);
    CU_ASSERT_EQUAL(cw_resources_count(self->stage->resources), 0);
    cw_client_scripts_free(self->scripts);
    stage_close(self->stage);
    cw_interpreter_destroy(self->interpreter);
    free(self);
}

static const char prelude[] = "from cellwright import *\n"
                              "import main\n"
                              "def told(*expected):\n"
                              "    assert main.told == list(expected), main.told\n"
                              "    main.told.clear()\n"
                              "def raises(kind, code):\n"
                              "    try: exec(code)\n"
                              "    except kind: return\n"
                              "    assert False, code\n";

/* Whether the statements run without an exception. Their variables last. */
static bool runs_as(const play *self, cw_scripted_client *scripted, const char *code) {
    cw_script_scope scope = cw_scripted_client_enter(scripted);
    PyObject *globals = PyModule_GetDict(PyImport_AddModule("__main__"));
    char *whole = cw_format("%s%s\n", prelude, code);
    PyObject *result = PyRun_String(whole, Py_file_input, globals, globals);
    PyObject *exception = cw_take_exception();
    if (exception) {
        char *traceback = cw_exception_text(self->interpreter, exception);
        fprintf(stderr, "\n%s\n%s", code, traceback);
        free(traceback);
    }
    Py_XDECREF(exception);
    Py_XDECREF(result);
    free(whole);
    cw_scripted_client_leave(scope);
    return result != NULL;
}

#define PYTHON(code) CU_ASSERT(runs_as(p, p->scripted, code))

static void frame(play *self, cw_time elapsed) {
    advance(self->stage, elapsed);
    cw_scripted_client_frame(self->scripted);
}

static void test_F15_a_cached_entity_keeps_its_object_and_frees_its_resources(void) {
    play *p = open_play();
    stage *s = p->stage;
    put_value(s, "hp", integer(9));
    put_value(s, "style", text("oak"));
    deliver(s, 1, ENTER(7, 3, .motion.position = {1, 2, 3}));
    PYTHON("told('connected', 'init 9'); assert 7 not in entities and entity(7) is None");
    frame(p, TICK);
    PYTHON("told(\"enter 9 ['crates/oak.txt']\"); crate = entities[7]\n"
           "assert crate.model.data == b'oak\\n' and tuple(crate.position) == (1, 2, 3)\n"
           "assert crate.inWorld and crate.className == 'Crate' and list(entities) == [7]\n"
           "raises(AttributeError, 'crate.secret')\n"
           "raises(AttributeError, 'crate.position = (0, 0, 0)')\n"
           "raises(TypeError, 'crate.hp = \"full\"')");

    deliver(s, 2, GONE(LEAVE, 7));
    CU_ASSERT_EQUAL(cw_resources_count(s->resources), 1);
    PYTHON("told('leave'); assert cachedEntities[7] is crate and not entities\n"
           "assert crate.model is None and not crate.kept.isLoaded and not crate.inWorld");
    put_value(s, "hp", integer(4));
    put_value(s, "style", text("../missing"));
    deliver(s, 3, RETURN(7, 4));
    CU_ASSERT(has_logged(s, "Crate 7: cannot load \"crates/../missing.txt\""));
    PYTHON("told('enter 4 []'); assert entities[7] is crate and crate.visits == 2");

    deliver(s, 4, GONE(DESTROY, 7));
    PYTHON("told('leave'); assert crate.isDestroyed and crate.id == 7 and not allEntities\n"
           "raises(DestroyedError, 'crate.hp'); raises(DestroyedError, 'crate.position')");
    close_play(p);
}

static cw_value dict_of(cw_value list) {
    list.kind = CW_VALUE_DICT;
    return list;
}

static void test_F16_changes_reach_their_hooks(void) {
    play *p = open_play();
    stage *s = p->stage;
    put_value(s, "bag", LIST(item("axe", 1)));
    deliver(s, 1, ENTER(7, 3));
    PYTHON("main.told.clear(); assert entities[7].tiles == []");

    put_value(s, "phase", integer(1));
    put_value(s, "hp", integer(6));
    put_edit(s, "tiles", 5, list_of(NULL, 0),
             (cw_edit){.is_slice = true, .items = LIST(integer(1))});
    put_edit(s, "tiles", 4, LIST(integer(1)), (cw_edit){.end = 1, .items = LIST(integer(2))});
    put_edit(s, "bag", 3, LIST(item("axe", 1)),
             (cw_edit){.depth = 1, .start = 1, .end = 2, .items = LIST(integer(2))});
    put_edit(s, "bag", 2, LIST(item("axe", 2)),
             (cw_edit){.end = 1, .is_slice = true, .items = LIST(item("a", 1), item("b", 1))});
    put_edit(s, "notes", 1, dict_of(list_of(NULL, 0)),
             (cw_edit){.is_slice = true, .items = LIST(text("k"), integer(8))});
    put_edit(s, "notes", 0, dict_of(LIST(text("k"), integer(8))),
             (cw_edit){.end = 2, .is_slice = true, .items = list_of(NULL, 0)});
    deliver(s, 2, UPDATE(3, .version = 9));
    PYTHON("told('phase sees [2]', 'hp 5 6', 'tiles [] [2]', 'tiles [1] [2]',\n"
           "     \"nested [0, 'count'] 1\", 'slice [(0, 2)] 1',\n"
           "     \"note ['k'] None\", \"note ['k'] 8\")");
    close_play(p);
}

static void test_F37_an_exception_names_its_entity_and_the_client_goes_on(void) {
    play *p = open_play();
    put_ping(p->stage, 1, 0);
    put_ping(p->stage, 2, 50);
    deliver(p->stage, 1, ENTER(7, 3));
    CU_ASSERT_STRING_EQUAL(p->where, "Crate 7: ping ZeroDivisionError");
    PYTHON("told('connected', 'init 5', 'enter 5 []', 'ping 2')\n"
           "import sys; callback(0, sys.exit)");
    frame(p, TICK);
    CU_ASSERT_STRING_EQUAL(p->where, "callback 1 SystemExit");
    p->where[0] = 0;
    close_play(p);
}

static void test_the_player(void) {
    play *p = open_play();
    PYTHON("assert player() is None");
    deliver(p->stage, 1, player_record(CW_RECORD_ENTER, 1, 0, (cw_vec3){0}));
    PYTHON("told('connected', 'player', 'enterWorld'); me = player()\n"
           "assert type(me).__name__ == 'PlayerAvatar' and me.isPlayer and me.base is None\n"
           "me.position = (1, 0, 2); me.position.y = 5; me.yaw = 0.5\n"
           "assert tuple(me.position) == (1, 5, 2) and tuple(me.direction) == (0, 0, 0.5)\n"
           "raises(ValueError, 'me.yaw = float(\"nan\")')\n"
           "raises(AttributeError, 'me.cell.cheat'); raises(TypeError, 'me.cell.show()')\n"
           "raises(TypeError, 'me.cell.show(1, 2, 3, 4)')");
    deliver(p->stage, 2, player_record(CW_RECORD_UPDATE, 2, 1, (cw_vec3){40, 0, 0}));
    PYTHON("told('leaveSpace', 'enterSpace 2'); assert me.position.x == 40\n"
           "callback(0, disconnect)");
    frame(p, TICK);
    PYTHON("told('disconnected with 0'); assert me.isDestroyed and player() is None");
    close_play(p);
}

static void test_client_only_entities_and_models(void) {
    play *p = open_play();
    PYTHON(
        "a = entities[createEntity('Spark', 1, 0, (1, 0, 0), (0, 0, 0), {'colour': 'blue'})]\n"
        "b = entities[createEntity('Spark', 1, a.id, (0, 0, 2), (0, 0, 0))]\n"
        "a.position = (5, 0, 0); b.colour = 'green'\n"
        "assert tuple(b.position) == (5, 0, 2) and b.vehicle is a and a.isClientOnly\n"
        "destroyEntity(a.id); assert tuple(b.position) == (5, 0, 2) and b.cell is None\n"
        "destroyEntity(b); assert spawn('Spark', (0, 0, 0), is_brief=True) is None\n"
        "told('spark blue', 'spark red', 'out blue', 'out green', 'spark red', 'out red')\n"
        "raises(ValueError, 'spawn(\"Crate\")'); raises(TypeError, 'spawn(\"Spark\", size=\"\")')\n"
        "raises(TypeError, 'type(a)()'); raises(ValueError, 'Model(\"../x\")')\n"
        "pine, lost = Model('crates/pine.txt'), Model('lost')\n"
        "assert Model('font.txt').isLoaded and not pine.isLoaded");
    frame(p, TICK);
    PYTHON("assert pine.data == b'pine\\n' and 'no such file' in lost.error");
    CU_ASSERT(has_logged(p->stage, "cannot load Model(\"lost\")"));
    close_play(p);
}

static void test_callbacks_run_once_and_in_order(void) {
    play *p = open_play();
    deliver(p->stage, 1, UPDATE(0));
    PYTHON("ran = []\n"
           "ids = {n: callback(n / 100, lambda n=n: ran.append(n)) for n in range(100, 0, -1)}\n"
           "for n in ids:\n"
           "    if n % 10: cancelCallback(ids[n])\n"
           "def again(): ran.append('again'); callback(0, again)\n"
           "callback(0.35, again); raises(TypeError, 'callback(1, 2)')");
    frame(p, CW_SECOND / 2);
    PYTHON("assert ran == [10, 20, 30, 'again', 40, 50] and time() == 0.5, ran");
    frame(p, TICK);
    PYTHON("assert ran[6:] == ['again', 60] and main.frames == [0.5, 0.1]");
    close_play(p);
}

static void test_clients_that_share_an_interpreter_see_their_own_entities(void) {
    play *p = open_play();
    cw_client *second = cw_client_create(&(cw_client_config){.definitions = p->stage->definitions,
                                                             .resources = p->stage->resources});
    cw_scripted_client *other = cw_scripted_client_attach(p->scripts, second, NULL, NULL);
    deliver(p->stage, 1, ENTER(7, 3));
    CU_ASSERT(runs_as(p, other, "spawn('Spark'); assert list(allEntities) == [-1]"));
    PYTHON("assert list(allEntities) == [7]");
    cw_scripted_client_detach(other);
    cw_client_destroy(second);
    close_play(p);
}

CW_TEST_MAIN(CW_TEST(test_F15_a_cached_entity_keeps_its_object_and_frees_its_resources),
             CW_TEST(test_F16_changes_reach_their_hooks),
             CW_TEST(test_F37_an_exception_names_its_entity_and_the_client_goes_on),
             CW_TEST(test_the_player), CW_TEST(test_client_only_entities_and_models),
             CW_TEST(test_callbacks_run_once_and_in_order),
             CW_TEST(test_clients_that_share_an_interpreter_see_their_own_entities))
