/* Tilesets, templates and objects, and the files that they are in. */
#include "common/core/text.h"
#include "common/level/tiled.h"
#include "common/source/encoding.h"

const cw_xml *cw_tiled_parse(cw_tiled *self, cw_bytes bytes, const char *tag) {
    cw_level_builder *builder = self->builder;
    if (bytes.size > CW_MAX_TILED_FILE_SIZE) {
        cw_level_fail(builder, 0, "the file is larger than the limit of %d MiB",
                      CW_MAX_TILED_FILE_SIZE >> 20);
        return NULL;
    }
    cw_buffer text = {0};
    const char *start = cw_level_decode(builder, bytes, &text);
    const cw_xml *root = NULL;
    text.size = strlen(start);
    char first = start[strcspn(start, "<{[")];
    if (!first) {
        cw_level_fail(builder, 1, "the file %s",
                      text.size ? "is neither XML nor JSON" : "is empty");
    } else if (first == '<') {
        root = cw_xml_parse(&builder->scratch, builder->file, cw_buffer_bytes(&text),
                            &self->node_count, builder->problems);
        builder->has_failed |= !root;
    } else {
        while (text.size && text.data[text.size - 1] <= ' ') {
            text.size--;
        }
        if (!cw_is_utf8(text.data, text.size)) {
            cw_convert_latin1(&text);
        }
        root = cw_tiled_parse_json(builder, cw_buffer_bytes(&text), tag);
    }
    cw_buffer_free(&text);
    if (root && strcmp(root->name, tag) != 0) {
        cw_level_fail(builder, root->source.line, "expected a Tiled <%s>, but found <%s>", tag,
                      root->name);
    }
    return builder->has_failed ? NULL : root;
}

static double read_attribute(cw_tiled *self, const cw_xml *element, const char *name, double least,
                             double most) {
    const char *text = cw_xml_attribute(element, name);
    if (!text) {
        return 0;
    }
    double number;
    const char *end = cw_level_read_number(text + strspn(text, " "), &number);
    if (!end || end[strspn(end, " ")] || number < least || number > most) {
        const char *id = cw_xml_attribute(element, "id");
        cw_level_fail(self->builder, element->source.line,
                      "the %s of %s%s%.20s is \"%.40s\"; expected a number from %.0f to %.0f", name,
                      element->name, id ? " " : "", id ? id : "", text, least, most);
        return 0;
    }
    return number;
}

double cw_tiled_number(cw_tiled *self, const cw_xml *element, const char *name) {
    return read_attribute(self, element, name, -CW_MAX_LEVEL_EXTENT, CW_MAX_LEVEL_EXTENT);
}

cw_tiled_point cw_tiled_pair(cw_tiled *self, const cw_xml *element, const char *x, const char *y) {
    cw_tiled_point pair = {cw_tiled_number(self, element, x), 0};
    pair.y = cw_tiled_number(self, element, y);
    return pair;
}

uint32_t cw_tiled_integer(cw_tiled *self, const cw_xml *element, const char *name) {
    return (uint32_t)read_attribute(self, element, name, 0, UINT32_MAX);
}

int cw_tiled_keyword(cw_level_builder *builder, uint32_t line, const char *what, const char *word,
                     const char *const *known) {
    for (int i = 0; word && known[i]; i++) {
        if (cw_same_letters(word, known[i])) {
            return i;
        }
    }
    if (word) {
        cw_level_warn(
            builder, line,
            "%s is \"%.40s\", which is not known; expected a word such as \"%s\" or \"%s\"", what,
            word, known[0], known[1]);
    }
    return -1;
}

bool cw_tiled_is_true(cw_level_builder *builder, uint32_t line, const char *what,
                      const char *word) {
    static const char *const known[] = {"false", "true", "0", "1", NULL};
    return cw_tiled_keyword(builder, line, what, word, known) % 2 == 1;
}

