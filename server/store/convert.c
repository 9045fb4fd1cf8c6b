/* The same value in another type. */
#include <float.h>
#include <math.h>

#include "common/core/text.h"
#include "server/store/layout.h"

#define TWO_TO_THE_63 9223372036854775808.0

enum {
    MAX_EARLIER = 16
};

/* What stood at the same place in earlier values. */
typedef struct history {
    cw_typed_value items[MAX_EARLIER];
    uint32_t count;
} history;

typedef struct converter {
    bool has_dropped_field;
    bool has_place; /* in the error's message */
    cw_error *error;
} converter;

static bool convert(converter *self, cw_typed_value from, const cw_type *to, const history *earlier,
                    cw_value *result);

static cw_typed_value item_of(cw_typed_value container, uint32_t index) {
    return (cw_typed_value){cw_item_type(container.type, index), &container.value->items[index]};
}

static bool is_list(const cw_value *value) {
    return value->kind == CW_VALUE_LIST || value->kind == CW_VALUE_TUPLE;
}

static uint32_t field_named(const cw_type *record, const char *name) {
    for (uint32_t i = 0; i < record->field_count; i++) {
        if (!strcmp(record->fields[i].name, name)) {
            return i;
        }
    }
    return CW_NOT_FOUND;
}

static uint32_t field_renamed_to(const cw_type *from, const cw_field *field) {
    if (field->former_names && field_named(from, field->name) == CW_NOT_FOUND) {
        for (uint32_t i = 0; i < from->field_count; i++) {
            if (cw_was_called(field->former_names, from->fields[i].name)) {
                return i;
            }
        }
    }
    return CW_NOT_FOUND;
}

/* The field of `from` that becomes field `index` of `to`. */
static uint32_t source_of(const cw_type *from, const cw_type *to, uint32_t index) {
    uint32_t source = field_named(from, to->fields[index].name);
    if (source == CW_NOT_FOUND) {
        return field_renamed_to(from, &to->fields[index]);
    }
    for (uint32_t i = 0; i < to->field_count; i++) {
        if (field_renamed_to(from, &to->fields[i]) == source) {
            return CW_NOT_FOUND;
        }
    }
    return source;
}

/* Whether an earlier item is still the present one, going by the fields that both have. */
static bool agrees(cw_typed_value a, cw_typed_value b) {
    bool are_records = a.value->kind == CW_VALUE_RECORD && b.value->kind == CW_VALUE_RECORD;
    if (!are_records && !(is_list(a.value) && is_list(b.value))) {
        return cw_value_equals(a.value, b.value);
    }
    if (!are_records && a.value->count != b.value->count) {
        return false;
    }
    for (uint32_t i = 0; i < a.value->count; i++) {
        uint32_t other = are_records ? field_named(b.type, a.type->fields[i].name) : i;
        if (other != CW_NOT_FOUND && !agrees(item_of(a, i), item_of(b, other))) {
            return false;
        }
    }
    return true;
}

static bool fail_in(converter *self, const char *field, uint32_t index) {
    const char *gap = self->has_place ? "" : ": ";
    cw_error inner = *self->error;
    self->has_place = true;
    return field ? cw_fail(self->error, ".%s%s%s", field, gap, inner.message)
                 : cw_fail(self->error, "[%u]%s%s", index, gap, inner.message);
}

static history history_of_field(const history *earlier, const cw_type *to, uint32_t index) {
    history inner = {.count = 0};
    for (uint32_t i = 0; i < earlier->count; i++) {
        cw_typed_value record = earlier->items[i];
        uint32_t source = record.value->kind == CW_VALUE_RECORD ? source_of(record.type, to, index)
                                                                : CW_NOT_FOUND;
        if (source != CW_NOT_FOUND) {
            inner.items[inner.count++] = item_of(record, source);
        }
    }
    return inner;
}

static bool convert_record(converter *self, cw_typed_value from, const cw_type *to,
                           const history *earlier, cw_value *result) {
    *result = cw_value_of_items(CW_VALUE_RECORD, to->field_count);
    uint32_t carried = 0;
    for (uint32_t i = 0; i < to->field_count; i++) {
        const cw_field *field = &to->fields[i];
        history inner = history_of_field(earlier, to, i);
        uint32_t source = source_of(from.type, to, i);
        carried += source != CW_NOT_FOUND;
        if (source == CW_NOT_FOUND && !inner.count) {
            result->items[i] = cw_value_default(field->type);
        } else if (!convert(self, source == CW_NOT_FOUND ? inner.items[0] : item_of(from, source),
                            field->type, &inner, &result->items[i])) {
            return fail_in(self, field->name, 0);
        }
    }
    self->has_dropped_field |= carried < from.type->field_count;
    return true;
}

/* A list that is shorter than a fixed size is filled up with defaults. */
static bool convert_list(converter *self, cw_typed_value from, const cw_type *to,
                         const history *earlier, cw_value *result) {
    uint32_t count = from.value->count;
    if (to->size && count > to->size) {
        return cw_fail(self->error, "%u items do not fit a size of %u", count, to->size);
    }
    cw_value_kind kind = to->kind == CW_TYPE_ARRAY || to->kind == CW_TYPE_PY_LIST ? CW_VALUE_LIST
                         : to->kind == CW_TYPE_PYTHON                             ? from.value->kind
                                                                                  : CW_VALUE_TUPLE;
    *result = cw_value_of_items(kind, to->size ? to->size : count);
    for (uint32_t i = 0; i < count; i++) {
        history inner = {.count = 0};
        for (uint32_t age = 0; age < earlier->count; age++) {
            cw_typed_value list = earlier->items[age];
            if (is_list(list.value) && i < list.value->count &&
                agrees(item_of(list, i), item_of(from, i))) {
                inner.items[inner.count++] = item_of(list, i);
            }
        }
        if (!convert(self, item_of(from, i), cw_item_type(to, i), &inner, &result->items[i])) {
            return fail_in(self, NULL, i);
        }
    }
    for (uint32_t i = count; i < result->count; i++) {
        result->items[i] = cw_value_default(to->element);
    }
    return true;
}

