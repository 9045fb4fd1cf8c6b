/* A Tiled map's layers and objects. */
#include "common/level/tiled.h"

#include "common/level/material.h"

#include <strings.h>

/* In metres. An object is too tall to jump, yet low enough to be a door that rises. */
static const double object_top = 3.25, floor_depth = 1, fence_width = 1;

/* An object that will be an entity, once the world's brushes are complete. */
typedef struct pending {
    cw_tiled_object object;
    cw_tiled_frame frame;
    uint32_t written;
} pending;

typedef struct reader {
    cw_tiled map;
    CW_ARRAY(pending) pending;
} reader;

static void set_key(cw_level_builder *builder, uint32_t line, const char *name, const char *value) {
    if (value && !builder->has_failed) {
        cw_level_set_key(builder, line, cw_level_text(builder, name, strlen(name)),
                         cw_level_text(builder, value, strlen(value)));
    }
}

/* The members of a class are `name.member`, and the items of a list `name.0`, `name.1`. */
static void set_properties(cw_level_builder *builder, uint32_t line, const cw_xml *list,
                           const char *prefix) {
    uint32_t index = 0;
    CW_EACH_CHILD(property, list) {
        if (!cw_level_can_go_on(builder, line)) {
            return;
        }
        const char *name = cw_xml_attribute(property, "name");
        const char *value = cw_xml_attribute(property, "value");
        char *key = name ? cw_format("%s%s%s", prefix, *prefix ? "." : "", name)
                         : cw_format("%s.%u", prefix, index++);
        builder->steps += 50 + strlen(key);
        for (const char **pair = property->attributes; pair && *pair; pair += 2) {
            builder->steps += 2;
        }
        const cw_xml *inner = property->children;
        if (inner) {
            set_properties(builder, line, !strcmp(inner->name, "properties") ? inner : property,
                           key);
        } else {
            set_key(builder, line, key, value ? value : property->text);
        }
        free(key);
    }
}

static cw_level_entity describe(cw_level_builder *builder, const cw_tiled_object *object) {
    static const char *const attributes[] = {"id", "x", "y", "width", "height", "rotation"};
    uint32_t line = object->element->source.line;
    set_key(builder, line, "classname", object->classname);
    set_key(builder, line, "name", object->name && *object->name ? object->name : NULL);
    for (size_t i = 0; i < CW_COUNT_OF(attributes); i++) {
        const char *value = cw_xml_attribute(object->element, attributes[i]);
        /* JSON spells out the zeros that XML leaves out. */
        set_key(builder, line, attributes[i],
                i >= 3 && value && !strcmp(value, "0") ? NULL : value);
    }
    set_key(builder, line, "text", object->text);
    set_properties(builder, line, object->gid.tile ? object->gid.tile->properties : NULL, "");
    set_properties(builder, line, object->template_properties, "");
    set_properties(builder, line, object->properties, "");
    return cw_level_take_keys(builder, line);
}

/* The top left corner of an object's rectangle, in its own frame. */
static cw_tiled_point corner_of(const cw_tiled *map, const cw_tiled_object *object) {
    if (!object->gid.tile) {
        return (cw_tiled_point){0, 0};
    }
    const char *anchor = object->gid.tileset->alignment;
    if (!anchor || !strcmp(anchor, "unspecified")) {
        anchor = map->is_isometric ? "bottom" : "bottomleft";
    }
    double across = strstr(anchor, "left") ? 0 : strstr(anchor, "right") ? 1 : 0.5;
    double down = strstr(anchor, "top") ? 0 : strstr(anchor, "bottom") ? 1 : 0.5;
    return (cw_tiled_point){-across * object->size.x, -down * object->size.y};
}

static void add_wall(cw_tiled *map, const cw_tiled_object *object, cw_tiled_frame frame) {
    cw_tiled_point corner = corner_of(map, object);
    if (object->gid.tile && object->gid.tile->shape_count) {
        cw_tiled_add_tile_shapes(map, object->gid.tile,
                                 cw_tiled_tile_frame(object->gid, frame, corner, object->size));
    } else {
        frame.origin = cw_tiled_apply(frame, corner);
        cw_tiled_add_shape(map, object, frame, CW_TILED_WALL_TOP);
    }
}