cw_tiled_collides cw_tiled_read_collides(cw_level_builder *builder, const cw_xml *properties) {
    CW_EACH_CHILD(property, properties) {
        const char *name = cw_xml_attribute(property, "name");
        const char *value = cw_xml_attribute(property, "value");
        if (name && value && cw_same_letters(name, "collides")) {
            return cw_tiled_is_true(builder, property->source.line, "collides", value)
                       ? CW_TILED_BLOCKS
                       : CW_TILED_PASSES;
        }
    }
    return CW_TILED_UNSAID;
}

/* Relative to the current file. */
static const char *resolve(cw_level_builder *builder, const char *name) {
    const char *slash = strrchr(builder->file, '/');
    size_t folder = slash && *name != '/' ? (size_t)(slash + 1 - builder->file) : 0;
    size_t size = strlen(name);
    char *path = cw_arena_alloc(&builder->scratch, folder + size + 1);
    memcpy(path, builder->file, folder);
    for (size_t i = 0; i < size; i++) {
        path[folder + i] = (char)(name[i] == '\\' ? '/' : name[i]);
    }
    return path;
}

/* Makes `path` the current file, if it can be read. */
static const cw_xml *open_file(cw_tiled *self, const cw_xml *from, const char *path,
                               const char *tag) {
    cw_buffer bytes = {0};
    cw_error error;
    const cw_xml *root = NULL;
    if (cw_level_read_file(self->builder, path, &bytes, &error)) {
        self->builder->file = path;
        root = cw_tiled_parse(self, cw_buffer_bytes(&bytes), tag);
    } else {
        cw_level_fail(self->builder, from->source.line, "the %s %s: %s", tag, path, error.message);
    }
    cw_buffer_free(&bytes);
    return root;
}

static const char *class_of(const cw_xml *element) {
    const char *name = cw_xml_attribute(element, "type");
    name = name && *name ? name : cw_xml_attribute(element, "class");
    return name && *name ? name : NULL;
}

static void read_points(cw_tiled *self, const cw_xml *shape, cw_tiled_object *object) {
    static const char separators[] = " ,\t\n";
    CW_ARRAY(double) numbers = {0};
    const char *at = cw_xml_attribute(shape, "points");
    while (at && *(at += strspn(at, separators))) {
        double number;
        at = cw_level_read_number(at, &number);
        at = fabs(number) > CW_MAX_LEVEL_EXTENT || numbers.count == 2 * CW_MAX_POLYGON_POINTS ? NULL
                                                                                              : at;
        cw_array_push(&numbers, number);
    }
    if (!at || numbers.count % 2) {
        cw_level_fail(self->builder, shape->source.line, "a %s needs pairs of numbers, up to %d",
                      shape->name, CW_MAX_POLYGON_POINTS);
    }
    object->point_count = numbers.count / 2;
    cw_tiled_point *points =
        cw_arena_alloc(&self->builder->scratch, (object->point_count + 1) * sizeof *points);
    for (size_t i = 0; i < object->point_count; i++) {
        points[i] = (cw_tiled_point){numbers.items[2 * i], numbers.items[2 * i + 1]};
    }
    object->points = points;
    cw_array_free(&numbers);
}

static void override(cw_tiled *self, const cw_xml *element, const char *name, double *value) {
    *value = cw_xml_attribute(element, name) ? cw_tiled_number(self, element, name) : *value;
}

/* Lays what the element says over `object`, which is zeroed or a template. */
static void read_object(cw_tiled *self, const cw_xml *element, const cw_tiled_ranges *ranges,
                        cw_tiled_object *object) {
    static const char *const shapes[] = {"",        "point",    "ellipse", "capsule",
                                         "polygon", "polyline", "text"};
    const char *name = cw_xml_attribute(element, "name");
    object->element = element;
    object->name = name ? name : object->name;
    object->classname = class_of(element) ? class_of(element) : object->classname;
    object->position = cw_tiled_pair(self, element, "x", "y");
    override(self, element, "width", &object->size.x);
    override(self, element, "height", &object->size.y);
    override(self, element, "rotation", &object->rotation);
    if (cw_xml_attribute(element, "gid")) {
        uint32_t gid = cw_tiled_integer(self, element, "gid");
        object->gid = cw_tiled_find_tile(ranges, gid);
        if (gid && !object->gid.tile) {
            cw_level_warn(self->builder, element->source.line, "no tileset has an object's gid, %u",
                          gid);
        }
    }
    object->template_properties = object->properties;
    object->properties = cw_xml_child(element, "properties");
    for (cw_tiled_shape shape = CW_TILED_POINT; shape <= CW_TILED_TEXT; shape++) {
        const cw_xml *child = cw_xml_child(element, shapes[shape]);
        object->shape = child ? shape : object->shape;
        if (child && (shape == CW_TILED_POLYGON || shape == CW_TILED_POLYLINE)) {
            read_points(self, child, object);
        } else if (child && shape == CW_TILED_TEXT) {
            object->text = child->text;
        }
    }
}

