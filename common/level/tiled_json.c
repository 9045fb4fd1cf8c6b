/* Rewrites Tiled's JSON as the tree of its XML, so that one reader serves both. */
#include <jansson.h>
#include <stdio.h>

#include "common/level/tiled.h"

/* An element that is being filled. */
typedef struct node {
    cw_level_builder *builder;
    cw_xml *element, **tail;
    CW_ARRAY(const char *) attributes;
    uint32_t depth;
} node;

static node begin(node *parent, const char *tag) {
    cw_xml *element = cw_arena_alloc(&parent->builder->scratch, sizeof *element);
    *element = (cw_xml){.name = tag, .text = "", .source = {parent->builder->file, 0}};
    *parent->tail = element;
    parent->tail = &element->next;
    if (parent->depth == CW_MAX_XML_DEPTH) {
        cw_level_fail(parent->builder, 0, "layers or properties are nested more than %d deep",
                      CW_MAX_XML_DEPTH);
    }
    return (node){parent->builder, element, &element->children, {0}, parent->depth + 1};
}

static void end(node *self) {
    size_t size = self->attributes.count * sizeof(char *);
    if (size) {
        self->element->attributes =
            memcpy(cw_arena_alloc(&self->builder->scratch, size + sizeof(char *)),
                   self->attributes.items, size);
    }
    cw_array_free(&self->attributes);
}

static void write_scalar(cw_buffer *out, const json_t *value) {
    char digits[40];
    const char *text = digits;
    if (json_is_integer(value)) {
        snprintf(digits, sizeof digits, "%lld", (long long)json_integer_value(value));
    } else if (json_is_real(value)) {
        snprintf(digits, sizeof digits, "%.15g", json_real_value(value));
        char *comma = strchr(digits, ','); /* a game may have set a locale */
        if (comma) {
            *comma = '.';
        }
    } else if (json_is_boolean(value)) {
        text = json_is_true(value) ? "true" : "false";
    } else {
        text = json_is_string(value) ? json_string_value(value) : "null";
    }
    cw_write_bytes(out, text, strlen(text));
}

/* Frees the buffer. */
static const char *keep(const node *self, cw_buffer *text) {
    cw_write_u8(text, 0);
    const char *copy = cw_arena_copy_string(&self->builder->scratch, (const char *)text->data);
    cw_buffer_free(text);
    return copy;
}

static void set_text(node *self, const char *name, const char *value) {
    cw_array_push(&self->attributes, cw_arena_copy_string(&self->builder->scratch, name));
    cw_array_push(&self->attributes, cw_arena_copy_string(&self->builder->scratch, value));
}

static void set_scalar(node *self, const char *name, const json_t *value) {
    if (value && !json_is_null(value) && !json_is_array(value) && !json_is_object(value)) {
        cw_buffer text = {0};
        write_scalar(&text, value);
        cw_write_u8(&text, 0);
        set_text(self, name, (const char *)text.data);
        cw_buffer_free(&text);
    }
}

static void add_properties(node *parent, json_t *properties);

/* A member of a class or of the properties has a name; an item of a list has none. */
static void add_property(node *parent, const char *name, json_t *value) {
    node property = begin(parent, name ? "property" : "item");
    if (name) {
        set_text(&property, "name", name);
    }
    set_scalar(&property, "value", value);
    if (json_is_object(value)) {
        add_properties(&property, value);
    }
    for (size_t i = 0; i < json_array_size(value) && !parent->builder->has_failed; i++) {
        json_t *item = json_array_get(value, i);
        json_t *inner = json_object_get(item, "value");
        add_property(&property, NULL, inner ? inner : item);
    }
    end(&property);
}

static void add_properties(node *parent, json_t *properties) {
    node list = begin(parent, "properties");
    const char *name;
    json_t *value;
    json_object_foreach(properties, name, value) {
        if (!parent->builder->has_failed) {
            add_property(&list, name, value);
        }
    }
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *entry = json_array_get(properties, i);
        name = json_string_value(json_object_get(entry, "name"));
        add_property(&list, name ? name : "", json_object_get(entry, "value"));
    }
    end(&list);
}

static void add_points(node *parent, const char *tag, const json_t *points) {
    cw_buffer text = {0};
    for (size_t i = 0; i < json_array_size(points); i++) {
        write_scalar(&text, json_object_get(json_array_get(points, i), "x"));
        cw_write_u8(&text, ',');
        write_scalar(&text, json_object_get(json_array_get(points, i), "y"));
        cw_write_u8(&text, ' ');
    }
    node shape = begin(parent, tag);
    set_text(&shape, "points", keep(parent, &text));
    end(&shape);
}

static void set_cells(node *self, const json_t *cells) {
    cw_buffer text = {0};
    if (json_is_string(cells)) {
        write_scalar(&text, cells);
    }
    for (size_t i = 0; i < json_array_size(cells); i++) {
        write_scalar(&text, json_array_get(cells, i));
        cw_write_u8(&text, ',');
    }
    self->element->text = keep(self, &text);
}

