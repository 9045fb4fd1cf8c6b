/* Keys, and what Quake's keys say about where an entity is. */
#include "common/core/names.h"
#include "common/core/text.h"
#include "common/level/builder.h"
#include "common/source/encoding.h"

bool cw_level_starts_with(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++) {
        if ((*text >= 'A' && *text <= 'Z' ? *text + ('a' - 'A') : *text) != *prefix) {
            return false;
        }
    }
    return true;
}

bool cw_level_contains(const char *text, const char *part) {
    while (*text && !cw_level_starts_with(text, part)) {
        text++;
    }
    return *text;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static const char *read_exponent(const char *text, int *exponent) {
    if (*text != 'e' && *text != 'E') {
        return text;
    }
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*at)) {
        return text;
    }
    int size = 0;
    for (; is_digit(*at); at++) {
        size = size < 1000 ? size * 10 + (*at - '0') : size;
    }
    *exponent += text[1] == '-' ? -size : size;
    return at;
}

const char *cw_level_read_number(const char *text, double *number) {
    const char *at = text + (*text == '-' || *text == '+');
    *number = 0;
    if (!is_digit(at[*at == '.'])) {
        return NULL;
    }
    uint64_t digits = 0;
    int exponent = 0;
    for (bool has_point = false; is_digit(*at) || (*at == '.' && !has_point); at++) {
        if (*at == '.') {
            has_point = true;
        } else if (digits < UINT64_MAX / 100) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            exponent -= has_point;
        } else {
            exponent += !has_point;
        }
    }
    at = read_exponent(at, &exponent);
    /* Multiplying, unlike pow(), gives the client and the server the same bits. */
    double power = 1;
    for (int i = abs(exponent); i > 0 && power < 1e250; i--) {
        power *= 10;
    }
    double size = exponent < 0 ? (double)digits / power : (double)digits * power;
    *number = *text == '-' ? 0 - size : size;
    return at;
}

const char *cw_level_text(cw_level_builder *self, const void *bytes, size_t size) {
    cw_buffer converted = {0};
    if (!cw_is_utf8(bytes, size)) {
        cw_write_bytes(&converted, bytes, size);
        cw_convert_latin1(&converted);
        bytes = converted.data;
        size = converted.size;
    }
    char *copy = cw_arena_alloc(&self->arena, size + 1);
    if (size) {
        memcpy(copy, bytes, size);
    }
    cw_buffer_free(&converted);
    return copy;
}

const char *cw_level_value(const cw_level_entity *entity, const char *name) {
    for (uint32_t i = 0; i < entity->key_count; i++) {
        if (cw_same_letters(entity->keys[i].name, name)) {
            return entity->keys[i].value;
        }
    }
    return NULL;
}

bool cw_level_set_key(cw_level_builder *self, uint32_t line, const char *name, const char *value) {
    if (!cw_level_can_go_on(self, line)) {
        return false;
    }
    size_t name_size = strlen(name), value_size = strlen(value);
    self->keys_size += name_size + value_size;
    if (name_size > CW_MAX_KEY_SIZE || value_size > CW_MAX_KEY_SIZE) {
        return cw_level_fail(self, line, "a key or value is longer than %d bytes", CW_MAX_KEY_SIZE);
    }
    if (++self->key_count > CW_MAX_LEVEL_KEYS || self->keys_size > CW_MAX_KEYS_SIZE) {
        return cw_level_fail(self, line, "the level has more than %d keys, or %d MiB of them",
                             CW_MAX_LEVEL_KEYS, CW_MAX_KEYS_SIZE >> 20);
    }
    self->steps += self->keys.count * (1 + name_size / 2);
    for (uint32_t i = 0; i < self->keys.count; i++) {
        if (cw_same_letters(self->keys.items[i].name, name)) {
            self->keys.items[i].value = value;
            return true;
        }
    }
    if (self->keys.count == CW_MAX_ENTITY_KEYS) {
        return cw_level_fail(self, line, "an entity has more than %d keys", CW_MAX_ENTITY_KEYS);
    }
    cw_array_push(&self->keys, (cw_level_key){name, value});
    return false;
}