static void read_tile(cw_tiled *self, const cw_xml *element, cw_tiled_tileset *tileset) {
    uint32_t key = (cw_tiled_integer(self, element, "id") & CW_TILED_ID_MASK) + 1;
    /* Old JSON lists a tile twice, once for its properties. */
    if (cw_id_map_get(&tileset->tile_index, key) == CW_NOT_FOUND) {
        cw_id_map_set(&tileset->tile_index, key, tileset->tiles.count);
        cw_array_push(&tileset->tiles, tileset->plain);
    }
    cw_tiled_tile *tile = &tileset->tiles.items[cw_id_map_get(&tileset->tile_index, key)];
    const cw_xml *image = cw_xml_child(element, "image");
    const cw_xml *properties = cw_xml_child(element, "properties");
    const cw_xml *group = cw_xml_child(element, "objectgroup");
    tile->classname = class_of(element) ? class_of(element) : tile->classname;
    override(self, image, "width", &tile->size.x);
    override(self, image, "height", &tile->size.y);
    override(self, element, "imagewidth", &tile->size.x);
    override(self, element, "imageheight", &tile->size.y);
    if (properties) {
        tile->properties = properties;
        tile->collides = cw_tiled_read_collides(self->builder, properties);
    }
    if (group) {
        cw_tiled_object *shapes = cw_arena_alloc(&self->builder->scratch,
                                                 (cw_xml_child_count(group) + 1) * sizeof *shapes);
        tile->shapes = shapes;
        tile->shape_count = 0;
        CW_EACH_CHILD(child, group) {
            if (!strcmp(child->name, "object")) {
                read_object(self, child, &(cw_tiled_ranges){0}, &shapes[tile->shape_count++]);
            }
        }
    }
}

static const char *read_alignment(cw_tiled *self, const cw_xml *tileset) {
    static const char *const known[] = {"topleft",     "top",         "topright",   "left",
                                        "center",      "right",       "bottomleft", "bottom",
                                        "bottomright", "unspecified", NULL};
    const char *word = cw_xml_attribute(tileset, "objectalignment");
    int index =
        word ? cw_tiled_keyword(self->builder, tileset->source.line, "objectalignment", word, known)
             : -1;
    return index < 0 ? NULL : known[index];
}

static const cw_tiled_tileset *read_tileset(cw_tiled *self, const cw_xml *element) {
    cw_tiled_tileset *tileset = cw_arena_alloc(&self->builder->scratch, sizeof *tileset);
    cw_array_push(&self->tilesets, tileset);
    const char *name = cw_xml_attribute(element, "name");
    tileset->plain.size = cw_tiled_pair(self, element, "tilewidth", "tileheight");
    tileset->offset = cw_tiled_pair(self, cw_xml_child(element, "tileoffset"), "x", "y");
    tileset->alignment = read_alignment(self, element);
    /* The Mana World's tileset: one tile for open ground, and one for walls. */
    double image_width = cw_tiled_number(self, cw_xml_child(element, "image"), "width") +
                         cw_tiled_number(self, element, "imagewidth");
    tileset->is_first_tile_open = name && cw_same_letters(name, "collision") &&
                                  (cw_tiled_integer(self, element, "tilecount") > 1 ||
                                   image_width >= 2 * tileset->plain.size.x ||
                                   (!cw_xml_attribute(element, "tilecount") && image_width == 0));
    CW_EACH_CHILD(child, element) {
        if (!strcmp(child->name, "tile")) {
            read_tile(self, child, tileset);
        }
    }
    return tileset;
}

