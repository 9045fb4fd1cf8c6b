/* Describes the schema to _cellwright_host/fgd.py, which writes the file. */
#include "server/cli/world.h"

#include "common/schema/placement/placement.h"
#include "common/script/convert.h"
#include "common/script/helper.h"
#include "common/script/loader.h"
#include "server/cli/commands.h"
#include "server/cli/generate_c.h"
#include "server/cli/generate_stubs.h"
#include "server/cli/generate_ts.h"

static PyObject *describe_property(const cw_converter *converter, const cw_property *property) {
    cw_type_kind kind = property->type->kind;
    const char *editor_type = kind == CW_TYPE_INT || kind == CW_TYPE_UINT ? "integer"
                              : kind == CW_TYPE_FLOAT                     ? "float"
                                                                          : "string";
    return Py_BuildValue("sssN", property->name, editor_type, property->type->name,
                         cw_value_to_python(converter, property->type, &property->default_value));
}

static PyObject *describe_type(const cw_converter *converter, const cw_entity_type *type) {
    PyObject *properties = PyList_New(0);
    for (uint32_t i = 0; properties && i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        bool is_set = property->flags & (cw_is_client_only(type) ? CW_TO_ANY_CLIENT : CW_ON_CELL);
        if (is_set && cw_is_placeable(property->type)) {
            cw_list_take(&properties, describe_property(converter, property));
        }
    }
    return Py_BuildValue("NN", PyBool_FromLong(type->has_part[CW_ROLE_CLIENT]), properties);
}

/* What the client's classes say of themselves, or NULL. The caller frees it. */
static char *survey_client(const cw_world *world, cw_problems *problems) {
    cw_error error;
    cw_interpreter *client = cw_interpreter_create(world->host, &error);
    if (!client) {
        cw_problems_add(problems, CW_SEVERITY_ERROR, world->schema->root, 0, "%s", error.message);
        return NULL;
    }
    cw_interpreter *previous = cw_interpreter_enter(client);
    cw_scripts_check(client, world->schema, CW_ROLE_CLIENT, problems);
    PyObject *survey = cw_call_helper("fgd", "survey_as_text", "()");
    char *text = survey ? cw_copy_text(survey) : NULL;
    if (!survey) {
        cw_add_exception(problems, world->schema->root);
    }
    Py_XDECREF(survey);
    cw_interpreter_leave(previous);
    cw_interpreter_destroy(client);
    return text;
}

static void write_fgd(const cw_world *world, const char *client_survey, const char *folder,
                      cw_problems *problems) {
    const cw_schema *schema = world->schema;
    cw_converter converter = {.interpreter = cw_host_main(world->host), .skips_converters = true};
    PyObject *types = PyList_New(0);
    for (uint32_t i = 0; types && i < schema->type_count; i++) {
        cw_list_take(&types, describe_type(&converter, &schema->types[i]));
    }
    PyObject *result =
        cw_call_helper("fgd", "write", "(NsssNN)", types, client_survey, world->settings.player,
                       world->settings.game, PyUnicode_DecodeFSDefault(schema->root),
                       PyUnicode_DecodeFSDefault(folder));
    const char *path = NULL;
    PyObject *found = NULL;
    if (!result || !PyArg_ParseTuple(result, "yO!", &path, &PyList_Type, &found)) {
        cw_add_exception(problems, schema->root);
    } else if (!cw_add_problems(problems, found)) {
        puts(path);
    }
    Py_XDECREF(result);
}

static int generate_fgd(const cw_world *world, const char *folder) {
    cw_problems problems = {0};
    cw_scripts_check(cw_host_main(world->host), world->schema, CW_ROLE_CELL, &problems);
    char *client_survey = survey_client(world, &problems);
    if (!problems.errors) {
        write_fgd(world, client_survey, folder, &problems);
    }
    free(client_survey);
    cw_print_problems(&problems);
    int status = cw_status_of_problems(&problems);
    cw_problems_free(&problems);
    return status;
}

static const struct target {
    const char *name;
    int (*generate)(const cw_world *world, const char *folder);
} targets[] = {{"c", cw_generate_c},
               {"fgd", generate_fgd},
               {"stubs", cw_generate_stubs},
               {"ts", cw_generate_ts}};

int cw_command_generate(int argc, char **argv) {
    const char *target = NULL;
    const char *path = NULL;
    const char *folder = ".";
    cw_words assignments = {0};
    const cw_option options[] = {
        {"TARGET", .text = &target,
         .help = "stubs, for mypy; c or ts, for a client; or fgd, for a level editor"},
        {"WORLD", .text = &path, .help = "the world's folder"},
        {"--out", "DIR", .text = &folder, .help = "where to write; default: the current folder"},
        CW_OPTION_SET(&assignments),
    };
    int status;
    if (!cw_parse_options(argc, argv,
                          "Writes files that describe a world to another tool, and prints their "
                          "paths.\nFor fgd it imports the scripts, so their top-level code runs.",
                          options, CW_COUNT_OF(options), &status)) {
        return status;
    }
    const struct target *chosen = NULL;
    for (size_t i = 0; i < CW_COUNT_OF(targets); i++) {
        chosen = strcmp(target, targets[i].name) ? chosen : &targets[i];
    }
    if (!chosen) {
        return cw_usage_error(argv[0], "unknown target '%s'; this version has c, fgd, stubs and ts",
                              target);
    }
    cw_world world;
    status = cw_world_open(&world, path, &assignments);
    if (status == CW_EXIT_OK) {
        status = chosen->generate(&world, folder);
        cw_world_close(&world);
    }
    return status;
}