static void add_data(node *parent, const json_t *layer) {
    static const char *const placement[] = {"x", "y", "width", "height"};
    node data = begin(parent, "data");
    const char *encoding = json_string_value(json_object_get(layer, "encoding"));
    set_text(&data, "encoding", encoding ? encoding : "csv");
    set_scalar(&data, "compression", json_object_get(layer, "compression"));
    set_cells(&data, json_object_get(layer, "data"));
    const json_t *chunks = json_object_get(layer, "chunks");
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        const json_t *source = json_array_get(chunks, i);
        node chunk = begin(&data, "chunk");
        for (size_t j = 0; j < CW_COUNT_OF(placement); j++) {
            set_scalar(&chunk, placement[j], json_object_get(source, placement[j]));
        }
        set_cells(&chunk, json_object_get(source, "data"));
        end(&chunk);
    }
    end(&data);
}

static void add_element(node *parent, const char *tag, json_t *object, const char *id);

static const char *layer_tag(const node *parent, const json_t *layer) {
    static const char *const types[] = {"tilelayer", "objectgroup", "group", "imagelayer", NULL};
    const char *type = json_string_value(json_object_get(layer, "type"));
    int index = cw_tiled_keyword(parent->builder, 0, "a layer's type", type ? type : "", types);
    return index == 0 ? "layer" : index > 0 ? types[index] : "imagelayer";
}

/* `tag` is NULL for layers. Old files list tiles by id, in an object. */
static void add_elements(node *parent, const char *tag, const char *key, json_t *list) {
    if (!json_is_array(list) && !json_is_object(list) && !json_is_null(list)) {
        cw_level_fail(parent->builder, 0, "\"%s\" must be an array", key);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        add_element(parent, tag ? tag : layer_tag(parent, item), item, NULL);
    }
    const char *id;
    json_t *item;
    json_object_foreach(list, id, item) {
        if (!strcmp(key, "tileproperties")) {
            node tile = begin(parent, "tile");
            set_text(&tile, "id", id);
            add_properties(&tile, item);
            end(&tile);
        } else {
            add_element(parent, tag ? tag : layer_tag(parent, item), item, id);
        }
    }
}

static void add_member(node *self, const char *key, json_t *value) {
    static const char *const lists[][2] = {{"layers", NULL},
                                           {"objects", "object"},
                                           {"tilesets", "tileset"},
                                           {"tiles", "tile"},
                                           {"tileproperties", "tile"}};
    static const char *const children[] = {"tileset", "object", "objectgroup", "tileoffset",
                                           "text",    "point",  "ellipse",     "capsule"};
    for (size_t i = 0; i < CW_COUNT_OF(lists); i++) {
        if (!strcmp(key, lists[i][0])) {
            add_elements(self, lists[i][1], key, value);
            return;
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(children); i++) {
        if (!strcmp(key, children[i]) && (json_is_object(value) || json_is_true(value))) {
            add_element(self, children[i], value, NULL);
            return;
        }
    }
    if (!strcmp(key, "properties")) {
        add_properties(self, value);
    } else if (!strcmp(key, "polygon") || !strcmp(key, "polyline")) {
        add_points(self, !strcmp(key, "polygon") ? "polygon" : "polyline", value);
    } else if (!strcmp(key, "text") && json_is_string(value)) {
        self->element->text =
            cw_arena_copy_string(&self->builder->scratch, json_string_value(value));
    } else if (strcmp(key, "data") != 0) {
        set_scalar(self, key, value);
    }
}

static void add_element(node *parent, const char *tag, json_t *object, const char *id) {
    if (!json_is_object(object) && !json_is_true(object)) {
        cw_level_fail(parent->builder, 0, "expected a JSON object for a Tiled %s", tag);
    }
    if (parent->builder->has_failed) {
        return;
    }
    node self = begin(parent, tag);
    if (id) {
        set_text(&self, "id", id);
    }
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        add_member(&self, key, value);
    }
    if (!strcmp(tag, "layer") &&
        (json_object_get(object, "data") || json_array_size(json_object_get(object, "chunks")))) {
        add_data(&self, object);
    }
    end(&self);
}

const cw_xml *cw_tiled_parse_json(cw_level_builder *builder, cw_bytes text, const char *tag) {
    /* Each of these takes a hundred times its size once it is parsed. */
    size_t containers = 0;
    for (size_t i = 0; i < text.size; i++) {
        containers += text.data[i] == '{' || text.data[i] == '[';
    }
    if (containers > CW_MAX_XML_NODES) {
        cw_level_fail(builder, 0, "the file has more than %d objects and arrays", CW_MAX_XML_NODES);
        return NULL;
    }
    json_error_t error;
    json_t *json = json_loadb((const char *)text.data, text.size, 0, &error);
    if (!json) {
        cw_level_fail(builder, error.line > 0 ? (uint32_t)error.line : 1,
                      "bad JSON at column %d: %s", error.column, error.text);
        return NULL;
    }
    const char *type = json_string_value(json_object_get(json, "type"));
    if (type && strcmp(type, tag) != 0) {
        cw_level_fail(builder, 1, "expected a Tiled %s, but its type is \"%.40s\"", tag, type);
    }
    cw_xml *root = NULL;
    node top = {.builder = builder, .tail = &root};
    add_element(&top, tag, json, NULL);
    json_decref(json);
    return builder->has_failed ? NULL : root;
}