static const cw_tiled_tileset *find_tileset(cw_tiled *self, const cw_xml *element) {
    const char *source = cw_xml_attribute(element, "source");
    /* A name that starts with a colon is built into the editor. */
    if (!source || *source == ':') {
        return read_tileset(self, element);
    }
    const char *file = self->builder->file, *path = resolve(self->builder, source);
    uint32_t index =
        cw_name_map_add(&self->tileset_paths, &self->builder->scratch, path, self->tilesets.count);
    if (index == self->tilesets.count) {
        read_tileset(self, open_file(self, element, path, "tileset"));
        self->builder->file = file;
    }
    return self->tilesets.items[index];
}

static int compare_ranges(const void *left, const void *right) {
    const cw_tiled_range *a = left, *b = right;
    return (a->first_gid > b->first_gid) - (a->first_gid < b->first_gid);
}

cw_tiled_ranges cw_tiled_read_tilesets(cw_tiled *self, const cw_xml *parent) {
    cw_tiled_ranges ranges = {0};
    CW_EACH_CHILD(child, parent) {
        if (!strcmp(child->name, "tileset") && !self->builder->has_failed) {
            cw_tiled_range range = {cw_tiled_integer(self, child, "firstgid"), NULL};
            if (!cw_xml_attribute(child, "firstgid")) {
                cw_level_warn(self->builder, child->source.line,
                              "a tileset has no firstgid, so its tiles are numbered from 0");
            }
            range.tileset = find_tileset(self, child);
            cw_array_push(&ranges, range);
        }
    }
    if (ranges.count) {
        qsort(ranges.items, ranges.count, sizeof *ranges.items, compare_ranges);
    }
    return ranges;
}

cw_tiled_gid cw_tiled_find_tile(const cw_tiled_ranges *ranges, uint32_t gid) {
    cw_tiled_gid found = {.flips = gid & ~CW_TILED_ID_MASK};
    gid &= CW_TILED_ID_MASK;
    uint32_t low = 0;
    for (uint32_t high = gid ? ranges->count : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges->items[middle].first_gid <= gid) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low) {
        found.tileset = ranges->items[low - 1].tileset;
        found.id = gid - ranges->items[low - 1].first_gid;
        uint32_t index = cw_id_map_get(&found.tileset->tile_index, found.id + 1);
        found.tile =
            index == CW_NOT_FOUND ? &found.tileset->plain : &found.tileset->tiles.items[index];
    }
    return found;
}

static cw_tiled_object find_template(cw_tiled *self, const cw_xml *element, const char *name) {
    const char *file = self->builder->file, *path = resolve(self->builder, name);
    uint32_t index = cw_name_map_add(&self->template_paths, &self->builder->scratch, path,
                                     self->templates.count);
    if (index == self->templates.count) {
        const cw_xml *root = open_file(self, element, path, "template");
        cw_tiled_ranges ranges = cw_tiled_read_tilesets(self, root);
        cw_tiled_object object = {0};
        if (root && !cw_xml_child(root, "object")) {
            cw_level_fail(self->builder, root->source.line, "the template has no object");
        }
        read_object(self, cw_xml_child(root, "object"), &ranges, &object);
        cw_array_push(&self->templates, object);
        cw_array_free(&ranges);
        self->builder->file = file;
    }
    return self->templates.items[index];
}

cw_tiled_object cw_tiled_read_map_object(cw_tiled *self, const cw_xml *element) {
    const char *name = cw_xml_attribute(element, "template");
    cw_tiled_object object = name ? find_template(self, element, name) : (cw_tiled_object){0};
    read_object(self, element, &self->ranges, &object);
    if (object.gid.tile) {
        object.classname = object.classname ? object.classname : object.gid.tile->classname;
        object.size.x = object.size.x == 0 ? object.gid.tile->size.x : object.size.x;
        object.size.y = object.size.y == 0 ? object.gid.tile->size.y : object.size.y;
    }
    return object;
}