static bool names_collision(const char *name) {
    return name && (cw_same_letters(name, "collision") || cw_same_letters(name, "collisions"));
}

static void add_object(reader *self, const cw_xml *element, cw_tiled_layer layer) {
    cw_level_builder *builder = self->map.builder;
    cw_tiled_object object = cw_tiled_read_map_object(&self->map, element);
    cw_tiled_frame frame = cw_tiled_object_frame(&object, cw_tiled_frame_at(layer.offset));
    cw_level_entity entity = describe(builder, &object);
    cw_level_add_written(builder, entity);
    const char *collides = cw_level_value(&entity, "collides");
    bool is_wall =
        collides ? cw_tiled_is_true(builder, element->source.line, "collides", collides)
                 : layer.is_collision || names_collision(entity.classname) ||
                       (!*entity.classname && object.gid.tile && object.gid.tile->shape_count);
    if (builder->has_failed) {
        return;
    }
    if (is_wall) {
        add_wall(&self->map, &object, frame);
    }
    bool is_plain_wall = is_wall && (layer.is_collision || names_collision(entity.classname));
    if (*entity.classname && !is_plain_wall) {
        cw_array_push(&self->pending, (pending){object, frame, builder->written.count - 1});
    }
}

static cw_tiled_layer enter(cw_tiled *map, const cw_xml *element, cw_tiled_layer layer) {
    cw_tiled_point offset = cw_tiled_pair(map, element, "offsetx", "offsety");
    if (map->is_isometric) {
        /* An offset is on the screen, where the ground is turned and squashed. */
        double across = offset.x * map->tile_size.y / map->tile_size.x;
        offset = (cw_tiled_point){offset.y + across, offset.y - across};
    }
    layer.offset = (cw_tiled_point){layer.offset.x + offset.x, layer.offset.y + offset.y};
    cw_tiled_collides collides =
        cw_tiled_read_collides(map->builder, cw_xml_child(element, "properties"));
    layer.is_collision = collides != CW_TILED_UNSAID
                             ? collides == CW_TILED_BLOCKS
                             : layer.is_collision ||
                                   names_collision(cw_xml_attribute(element, "name")) ||
                                   names_collision(cw_xml_attribute(element, "class"));
    return layer;
}

static void add_children(reader *self, const cw_xml *parent, cw_tiled_layer layer) {
    CW_EACH_CHILD(child, parent) {
        if (!cw_level_can_go_on(self->map.builder, child->source.line)) {
            return;
        }
        if (!strcmp(child->name, "object")) {
            add_object(self, child, layer);
        } else if (!strcmp(child->name, "layer")) {
            cw_tiled_add_tiles(&self->map, child, enter(&self->map, child, layer));
        } else if (!strcmp(child->name, "group") || !strcmp(child->name, "objectgroup")) {
            add_children(self, child, enter(&self->map, child, layer));
        }
    }
}

/* Whether the attribute is `word`, and not `otherwise` or absent. */
static bool chooses(cw_tiled *map, const cw_xml *element, const char *name, const char *word,
                    const char *otherwise) {
    const char *const known[] = {word, otherwise, NULL};
    return cw_tiled_keyword(map->builder, element->source.line, name,
                            cw_xml_attribute(element, name), known) == 0;
}

static void read_grid(cw_tiled *map, const cw_xml *root) {
    const char *orientation = cw_xml_attribute(root, "orientation");
    orientation = orientation ? orientation : "orthogonal";
    map->builder->level.dialect = cw_level_text(map->builder, orientation, strlen(orientation));
    map->pitch = map->tile_size = cw_tiled_pair(map, root, "tilewidth", "tileheight");
    map->is_infinite = cw_tiled_is_true(map->builder, root->source.line, "infinite",
                                        cw_xml_attribute(root, "infinite"));
    if (map->tile_size.x < 1 || map->tile_size.y < 1) {
        cw_level_fail(map->builder, root->source.line,
                      "a Tiled map needs a tilewidth and a tileheight of at least 1");
    } else if (!strcmp(orientation, "isometric")) {
        map->is_isometric = true;
        map->pitch.x = map->pitch.y;
    } else if (!strcmp(orientation, "staggered") || !strcmp(orientation, "hexagonal")) {
        map->stagger_axis = chooses(map, root, "staggeraxis", "x", "y") ? 'x' : 'y';
        map->staggers_even = chooses(map, root, "staggerindex", "even", "odd");
        double side = *orientation == 'h' ? fabs(cw_tiled_number(map, root, "hexsidelength")) : 0;
        double *pitch = map->stagger_axis == 'x' ? &map->pitch.x : &map->pitch.y;
        *pitch = (*pitch + side) / 2;
    } else if (strcmp(orientation, "orthogonal") != 0 && strcmp(orientation, "oblique") != 0) {
        cw_level_fail(map->builder, root->source.line, "the orientation \"%.40s\" is not known",
                      orientation);
    }
    if (!map->is_infinite) {
        cw_tiled_point size = cw_tiled_pair(map, root, "width", "height");
        cw_tiled_cover(map, (cw_tiled_point){0, 0});
        cw_tiled_cover(map, (cw_tiled_point){size.x * map->pitch.x, size.y * map->pitch.y});
    }
}

