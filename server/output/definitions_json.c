#include "server/output/definitions_json.h"

#include <jansson.h>
#include <sodium.h>

#include "client/connection/login.h"
#include "common/schema/codec.h"

enum {
    FORMAT = 1
};

/* Aliases share their types, which written out in full could be vast. */
typedef struct data_types {
    json_t *list;
    json_t *indices; /* by address */
} data_types;

static json_t *hexadecimal(const uint8_t *bytes, size_t size) {
    char *text = cw_alloc(2 * size + 1, 1);
    json_t *string = json_string(sodium_bin2hex(text, 2 * size + 1, bytes, size));
    free(text);
    return string;
}

static json_t *index_of(data_types *known, const cw_type *type) {
    static const char *const kinds[] = {"INT",       "UINT",    "FLOAT",  "STRING",  "UNICODE",
                                        "BLOB",      "VECTOR",  "PYTHON", "PY_DICT", "PY_LIST",
                                        "PY_TUPLE",  "MAILBOX", "ARRAY",  "TUPLE",   "FIXED_DICT",
                                        "USER_TYPE", "UDO_REF"};
    _Static_assert(CW_COUNT_OF(kinds) == CW_TYPE_UDO_REF + 1, "a name for each kind");
    char address[32];
    snprintf(address, sizeof address, "%p", (const void *)type);
    if (!json_object_get(known->indices, address)) {
        json_t *fields = json_array();
        for (uint32_t i = 0; i < type->field_count; i++) {
            const cw_field *field = &type->fields[i];
            json_array_append_new(fields,
                                  json_pack("[so]", field->name, index_of(known, field->type)));
        }
        json_t *element = type->element ? index_of(known, type->element) : NULL;
        json_object_set_new(known->indices, address,
                            json_integer((json_int_t)json_array_size(known->list)));
        json_array_append_new(known->list,
                              json_pack("{ss sI sb so* so}", "kind", kinds[type->kind], "size",
                                        (json_int_t)type->size, "allowsNone", type->allows_none,
                                        "element", element, "fields", fields));
    }
    return json_incref(json_object_get(known->indices, address));
}

static json_t *describe_property(data_types *known, const cw_property *property) {
    cw_buffer encoded = {0};
    cw_value_encode(property->type, &property->default_value, &encoded);
    json_t *result =
        json_pack("{ss so so}", "name", property->name, "type", index_of(known, property->type),
                  "default", hexadecimal(encoded.data, encoded.size));
    cw_buffer_free(&encoded);
    return result;
}

static json_t *describe_properties(data_types *known, const cw_entity_type *type) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < type->client_property_count; i++) {
        json_array_append_new(list, describe_property(known, type->client_properties[i]));
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->wire_index == CW_NOT_ON_WIRE && cw_client_holds(type, property)) {
            json_array_append_new(list, describe_property(known, property));
        }
    }
    return list;
}

static json_t *describe_method(data_types *known, const cw_method *method) {
    static const char *const roles[] = {"client", "cell", "base"};
    json_t *arguments = json_array();
    for (uint32_t i = 0; i < method->argument_count; i++) {
        json_array_append_new(arguments, index_of(known, method->arguments[i].type));
    }
    return json_pack("{ss ss so}", "name", method->name, "role", roles[method->role], "arguments",
                     arguments);
}

static json_t *describe_type(data_types *known, const cw_entity_type *type) {
    json_t *ancestors = json_array(), *client_methods = json_array(), *exposed = json_array();
    json_t *properties = describe_properties(known, type);
    for (uint32_t i = 0; i < type->ancestor_count; i++) {
        json_array_append_new(ancestors, json_string(type->ancestors[i]));
    }
    for (uint32_t i = 0; i < type->method_count[CW_ROLE_CLIENT]; i++) {
        json_array_append_new(client_methods,
                              describe_method(known, &type->methods[CW_ROLE_CLIENT][i]));
    }
    for (uint32_t i = 0; i < type->exposed_method_count; i++) {
        json_array_append_new(exposed, describe_method(known, type->exposed_methods[i]));
    }
    return json_pack("{ss so sb sb so so sI so so}", "name", type->name, "digest",
                     hexadecimal(type->digest, sizeof type->digest), "isReplicated",
                     cw_is_replicated(type), "isClientOnly", cw_is_client_only(type), "ancestors",
                     ancestors, "properties", properties, "sentCount",
                     (json_int_t)type->client_property_count, "clientMethods", client_methods,
                     "exposedMethods", exposed);
}

static char *take_text(json_t *document) {
    char *text = json_dumps(document, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(document);
    return text;
}

char *cw_definitions_json(const cw_schema *schema) {
    data_types known = {json_array(), json_object()};
    json_t *types = json_array();
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (cw_is_client_type(&schema->types[i])) {
            json_array_append_new(types, describe_type(&known, &schema->types[i]));
        }
    }
    json_decref(known.indices);
    return take_text(
        json_pack("{si so so}", "format", FORMAT, "dataTypes", known.list, "types", types));
}

static json_t *describe_brush(const cw_level *level, const cw_brush *brush) {
    json_t *planes = json_array();
    for (uint32_t i = 0; i < brush->plane_count; i++) {
        const cw_plane *plane = &level->planes[brush->first_plane + i];
        json_array_append_new(planes, json_pack("[ffff]", plane->normal.x, plane->normal.y,
                                                plane->normal.z, plane->distance));
    }
    cw_vec3 mins = brush->bounds.mins, maxs = brush->bounds.maxs;
    return json_pack("{sI s[ffffff] so}", "contents", (json_int_t)brush->contents, "bounds", mins.x,
                     mins.y, mins.z, maxs.x, maxs.y, maxs.z, "planes", planes);
}

char *cw_level_json(const cw_level *level) {
    json_t *models = json_array();
    for (uint32_t i = 0; i < level->model_count; i++) {
        const cw_model *model = &level->models[i];
        json_t *brushes = json_array();
        for (uint32_t j = 0; j < model->brush_count; j++) {
            json_array_append_new(brushes,
                                  describe_brush(level, &level->brushes[model->first_brush + j]));
        }
        json_array_append_new(models, brushes);
    }
    return take_text(json_pack("{so sf so}", "digest",
                               hexadecimal(level->digest, sizeof level->digest), "unitsPerMetre",
                               level->units_per_metre, "models", models));
}
