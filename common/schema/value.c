#include "common/schema/value.h"

#include <assert.h>
#include <string.h>

#include "common/core/alloc.h"

const cw_type cw_any_python = {.kind = CW_TYPE_PYTHON, .name = "PYTHON"};

static bool has_bytes(const cw_value *value) {
    return value->kind == CW_VALUE_TEXT || value->kind == CW_VALUE_BYTES;
}

cw_value cw_value_of_bytes(cw_value_kind kind, const void *bytes, size_t size) {
    assert(size <= UINT32_MAX);
    return (cw_value){.kind = kind, .count = (uint32_t)size, .bytes = cw_copy_bytes(bytes, size)};
}

cw_value cw_value_of_items(cw_value_kind kind, uint32_t count) {
    cw_value value = {.kind = kind, .count = count};
    value.items = count ? cw_alloc(count, sizeof(cw_value)) : NULL;
    value.capacity = count;
    return value;
}

static cw_value default_items(const cw_type *type, cw_value_kind kind, uint32_t count) {
    cw_value value = cw_value_of_items(kind, count);
    for (uint32_t i = 0; i < count; i++) {
        value.items[i] = cw_value_default(cw_item_type(type, i));
    }
    return value;
}

cw_value cw_value_default(const cw_type *type) {
    if (type->default_value) {
        return cw_value_copy(type->default_value);
    }
    if (type->allows_none) {
        return (cw_value){0};
    }
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return (cw_value){.kind = CW_VALUE_INT};
    case CW_TYPE_FLOAT:
        return (cw_value){.kind = CW_VALUE_FLOAT, .real = 0};
    case CW_TYPE_STRING:
    case CW_TYPE_UNICODE:
        return cw_value_of_bytes(CW_VALUE_TEXT, "", 0);
    case CW_TYPE_BLOB:
    case CW_TYPE_USER:
    case CW_TYPE_UDO_REF:
        return cw_value_of_bytes(CW_VALUE_BYTES, "", 0);
    case CW_TYPE_VECTOR:
        return (cw_value){.kind = CW_VALUE_VECTOR, .count = type->size, .vector = {0}};
    case CW_TYPE_PY_DICT:
        return cw_value_of_items(CW_VALUE_DICT, 0);
    case CW_TYPE_PY_LIST:
        return cw_value_of_items(CW_VALUE_LIST, 0);
    case CW_TYPE_PY_TUPLE:
        return cw_value_of_items(CW_VALUE_TUPLE, 0);
    case CW_TYPE_ARRAY:
        return default_items(type, CW_VALUE_LIST, type->size);
    case CW_TYPE_TUPLE:
        return default_items(type, CW_VALUE_TUPLE, type->size);
    case CW_TYPE_FIXED_DICT:
        return default_items(type, CW_VALUE_RECORD, type->field_count);
    case CW_TYPE_PYTHON:
    case CW_TYPE_MAILBOX:
        break;
    }
    return (cw_value){0};
}

cw_value cw_value_copy(const cw_value *value) {
    if (has_bytes(value)) {
        return cw_value_of_bytes(value->kind, value->bytes, value->count);
    }
    if (!cw_value_has_items(value)) {
        return *value;
    }
    cw_value copy = cw_value_of_items(value->kind, value->count);
    for (uint32_t i = 0; i < copy.count; i++) {
        copy.items[i] = cw_value_copy(&value->items[i]);
    }
    return copy;
}

void cw_value_free(cw_value *value) {
    if (has_bytes(value)) {
        free(value->bytes);
    } else if (cw_value_has_items(value)) {
        for (uint32_t i = 0; i < value->count; i++) {
            cw_value_free(&value->items[i]);
        }
        free(value->items);
    }
    memset(value, 0, sizeof *value);
}

static bool items_equal(const cw_value *a, const cw_value *b) {
    for (uint32_t i = 0; i < a->count; i++) {
        if (!cw_value_equals(&a->items[i], &b->items[i])) {
            return false;
        }
    }
    return true;
}

bool cw_value_equals(const cw_value *a, const cw_value *b) {
    if (a->kind != b->kind) {
        return false;
    }
    if (has_bytes(a)) {
        return a->count == b->count && !memcmp(a->bytes, b->bytes, a->count);
    }
    if (cw_value_has_items(a)) {
        return a->count == b->count && items_equal(a, b);
    }
    if (a->kind == CW_VALUE_VECTOR) {
        return a->count == b->count && !memcmp(a->vector, b->vector, a->count * sizeof(float));
    }
    if (a->kind == CW_VALUE_ENTITY && a->count != b->count) {
        return false;
    }
    /* Every other kind keeps its bits in the same eight bytes. */
    return a->kind == CW_VALUE_NONE || a->unsigned_integer == b->unsigned_integer;
}

const cw_type *cw_item_type(const cw_type *container, uint32_t index) {
    if (container->kind == CW_TYPE_FIXED_DICT) {
        assert(index < container->field_count);
        return container->fields[index].type;
    }
    return container->element ? container->element : &cw_any_python;
}
