/* docs/value-encoding.md specifies these bytes. */
#include "common/schema/codec.h"

#include "common/core/text.h"
#include "common/schema/nested.h"
#include "common/schema/python_tag.h"

static uint8_t tag_of(const cw_value *value) {
    static const uint8_t tags[] = {
        [CW_VALUE_NONE] = CW_PY_TAG_NONE,     [CW_VALUE_INT] = CW_PY_TAG_INT,
        [CW_VALUE_UINT] = CW_PY_TAG_UINT,     [CW_VALUE_FLOAT] = CW_PY_TAG_FLOAT,
        [CW_VALUE_TEXT] = CW_PY_TAG_TEXT,     [CW_VALUE_BYTES] = CW_PY_TAG_BYTES,
        [CW_VALUE_LIST] = CW_PY_TAG_LIST,     [CW_VALUE_DICT] = CW_PY_TAG_DICT,
        [CW_VALUE_ENTITY] = CW_PY_TAG_ENTITY, [CW_VALUE_TUPLE] = CW_PY_TAG_TUPLE,
    };
    if (value->kind == CW_VALUE_BOOL) {
        return value->integer ? CW_PY_TAG_TRUE : CW_PY_TAG_FALSE;
    }
    if (value->kind == CW_VALUE_VECTOR) {
        return (uint8_t)(CW_PY_TAG_VECTOR2 + value->count - 2);
    }
    if (value->kind == CW_VALUE_INT && value->unsigned_integer < CW_PY_TAG_SMALL_INT) {
        return (uint8_t)(CW_PY_TAG_SMALL_INT + value->integer);
    }
    return tags[value->kind];
}

/* The number that follows an integer's tag, or stands for an integer wider than a byte. */
static uint64_t varint_of(const cw_type *type, const cw_value *value) {
    bool is_signed = value->kind == CW_VALUE_INT && type->kind != CW_TYPE_UINT;
    return is_signed ? cw_zigzag(value->integer) : value->unsigned_integer;
}

/* An empty FIXED_DICT writes its count too: no value may be free, or input could amplify. */
size_t cw_count_size(const cw_type *type, cw_value_kind kind, uint32_t count) {
    if (type->size || type->field_count) {
        return 0;
    }
    return cw_varint_size(kind == CW_VALUE_DICT ? count / 2 : count);
}

size_t cw_value_encoded_size(const cw_type *type, const cw_value *value) {
    size_t size = cw_is_python(type) || type->allows_none;
    switch (value->kind) {
    case CW_VALUE_NONE:
    case CW_VALUE_BOOL:
        return 1;
    case CW_VALUE_INT:
    case CW_VALUE_UINT:
    case CW_VALUE_ENTITY:
        if (type->size == 1 || (cw_is_python(type) && tag_of(value) >= CW_PY_TAG_SMALL_INT)) {
            return 1;
        }
        return size + cw_varint_size(varint_of(type, value));
    case CW_VALUE_FLOAT:
        return size + (type->size ? type->size : sizeof(double));
    case CW_VALUE_TEXT:
    case CW_VALUE_BYTES:
        return size + cw_varint_size(value->count) + value->count;
    case CW_VALUE_VECTOR:
        return size + value->count * sizeof(float);
    default:
        for (uint32_t i = 0; i < value->count; i++) {
            size += cw_value_encoded_size(cw_item_type(type, i), &value->items[i]);
        }
        return size + cw_count_size(type, value->kind, value->count);
    }
}