static bool record_to_dict(converter *self, cw_typed_value from, cw_value *result) {
    *result = cw_value_of_items(CW_VALUE_DICT, 2 * from.value->count);
    for (uint32_t i = 0; i < from.value->count; i++) {
        const char *name = from.type->fields[i].name;
        cw_value *pair = &result->items[(size_t)2 * i];
        pair[0] = cw_value_of_bytes(CW_VALUE_TEXT, name, strlen(name));
        if (!convert(self, item_of(from, i), &cw_any_python, &(history){.count = 0}, &pair[1])) {
            return fail_in(self, name, 0);
        }
    }
    return true;
}

static void make_integer(cw_value *value) {
    if (value->kind == CW_VALUE_BOOL) {
        value->kind = CW_VALUE_INT;
    } else if (value->kind == CW_VALUE_FLOAT && value->real >= -TWO_TO_THE_63 &&
               value->real < TWO_TO_THE_63 && (double)(int64_t)value->real == value->real) {
        *value = (cw_value){.kind = CW_VALUE_INT, .integer = (int64_t)value->real};
    }
}

static bool make_float(converter *self, const cw_type *to, cw_value *value) {
    if (value->kind == CW_VALUE_INT) {
        double real = (double)value->integer;
        if (real >= TWO_TO_THE_63 || (int64_t)real != value->integer) {
            return cw_fail(self->error, "%s would round %lld", to->name, (long long)value->integer);
        }
        *value = (cw_value){.kind = CW_VALUE_FLOAT, .real = real};
    }
    if (value->kind == CW_VALUE_FLOAT && to->size == sizeof(float) && isfinite(value->real) &&
        (fabs(value->real) > FLT_MAX || (double)(float)value->real != value->real)) {
        return cw_fail(self->error, "%s would round %.17g", to->name, value->real);
    }
    return true;
}

static void resize_vector(cw_value *value, uint32_t size) {
    while (value->count < size) {
        value->vector[value->count++] = 0;
    }
    while (value->count > size && value->vector[value->count - 1] == 0) {
        value->count--;
    }
}

/* What cannot change exactly stays as it is, and the check then says why it does not fit. */
static bool convert_plain(converter *self, const cw_value *from, const cw_type *to,
                          cw_value *result) {
    *result = cw_value_copy(from);
    if (to->kind == CW_TYPE_INT || to->kind == CW_TYPE_UINT) {
        make_integer(result);
    } else if (to->kind == CW_TYPE_FLOAT && !make_float(self, to, result)) {
        return false;
    } else if (to->kind == CW_TYPE_VECTOR && from->kind == CW_VALUE_VECTOR) {
        resize_vector(result, to->size);
    } else if (to->kind == CW_TYPE_BLOB && from->kind == CW_VALUE_TEXT) {
        result->kind = CW_VALUE_BYTES;
    } else if (to->kind == CW_TYPE_UNICODE && from->kind == CW_VALUE_BYTES &&
               cw_is_utf8(from->bytes, from->count)) {
        result->kind = CW_VALUE_TEXT;
    }
    return cw_value_check(to, result, self->error);
}

static bool convert(converter *self, cw_typed_value from, const cw_type *to, const history *earlier,
                    cw_value *result) {
    bool is_record = from.value->kind == CW_VALUE_RECORD;
    if (is_record && to->kind == CW_TYPE_FIXED_DICT) {
        return convert_record(self, from, to, earlier, result);
    }
    if (is_record && (to->kind == CW_TYPE_PYTHON || to->kind == CW_TYPE_PY_DICT)) {
        return record_to_dict(self, from, result);
    }
    if (is_list(from.value) &&
        (cw_is_sequence(to) || (cw_is_python(to) && to->kind != CW_TYPE_PY_DICT))) {
        return convert_list(self, from, to, earlier, result);
    }
    return convert_plain(self, from.value, to, result);
}

bool cw_value_migrate(cw_typed_value from, const cw_type *to, cw_conversion_notes *notes,
                      cw_value *result, cw_error *error) {
    cw_error unwanted;
    converter self = {.error = error ? error : &unwanted};
    history earlier = {.count = 0};
    for (; notes && earlier.count < notes->earlier_count && earlier.count < MAX_EARLIER;
         earlier.count++) {
        earlier.items[earlier.count] = notes->earlier[earlier.count];
    }
    *result = (cw_value){0};
    bool is_exact = convert(&self, from, to, &earlier, result) &&
                    cw_value_check(to, result, self.error) &&
                    (cw_value_encoded_size(to, result) <= CW_MAX_VALUE_SIZE ||
                     cw_fail(self.error, "the value would grow beyond 1 MiB"));
    if (!is_exact) {
        cw_value_free(result);
    }
    if (notes) {
        notes->has_dropped_field = self.has_dropped_field;
    }
    return is_exact;
}
