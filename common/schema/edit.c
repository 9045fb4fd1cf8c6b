#include "common/schema/edit.h"

#include "common/schema/nested.h"

/* The container that the path leads to, with its type; NULL if the path leads nowhere. */
static const cw_value *find_target(const cw_edit *edit, const cw_type *type, const cw_value *root,
                                   const cw_type **target_type) {
    if (edit->depth >= CW_MAX_VALUE_DEPTH) {
        return NULL;
    }
    const cw_value *value = root;
    for (uint32_t i = 0; i < edit->depth; i++) {
        if (!cw_value_has_items(value) || edit->path[i] >= value->count) {
            return NULL;
        }
        type = cw_item_type(type, edit->path[i]);
        value = &value->items[edit->path[i]];
    }
    if (!cw_value_has_items(value)) {
        return NULL;
    }
    if (target_type) {
        *target_type = type;
    }
    return value;
}

static bool check_range(const cw_edit *edit, const cw_type *type, const cw_value *target,
                        const cw_place *place, cw_error *error) {
    if (target->kind == CW_VALUE_TUPLE) {
        return cw_fail_at(error, place, "a tuple cannot be changed");
    }
    if (edit->start > edit->end || edit->end > target->count) {
        return cw_fail_at(error, place, "items %u to %u are not among the %u that it has",
                          edit->start, edit->end, target->count);
    }
    uint32_t removed = edit->end - edit->start;
    uint32_t added = edit->items.count;
    if (!edit->is_slice) {
        return (removed == 1 && added == 1) ||
               cw_fail_at(error, place, "only a slice can replace more or less than one item");
    }
    if (target->kind == CW_VALUE_RECORD) {
        return cw_fail_at(error, place, "the fields of %s change one at a time", type->name);
    }
    if (target->kind == CW_VALUE_DICT && (edit->start % 2 || removed % 2 || added % 2)) {
        return cw_fail_at(error, place, "a dict's keys and values must stay in pairs");
    }
    uint64_t count = (uint64_t)target->count - removed + added;
    if (count > INT32_MAX) {
        return cw_fail_at(error, place, "too many items");
    }
    return !type->size || count == type->size ||
           cw_fail_at(error, place, "%s needs %u items, not %u", type->name, type->size,
                      (uint32_t)count);
}

bool cw_edit_check(const cw_edit *edit, const cw_type *type, const cw_value *root,
                   cw_error *error) {
    if (edit->items.kind != CW_VALUE_LIST) {
        return cw_fail(error, "an edit's items must be a list");
    }
    if (!find_target(edit, type, root, NULL)) {
        return cw_fail(error, "the container to change is not there");
    }
    cw_place places[CW_MAX_VALUE_DEPTH];
    const cw_place *place = NULL;
    const cw_value *target = root;
    for (uint32_t i = 0; i < edit->depth; i++) {
        places[i] = cw_place_in(place, type, target, edit->path[i]);
        place = &places[i];
        type = cw_item_type(type, edit->path[i]);
        target = &target->items[edit->path[i]];
    }
    if (!check_range(edit, type, target, place, error)) {
        return false;
    }
    for (uint32_t i = 0; i < edit->items.count; i++) {
        cw_place inner = cw_place_in(place, type, target, edit->start + i);
        if (edit->is_slice) {
            inner.key = i % 2 ? &edit->items.items[i - 1] : NULL;
        }
        if (!cw_check_item(&inner, &edit->items.items[i], error)) {
            return false;
        }
    }
    return target->kind != CW_VALUE_DICT || !cw_has_repeated_key(&edit->items) ||
           cw_fail_at(error, place, "a dict has the same key twice");
}

int64_t cw_edit_growth(const cw_edit *edit, const cw_type *type, const cw_value *root) {
    const cw_value *target = find_target(edit, type, root, &type);
    uint32_t count = target->count - (edit->end - edit->start) + edit->items.count;
    size_t before = cw_count_size(type, target->kind, target->count);
    size_t after = cw_count_size(type, target->kind, count);
    for (uint32_t i = edit->start; i < edit->end; i++) {
        before += cw_value_encoded_size(cw_item_type(type, i), &target->items[i]);
    }
    for (uint32_t i = 0; i < edit->items.count; i++) {
        after += cw_value_encoded_size(cw_item_type(type, edit->start + i), &edit->items.items[i]);
    }
    return (int64_t)after - (int64_t)before;
}