static void write_float(cw_buffer *out, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

static void encode_items(const cw_type *type, const cw_value *value, cw_buffer *out) {
    if (cw_count_size(type, value->kind, value->count)) {
        cw_write_varint(out, value->kind == CW_VALUE_DICT ? value->count / 2 : value->count);
    }
    for (uint32_t i = 0; i < value->count; i++) {
        cw_value_encode(cw_item_type(type, i), &value->items[i], out);
    }
}

/* Writes a PYTHON value's tag or a presence byte, and returns whether anything follows it. */
static bool encode_prefix(const cw_type *type, const cw_value *value, cw_buffer *out) {
    if (cw_is_python(type)) {
        uint8_t tag = tag_of(value);
        cw_write_u8(out, tag);
        return tag > CW_PY_TAG_TRUE && tag < CW_PY_TAG_SMALL_INT;
    }
    bool is_present = value->kind != CW_VALUE_NONE;
    if (type->allows_none || !is_present) {
        cw_write_u8(out, is_present);
    }
    return is_present;
}

void cw_value_encode(const cw_type *type, const cw_value *value, cw_buffer *out) {
    if (!encode_prefix(type, value, out)) {
        return;
    }
    switch (value->kind) {
    case CW_VALUE_INT:
    case CW_VALUE_UINT:
    case CW_VALUE_ENTITY:
        if (type->size == 1) {
            cw_write_u8(out, (uint8_t)value->unsigned_integer);
        } else {
            cw_write_varint(out, varint_of(type, value));
        }
        break;
    case CW_VALUE_FLOAT:
        if (type->size == sizeof(float)) {
            write_float(out, (float)value->real);
        } else {
            cw_write_fixed(out, value->unsigned_integer, sizeof(double));
        }
        break;
    case CW_VALUE_TEXT:
    case CW_VALUE_BYTES:
        cw_write_sized(out, (cw_bytes){(const uint8_t *)value->bytes, value->count});
        break;
    case CW_VALUE_VECTOR:
        for (uint32_t i = 0; i < value->count; i++) {
            write_float(out, value->vector[i]);
        }
        break;
    default:
        encode_items(type, value, out);
    }
}

typedef struct decoder {
    cw_reader *reader;
    /* Items that open containers have announced and not begun. Each needs a byte, so nested
     * containers cannot all reserve memory against the same bytes. */
    uint64_t owed;
    uint32_t depth;
} decoder;

static cw_value decode(decoder *self, const cw_type *type);

static cw_value refuse(cw_reader *reader) {
    cw_reader_fail(reader);
    return (cw_value){0};
}

static cw_value integer_of(int64_t integer) {
    return (cw_value){.kind = CW_VALUE_INT, .integer = integer};
}

static cw_value unsigned_of(uint64_t integer) {
    return (cw_value){.kind = integer > INT64_MAX ? CW_VALUE_UINT : CW_VALUE_INT,
                      .unsigned_integer = integer};
}

static cw_value decode_integer(const cw_type *type, cw_reader *reader) {
    bool is_signed = type->kind == CW_TYPE_INT;
    if (type->size == 1) {
        int byte = cw_read_u8(reader);
        return integer_of(is_signed && byte > INT8_MAX ? byte - 256 : byte);
    }
    /* Zigzag maps a signed range onto the unsigned range of the same width. */
    uint64_t raw = cw_read_varint(reader);
    if (raw > UINT64_MAX >> (64 - 8 * type->size)) {
        return refuse(reader);
    }
    int64_t half = (int64_t)(raw >> 1);
    return is_signed ? integer_of(raw & 1 ? -half - 1 : half) : unsigned_of(raw);
}

static float read_float(cw_reader *reader) {
    uint32_t bits = (uint32_t)cw_read_fixed(reader, sizeof bits);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static cw_value decode_float(uint32_t size, cw_reader *reader) {
    if (size == sizeof(float)) {
        return (cw_value){.kind = CW_VALUE_FLOAT, .real = read_float(reader)};
    }
    return (cw_value){.kind = CW_VALUE_FLOAT, .unsigned_integer = cw_read_fixed(reader, size)};
}

static cw_value decode_vector(uint32_t count, cw_reader *reader) {
    cw_value value = {.kind = CW_VALUE_VECTOR, .count = count, .vector = {0}};
    for (uint32_t i = 0; i < count; i++) {
        value.vector[i] = read_float(reader);
    }
    return value;
}

static cw_value decode_bytes(cw_type_kind kind, cw_reader *reader) {
    cw_bytes bytes = cw_read_bytes(reader, cw_read_bounded(reader, UINT32_MAX));
    bool is_text = kind != CW_TYPE_BLOB && cw_is_utf8(bytes.data, bytes.size);
    if (kind == CW_TYPE_UNICODE && !is_text) {
        return refuse(reader);
    }
    return cw_value_of_bytes(is_text ? CW_VALUE_TEXT : CW_VALUE_BYTES, bytes.data, bytes.size);
}

static cw_value decode_entity(cw_reader *reader) {
    uint32_t id = cw_read_bounded(reader, INT32_MAX);
    return (cw_value){.kind = id ? CW_VALUE_ENTITY : CW_VALUE_NONE, .integer = id};
}

static cw_value decode_items(decoder *self, const cw_type *type, cw_value_kind kind, uint32_t first,
                             uint32_t count) {
    self->owed += count;
    if (self->depth >= CW_MAX_VALUE_DEPTH || self->owed > self->reader->left) {
        return refuse(self->reader);
    }
    cw_value value = cw_value_of_items(kind, count);
    self->depth++;
    for (uint32_t i = 0; i < count && !self->reader->failed; i++) {
        self->owed--;
        value.items[i] = decode(self, cw_item_type(type, first + i));
        if (kind == CW_VALUE_DICT && i % 2 == 0 && !cw_is_hashable(&value.items[i])) {
            cw_reader_fail(self->reader);
        }
    }
    self->depth--;
    if (kind == CW_VALUE_DICT && !self->reader->failed && cw_has_repeated_key(&value)) {
        cw_reader_fail(self->reader);
    }
    return value;
}

static cw_value decode_container(decoder *self, const cw_type *type, cw_value_kind kind) {
    uint32_t count = kind == CW_VALUE_RECORD ? type->field_count : type->size;
    if (!count) {
        count = cw_read_bounded(self->reader, kind == CW_VALUE_RECORD ? 0 : INT32_MAX);
    }
    return decode_items(self, type, kind, 0, kind == CW_VALUE_DICT ? count * 2 : count);
}

static bool tag_fits(const cw_type *type, uint8_t tag) {
    return type->kind == CW_TYPE_PYTHON ||
           (type->kind == CW_TYPE_PY_DICT && tag == CW_PY_TAG_DICT) ||
           (type->kind == CW_TYPE_PY_LIST && tag == CW_PY_TAG_LIST) ||
           (type->kind == CW_TYPE_PY_TUPLE && tag == CW_PY_TAG_TUPLE);
}

static cw_value decode_python(decoder *self, const cw_type *type) {
    cw_reader *reader = self->reader;
    uint8_t tag = cw_read_u8(reader);
    if (!tag_fits(type, tag)) {
        return refuse(reader);
    }
    switch (tag) {
    case CW_PY_TAG_NONE:
        return (cw_value){0};
    case CW_PY_TAG_FALSE:
    case CW_PY_TAG_TRUE:
        return (cw_value){.kind = CW_VALUE_BOOL, .integer = tag == CW_PY_TAG_TRUE};
    case CW_PY_TAG_INT:
        return integer_of(cw_read_signed(reader));
    case CW_PY_TAG_UINT:
        return unsigned_of(cw_read_varint(reader));
    case CW_PY_TAG_FLOAT:
        return decode_float(sizeof(double), reader);
    case CW_PY_TAG_TEXT:
        return decode_bytes(CW_TYPE_UNICODE, reader);
    case CW_PY_TAG_BYTES:
        return decode_bytes(CW_TYPE_BLOB, reader);
    case CW_PY_TAG_VECTOR2:
    case CW_PY_TAG_VECTOR3:
    case CW_PY_TAG_VECTOR4:
        return decode_vector(tag - CW_PY_TAG_VECTOR2 + 2, reader);
    case CW_PY_TAG_LIST:
        return decode_container(self, type, CW_VALUE_LIST);
    case CW_PY_TAG_TUPLE:
        return decode_container(self, type, CW_VALUE_TUPLE);
    case CW_PY_TAG_DICT:
        return decode_container(self, type, CW_VALUE_DICT);
    case CW_PY_TAG_ENTITY: {
        cw_value entity = decode_entity(reader);
        return entity.integer ? entity : refuse(reader);
    }
    default:
        return tag >= CW_PY_TAG_SMALL_INT ? integer_of(tag - CW_PY_TAG_SMALL_INT) : refuse(reader);
    }
}

/* After a failure the result is partly built, and still safe to free. */
static cw_value decode(decoder *self, const cw_type *type) {
    cw_reader *reader = self->reader;
    if (type->allows_none && !cw_read_bounded(reader, 1)) {
        return (cw_value){0};
    }
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
        return decode_integer(type, reader);
    case CW_TYPE_FLOAT:
        return decode_float(type->size, reader);
    case CW_TYPE_STRING:
    case CW_TYPE_UNICODE:
        return decode_bytes(type->kind, reader);
    case CW_TYPE_BLOB:
    case CW_TYPE_USER:
    case CW_TYPE_UDO_REF:
        return decode_bytes(CW_TYPE_BLOB, reader);
    case CW_TYPE_VECTOR:
        return decode_vector(type->size, reader);
    case CW_TYPE_MAILBOX:
        return decode_entity(reader);
    case CW_TYPE_ARRAY:
        return decode_container(self, type, CW_VALUE_LIST);
    case CW_TYPE_TUPLE:
        return decode_container(self, type, CW_VALUE_TUPLE);
    case CW_TYPE_FIXED_DICT:
        return decode_container(self, type, CW_VALUE_RECORD);
    default:
        return decode_python(self, type);
    }
}

static cw_value whole_or_none(cw_value value, const cw_reader *reader) {
    if (reader->failed) {
        cw_value_free(&value);
    }
    return value;
}

cw_value cw_value_decode(const cw_type *type, cw_reader *reader) {
    decoder self = {.reader = reader};
    return whole_or_none(decode(&self, type), reader);
}

cw_value cw_decode_items(const cw_type *container, uint32_t depth, uint32_t first, uint32_t count,
                         cw_reader *reader) {
    decoder self = {.reader = reader, .depth = depth};
    return whole_or_none(decode_items(&self, container, CW_VALUE_LIST, first, count), reader);
}