cw_level_entity cw_level_take_keys(cw_level_builder *self, uint32_t line) {
    cw_level_entity entity = {.key_count = self->keys.count, .line = line};
    entity.model = CW_LEVEL_NO_MODEL;
    if (entity.key_count) {
        size_t size = entity.key_count * sizeof *entity.keys;
        entity.keys = memcpy(cw_arena_alloc(&self->arena, size), self->keys.items, size);
    }
    self->keys.count = 0;
    const char *classname = cw_level_value(&entity, "classname");
    entity.classname = classname ? classname : "";
    return entity;
}

void cw_level_add_written(cw_level_builder *self, cw_level_entity entity) {
    if (self->written.count == CW_MAX_LEVEL_ENTITIES) {
        cw_level_fail(self, entity.line, "the level has more than %d entities",
                      CW_MAX_LEVEL_ENTITIES);
    } else {
        cw_array_push(&self->written, entity);
    }
}

const cw_level_entity *cw_level_find_world(const cw_level_builder *self) {
    for (uint32_t i = 0; i < self->written.count; i++) {
        if (cw_same_letters(self->written.items[i].classname, "worldspawn")) {
            return &self->written.items[i];
        }
    }
    return NULL;
}

void cw_level_place_world(cw_level_builder *self, const cw_level_entity *written) {
    static const cw_level_key classname = {"classname", "worldspawn"};
    cw_level_entity world = {.classname = classname.value, .keys = &classname, .key_count = 1};
    if (written) {
        world.keys = written->keys;
        world.key_count = written->key_count;
        world.line = written->line;
    }
    cw_array_push(&self->entities, world);
}

/* As in the engines, junk and what is missing read as 0. */
static cw_vec3 read_triple(cw_level_builder *self, const cw_level_entity *entity,
                           const char *name) {
    const char *text = cw_level_value(entity, name);
    double parts[3] = {0};
    const char *at = text;
    for (int i = 0; i < 3 && at; i++) {
        at += strspn(at, " \t\n");
        at = *at ? cw_level_read_number(at, &parts[i]) : at;
    }
    if (text && !at) {
        cw_level_warn(self, entity->line, "\"%s\" is \"%.60s\"; what is not a number is read as 0",
                      name, text);
    }
    return (cw_vec3){parts[0], parts[1], parts[2]};
}

static float radians(double degrees) {
    return (float)(remainder(degrees, 360) * (CW_PI / 180));
}

static cw_direction read_direction(cw_level_builder *self, const cw_level_entity *entity) {
    cw_vec3 angles = read_triple(self, entity, "angles");
    /* A light's mangle is for the compiler, and in another order. */
    if (cw_vec3_is_zero(angles) && !cw_level_starts_with(entity->classname, "light")) {
        angles = read_triple(self, entity, "mangle");
    }
    if (cw_vec3_is_zero(angles)) {
        angles.y = read_triple(self, entity, "angle").x;
    }
    if (angles.x == 0 && angles.z == 0 && (angles.y == -1 || angles.y == -2)) {
        angles = (cw_vec3){angles.y == -1 ? -90 : 90, 0, 0};
    }
    return (cw_direction){radians(angles.z), radians(angles.x), radians(90 - angles.y)};
}

cw_level_entity cw_level_posed(cw_level_builder *self, const cw_level_entity *written) {
    cw_level_entity entity = *written;
    entity.origin = cw_from_quake_axes(read_triple(self, written, "origin"));
    entity.direction = read_direction(self, written);
    if (!cw_vec3_is_within(entity.origin, CW_MAX_LEVEL_EXTENT)) {
        cw_level_fail(self, entity.line, "the origin is more than %d units away",
                      CW_MAX_LEVEL_EXTENT);
    }
    return entity;
}

bool cw_level_has_own_origin(const cw_level_entity *posed) {
    return !cw_vec3_is_zero(posed->origin) ||
           (cw_level_value(posed, "origin") && cw_level_contains(posed->classname, "rotat"));
}

bool cw_level_is_world_part(const cw_level_entity *entity) {
    return cw_same_letters(entity->classname, "worldspawn") ||
           cw_same_letters(entity->classname, "func_group") ||
           cw_level_starts_with(entity->classname, "func_detail");
}
