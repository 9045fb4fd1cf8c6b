/* Reading values through the public header. */
#include <string.h>

#include "client/include/cellwright/client.h"
#include "common/schema/value.h"

static bool is(cw_data data, cw_value_kind kind) {
    return data.value && data.value->kind == kind;
}

static cw_data item_at(cw_data data, uint64_t index) {
    if (!data.value || !cw_value_has_items(data.value) || index >= data.value->count) {
        return (cw_data){0};
    }
    return (cw_data){&data.value->items[index], cw_item_type(data.type, (uint32_t)index)};
}

cw_data_kind cw_data_kind_of(cw_data data) {
    static const cw_data_kind kinds[] = {
        [CW_VALUE_NONE] = CW_DATA_NONE,     [CW_VALUE_BOOL] = CW_DATA_BOOL,
        [CW_VALUE_INT] = CW_DATA_INT,       [CW_VALUE_UINT] = CW_DATA_UINT,
        [CW_VALUE_FLOAT] = CW_DATA_FLOAT,   [CW_VALUE_TEXT] = CW_DATA_TEXT,
        [CW_VALUE_BYTES] = CW_DATA_BYTES,   [CW_VALUE_VECTOR] = CW_DATA_VECTOR,
        [CW_VALUE_LIST] = CW_DATA_LIST,     [CW_VALUE_TUPLE] = CW_DATA_LIST,
        [CW_VALUE_DICT] = CW_DATA_DICT,     [CW_VALUE_RECORD] = CW_DATA_DICT,
        [CW_VALUE_ENTITY] = CW_DATA_ENTITY,
    };
    return data.value ? kinds[data.value->kind] : CW_DATA_MISSING;
}

int64_t cw_data_int(cw_data data) {
    bool is_integer =
        is(data, CW_VALUE_INT) || is(data, CW_VALUE_BOOL) || is(data, CW_VALUE_ENTITY);
    return is_integer ? data.value->integer : 0;
}

uint64_t cw_data_uint(cw_data data) {
    if (is(data, CW_VALUE_UINT)) {
        return data.value->unsigned_integer;
    }
    return cw_data_int(data) > 0 ? (uint64_t)cw_data_int(data) : 0;
}

double cw_data_float(cw_data data) {
    if (is(data, CW_VALUE_FLOAT)) {
        return data.value->real;
    }
    return is(data, CW_VALUE_UINT) ? (double)cw_data_uint(data) : (double)cw_data_int(data);
}

const char *cw_data_text(cw_data data) {
    return is(data, CW_VALUE_TEXT) || is(data, CW_VALUE_BYTES) ? data.value->bytes : "";
}

uint32_t cw_data_count(cw_data data) {
    if (!data.value || data.value->kind < CW_VALUE_TEXT || is(data, CW_VALUE_ENTITY)) {
        return 0;
    }
    return is(data, CW_VALUE_DICT) ? data.value->count / 2 : data.value->count;
}

double cw_data_component(cw_data vector, uint32_t index) {
    bool is_there = is(vector, CW_VALUE_VECTOR) && index < vector.value->count;
    return is_there ? vector.value->vector[index] : 0;
}

cw_data cw_data_item(cw_data data, uint32_t index) {
    return item_at(data, is(data, CW_VALUE_DICT) ? 2 * (uint64_t)index + 1 : index);
}

cw_data cw_data_key(cw_data dict, uint32_t index) {
    return is(dict, CW_VALUE_DICT) ? item_at(dict, 2 * (uint64_t)index) : (cw_data){0};
}

const char *cw_data_name(cw_data dict, uint32_t index) {
    if (is(dict, CW_VALUE_RECORD)) {
        return index < dict.value->count ? dict.type->fields[index].name : NULL;
    }
    cw_data key = cw_data_key(dict, index);
    return is(key, CW_VALUE_TEXT) ? key.value->bytes : NULL;
}

cw_data cw_data_field(cw_data dict, const char *name) {
    for (uint32_t i = 0; cw_data_kind_of(dict) == CW_DATA_DICT && i < cw_data_count(dict); i++) {
        const char *each = cw_data_name(dict, i);
        if (each && strcmp(each, name) == 0) {
            return cw_data_item(dict, i);
        }
    }
    return (cw_data){0};
}