static cw_tiled_point middle_of(const cw_tiled *map, const pending *entry) {
    const cw_tiled_object *object = &entry->object;
    cw_tiled_point corner = corner_of(map, object);
    /* An isometric sprite stands on its anchor; its size is on the screen. */
    double share = object->shape == CW_TILED_POINT ? 0 : 0.5;
    return map->is_isometric && object->gid.tile
               ? entry->frame.origin
               : cw_tiled_apply(entry->frame, (cw_tiled_point){corner.x + share * object->size.x,
                                                               corner.y + share * object->size.y});
}

/* The floor lies under every tile and entity, and a fence keeps walkers from its edge. */
static void add_floor(reader *self) {
    cw_tiled *map = &self->map;
    double units = map->builder->level.units_per_metre;
    for (uint32_t i = 0; i < self->pending.count; i++) {
        cw_tiled_point at = middle_of(map, &self->pending.items[i]);
        cw_tiled_cover(map, (cw_tiled_point){at.x - units / 2, at.y - units / 2});
        cw_tiled_cover(map, (cw_tiled_point){at.x + units / 2, at.y + units / 2});
    }
    cw_bounds inner = map->extent, outer = cw_bounds_widened(inner, fence_width * units);
    outer.mins.y = (CW_TILED_FLOOR - floor_depth) * units;
    outer.maxs.y = CW_TILED_FLOOR * units;
    cw_level_add_box(map->builder, outer, CW_CONTENTS_SOLID);
    outer.mins.y = outer.maxs.y;
    outer.maxs.y = CW_TILED_WALL_TOP * units;
    cw_bounds fences[] = {outer, outer, outer, outer};
    fences[0].maxs.x = inner.mins.x;
    fences[1].mins.x = inner.maxs.x;
    fences[2].maxs.z = inner.mins.z;
    fences[3].mins.z = inner.maxs.z;
    for (size_t i = 0; i < CW_COUNT_OF(fences); i++) {
        cw_level_add_box(map->builder, fences[i], CW_MATERIAL_CLIP);
    }
}

static void place(cw_tiled *map, const pending *entry) {
    cw_level_builder *builder = map->builder;
    cw_level_entity entity = cw_level_posed(builder, &builder->written.items[entry->written]);
    cw_tiled_point middle = middle_of(map, entry);
    entity.origin = (cw_vec3){middle.x, 0, middle.y};
    if (!cw_level_value(&entity, "angle") && !cw_level_value(&entity, "angles")) {
        entity.direction.yaw = (float)cw_wrap_angle((90 - entry->object.rotation) * CW_PI / 180);
    }
    int32_t model = cw_level_begin_model(builder);
    if (!entry->object.gid.tile) {
        cw_tiled_add_shape(map, &entry->object, entry->frame, object_top);
    }
    if (builder->models.items[model].brush_count) {
        entity.model = model;
        entity.origin = cw_bounds_middle(builder->models.items[model].bounds);
        entity.origin.y = 0;
        cw_level_rebase_model(builder, model, entity.origin);
    } else {
        builder->models.count--;
    }
    cw_array_push(&builder->entities, entity);
}

static const char *const links[] = {"target", "killtarget"};

