/* `cellwright pack`. _cellwright_host/pack chooses and writes the files; this checks the result. */
#include "server/cli/world.h"

#include "common/level/level.h"
#include "common/script/helper.h"
#include "server/cli/commands.h"
#include "server/cli/pack_sources.h"
#include "server/cli/progress_script.h"
#include "server/cli/secrets.h"

static char *first_error(const cw_problems *problems) {
    uint32_t i = 0;
    while (i + 1 < problems->list.count && problems->list.items[i].severity != CW_SEVERITY_ERROR) {
        i++;
    }
    return cw_problem_text(&problems->list.items[i]);
}

static PyObject *raise_first_error(const cw_problems *problems) {
    char *text = first_error(problems);
    PyErr_Format(PyExc_ValueError, "%s", text);
    free(text);
    return NULL;
}

/* (path): the paths of the files that a level is read from. */
static PyObject *list_level_files(PyObject *capsule, PyObject *path) {
    const cw_settings *settings = &((cw_world *)PyCapsule_GetPointer(capsule, NULL))->settings;
    const char *name = PyBytes_AsString(path);
    if (!name) {
        return NULL;
    }
    cw_problems problems = {0};
    cw_level_options options = {settings->units_per_metre, cw_game_from_name(settings->game)};
    cw_level *level = cw_level_load(name, &options, &problems);
    PyObject *files = level ? PyList_New(0) : raise_first_error(&problems);
    for (uint32_t i = 0; files && i < level->file_count; i++) {
        cw_list_take(&files, PyUnicode_DecodeFSDefault(level->files[i]));
    }
    cw_level_free(level);
    cw_problems_free(&problems);
    return files;
}

static bool is_same_to_clients(const cw_entity_type *type, const cw_entity_type *packed) {
    if (!packed || memcmp(type->digest, packed->digest, sizeof type->digest) != 0 ||
        memcmp(type->has_part, packed->has_part, sizeof type->has_part) != 0 ||
        !type->script[CW_ROLE_CLIENT] != !packed->script[CW_ROLE_CLIENT] ||
        type->classname_count != packed->classname_count) {
        return false;
    }
    for (uint32_t i = 0; i < type->client_property_count; i++) {
        if (!cw_value_equals(&type->client_properties[i]->default_value,
                             &packed->client_properties[i]->default_value)) {
            return false;
        }
    }
    return true;
}

/* (folder): raises ValueError unless a client reads there what it would in the world itself. */
static PyObject *verify(PyObject *capsule, PyObject *folder) {
    const cw_schema *schema = ((cw_world *)PyCapsule_GetPointer(capsule, NULL))->schema;
    const char *name = PyBytes_AsString(folder);
    if (!name) {
        return NULL;
    }
    cw_problems problems = {0};
    cw_schema *packed = cw_schema_load(name, &problems);
    PyObject *result = packed ? Py_None : raise_first_error(&problems);
    for (uint32_t i = 0; result && i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        if (type->has_part[CW_ROLE_CLIENT] &&
            !is_same_to_clients(type, cw_find_type(packed, type->name))) {
            result = PyErr_Format(PyExc_ValueError, "the type %s would differ", type->name);
        }
    }
    cw_schema_free(packed);
    cw_problems_free(&problems);
    return Py_XNewRef(result);
}

static PyObject *offer(const PyMethodDef *function, cw_world *world) {
    PyObject *capsule = PyCapsule_New(world, NULL, NULL);
    PyObject *result = capsule ? PyCFunction_New((PyMethodDef *)function, capsule) : NULL;
    Py_XDECREF(capsule);
    return result;
}

static PyObject *list_secrets(const cw_world *world) {
    cw_arena arena = {0};
    cw_file_names files = cw_secret_files(&arena, world);
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < files.count; i++) {
        cw_list_take(&list, PyUnicode_DecodeFSDefault(files.items[i]));
    }
    cw_array_free(&files);
    cw_arena_free(&arena);
    return list;
}

static int pack(cw_world *world, const char *folder, const cw_words *included) {
    static const PyMethodDef functions[] = {{"level_files", list_level_files, METH_O, NULL},
                                            {"verify", verify, METH_O, NULL}};
    const cw_settings *settings = &world->settings;
    PyObject *extras = PyList_New(0);
    for (size_t i = 0; extras && i < included->count; i++) {
        cw_list_take(&extras, PyUnicode_DecodeFSDefault(included->items[i]));
    }
    PyObject *sources = extras ? cw_describe_sources(world->schema) : NULL;
    PyObject *result = NULL;
    if (sources) {
        result = cw_call_helper(
            "pack", "write", "(O(syyNd)yONNN)", sources, settings->player, settings->level,
            settings->assets, list_secrets(world), settings->script.time_limit, folder, extras,
            offer(&functions[0], world), offer(&functions[1], world), cw_progress_function());
    }
    cw_problems problems = {0};
    unsigned long long files = 0, bytes = 0;
    PyObject *found = NULL;
    if (!result || !PyArg_ParseTuple(result, "KKO!", &files, &bytes, &PyList_Type, &found)) {
        cw_add_exception(&problems, world->schema->root);
    } else {
        cw_add_problems(&problems, found);
    }
    cw_print_problems(&problems);
    int status = cw_status_of_problems(&problems);
    if (status == CW_EXIT_OK) {
        printf("Wrote %llu files, of %llu bytes in all, to %s.\n", files, bytes, folder);
    }
    cw_problems_free(&problems);
    Py_XDECREF(result);
    Py_XDECREF(sources);
    Py_XDECREF(extras);
    return status;
}

int cw_command_pack(int argc, char **argv) {
    const char *path = NULL;
    const char *folder = "";
    cw_words included = {0};
    cw_words assignments = {0};
    const cw_option options[] = {
        {"WORLD", .text = &path, .help = "the world's folder"},
        {"--out", "DIR", .text = &folder, .help = "a new or empty folder, or an earlier pack"},
        {"--include", "PATH", .words = &included, .help = "also ship this path of the world"},
        CW_OPTION_SET(&assignments),
    };
    int status;
    if (!cw_parse_options(argc, argv,
                          "Writes what a shipped client needs of a world, and no server code.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    if (!*folder) {
        return cw_usage_error(argv[0], "--out DIR is needed");
    }
    cw_world world;
    status = cw_world_open(&world, path, &assignments);
    if (status == CW_EXIT_OK) {
        status = pack(&world, folder, &included);
        cw_world_close(&world);
    }
    return status;
}