void cw_edit_encode(const cw_edit *edit, const cw_type *type, const cw_value *root,
                    cw_buffer *out) {
    find_target(edit, type, root, &type);
    cw_write_varint(out, edit->depth * 2 + edit->is_slice);
    for (uint32_t i = 0; i < edit->depth; i++) {
        cw_write_varint(out, edit->path[i]);
    }
    cw_write_varint(out, edit->start);
    if (edit->is_slice) {
        cw_write_varint(out, edit->end - edit->start);
        cw_write_varint(out, edit->items.count);
    }
    for (uint32_t i = 0; i < edit->items.count; i++) {
        cw_value_encode(cw_item_type(type, edit->start + i), &edit->items.items[i], out);
    }
}

static void move_items(cw_value *to, uint32_t at, const cw_value *from, uint32_t start,
                       uint32_t count) {
    if (count) {
        memmove(to->items + at, from->items + start, count * sizeof(cw_value));
    }
}

static void set_capacity(cw_value *container, uint32_t capacity) {
    container->items = cw_realloc(container->items, capacity, sizeof(cw_value));
    container->capacity = capacity;
}

static void splice(cw_edit *edit, cw_value *target) {
    cw_value removed = cw_value_of_items(CW_VALUE_LIST, edit->end - edit->start);
    uint32_t count = target->count - removed.count + edit->items.count;
    uint32_t new_end = edit->start + edit->items.count;
    uint32_t roomy = count + count / 2 + 4;
    if (count > target->count && count > target->capacity) {
        set_capacity(target, roomy);
    }
    move_items(&removed, 0, target, edit->start, removed.count);
    move_items(target, new_end, target, edit->end, target->count - edit->end);
    move_items(target, edit->start, &edit->items, 0, edit->items.count);
    target->count = count;
    if (target->capacity / 4 > roomy) {
        set_capacity(target, roomy);
    }
    free(edit->items.items);
    edit->items = removed;
    edit->end = new_end;
}

void cw_edit_apply(cw_edit *edit, cw_value *root) {
    cw_value *target = root;
    for (uint32_t i = 0; i < edit->depth; i++) {
        target = &target->items[edit->path[i]];
    }
    if (edit->end - edit->start != edit->items.count) {
        splice(edit, target);
        return;
    }
    for (uint32_t i = 0; i < edit->items.count; i++) {
        cw_value replaced = target->items[edit->start + i];
        target->items[edit->start + i] = edit->items.items[i];
        edit->items.items[i] = replaced;
    }
}

static bool can_hold(const cw_type *type, uint32_t index) {
    if (type->kind == CW_TYPE_FIXED_DICT) {
        return index < type->field_count;
    }
    return type->kind == CW_TYPE_ARRAY || type->kind == CW_TYPE_TUPLE || cw_is_python(type);
}

static bool refuse(cw_edit *edit, cw_reader *reader) {
    cw_reader_fail(reader);
    *edit = (cw_edit){0};
    return false;
}

bool cw_edit_decode(cw_edit *edit, const cw_type *type, cw_reader *reader) {
    uint32_t head = cw_read_bounded(reader, CW_MAX_VALUE_DEPTH * 2 - 1);
    *edit = (cw_edit){.depth = head / 2, .is_slice = head % 2};
    for (uint32_t i = 0; i < edit->depth; i++) {
        edit->path[i] = cw_read_bounded(reader, INT32_MAX);
        if (!can_hold(type, edit->path[i])) {
            return refuse(edit, reader);
        }
        type = cw_item_type(type, edit->path[i]);
    }
    edit->start = cw_read_bounded(reader, INT32_MAX);
    edit->end = edit->start + (edit->is_slice ? cw_read_bounded(reader, INT32_MAX) : 1);
    uint32_t count = edit->is_slice ? cw_read_bounded(reader, INT32_MAX) : 1;
    if (!can_hold(type, edit->start) || (edit->is_slice && type->kind == CW_TYPE_FIXED_DICT)) {
        return refuse(edit, reader);
    }
    edit->items = cw_decode_items(type, edit->depth, edit->start, count, reader);
    return !reader->failed || refuse(edit, reader);
}