/* In a copy of its keys, since the entity as written shares them. */
static void override_key(cw_level_builder *builder, cw_level_entity *entity, const char *name,
                         const char *value) {
    size_t size = entity->key_count * sizeof *entity->keys;
    cw_level_key *keys = cw_arena_alloc(&builder->arena, size + sizeof *keys);
    entity->keys = memcpy(keys, entity->keys, size);
    uint32_t at = 0;
    while (at < entity->key_count && strcasecmp(keys[at].name, name) != 0) {
        at++;
    }
    keys[at] = (cw_level_key){name, value};
    entity->key_count += at == entity->key_count;
}

/* A link by id to an object that has another targetname takes that name. */
static void follow_ids(cw_level_builder *builder) {
    cw_level_entity *entities = builder->entities.items;
    cw_name_map by_id = {0}, taken = {0};
    for (uint32_t i = 1; i < builder->entities.count; i++) {
        const char *id = cw_level_value(&entities[i], "id");
        const char *name = cw_level_value(&entities[i], "targetname");
        if (id && name) {
            cw_name_map_add(&by_id, &builder->scratch, id, i);
            cw_name_map_add(&taken, &builder->scratch, name, i);
        }
    }
    for (uint32_t i = 0; i < builder->entities.count * 2; i++) {
        const char *target = cw_level_value(&entities[i / 2], links[i % 2]);
        uint32_t aim = target ? cw_name_map_get(&by_id, target) : CW_NOT_FOUND;
        if (aim != CW_NOT_FOUND && cw_name_map_get(&taken, target) == CW_NOT_FOUND) {
            override_key(builder, &entities[i / 2], links[i % 2],
                         cw_level_value(&entities[aim], "targetname"));
        }
    }
}

/* Tiled links objects by id, and designers by name. Only an object that is aimed at gets a
 * targetname from those, since a door that has one waits to be used. */
static void name_targets(cw_level_builder *builder) {
    static const char *const names[] = {"name", "id"};
    cw_name_map wanted = {0};
    for (uint32_t i = 0; i < builder->entities.count * 2; i++) {
        const char *target = cw_level_value(&builder->entities.items[i / 2], links[i % 2]);
        if (target) {
            cw_name_map_add(&wanted, &builder->scratch, target, 0);
        }
    }
    for (uint32_t i = 2; i < builder->entities.count * 2; i++) {
        cw_level_entity *entity = &builder->entities.items[i / 2];
        const char *name = cw_level_value(entity, names[i % 2]);
        if (name && cw_name_map_get(&wanted, name) != CW_NOT_FOUND &&
            !cw_level_value(entity, "targetname")) {
            override_key(builder, entity, "targetname", name);
        }
    }
    follow_ids(builder);
}

static void read_map(reader *self, const cw_xml *root) {
    cw_level_builder *builder = self->map.builder;
    read_grid(&self->map, root);
    self->map.ranges = cw_tiled_read_tilesets(&self->map, root);
    set_properties(builder, root->source.line, cw_xml_child(root, "properties"), "");
    set_key(builder, root->source.line, "classname", "worldspawn");
    cw_level_entity world = cw_level_take_keys(builder, root->source.line);
    cw_level_place_world(builder, &world);
    cw_level_begin_model(builder);
    add_children(self, root, (cw_tiled_layer){0});
    add_floor(self);
    for (uint32_t i = 0; i < self->pending.count && cw_level_can_go_on(builder, 0); i++) {
        place(&self->map, &self->pending.items[i]);
    }
    name_targets(builder);
    cw_level_guess_by_classes(builder, CW_GAME_QUAKE, "nothing in it points to a later game");
}

void cw_level_read_tiled(cw_level_builder *self, cw_bytes bytes) {
    reader state = {.map = {.builder = self}};
    const cw_xml *root = cw_tiled_parse(&state.map, bytes, "map");
    if (root) {
        read_map(&state, root);
    }
    for (uint32_t i = 0; i < state.map.tilesets.count; i++) {
        cw_array_free(&state.map.tilesets.items[i]->tiles);
        cw_id_map_free(&state.map.tilesets.items[i]->tile_index);
    }
    cw_array_free(&state.map.tilesets);
    cw_array_free(&state.map.templates);
    cw_array_free(&state.map.ranges);
    cw_array_free(&state.pending);
}
