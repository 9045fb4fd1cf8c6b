#include "common/wire/record.h"

#include "common/wire/whereabouts.h"

enum {
    KIND_MASK = 7,
    HAS_OWNER = 1 << 3,
    HAS_MOTION = 1 << 4,
    HAS_VALUES = 1 << 5,
    HAS_CALLS = 1 << 6,
    HAS_CHECKSUM = 1 << 7,
};

static bool has_alias(cw_record_kind kind) {
    return kind <= CW_RECORD_RETURN;
}

static bool has_type(cw_record_kind kind) {
    return kind == CW_RECORD_ENTER || kind == CW_RECORD_TEMPORARY;
}

static uint8_t flags_of(const cw_record *record) {
    return (uint8_t)(record->kind | (record->has_owner ? HAS_OWNER : 0) |
                     (record->has_motion ? HAS_MOTION : 0) | (record->has_values ? HAS_VALUES : 0) |
                     (record->calls.size ? HAS_CALLS : 0) |
                     (record->has_checksum ? HAS_CHECKSUM : 0));
}

void cw_record_write(cw_buffer *out, const cw_record *record, cw_anchor anchor) {
    cw_write_u8(out, flags_of(record));
    if (record->kind == CW_RECORD_TEMPORARY) {
        cw_write_varint(out, record->number);
    } else if (record->kind != CW_RECORD_UPDATE) {
        cw_write_varint(out, record->id);
    }
    if (has_alias(record->kind)) {
        cw_write_varint(out, record->alias);
    }
    if (has_type(record->kind)) {
        cw_write_varint(out, record->wire_type);
    }
    if (record->has_owner) {
        cw_write_varint(out, (uint64_t)record->space << 1 | (record->whereabouts.size > 0));
        if (record->whereabouts.size) {
            cw_write_sized(out, record->whereabouts);
        }
        cw_write_varint(out, record->correction);
    }
    if (record->has_motion) {
        cw_motion_write(out, record->packed_motion, anchor);
    }
    if (record->has_values) {
        cw_write_varint(out, record->version);
        cw_write_sized(out, record->changes);
    }
    if (record->calls.size) {
        cw_write_sized(out, record->calls);
    }
    if (record->has_checksum) {
        cw_write_fixed(out, record->checksum, 4);
        cw_write_sized(out, record->checked);
    }
}

static void read_subject(cw_reader *reader, cw_record *record, unsigned kind) {
    if (kind > CW_RECORD_TEMPORARY) {
        cw_reader_fail(reader);
        return;
    }
    record->kind = (cw_record_kind)kind;
    if (record->kind == CW_RECORD_TEMPORARY) {
        record->number = cw_read_bounded(reader, UINT32_MAX);
    } else if (record->kind != CW_RECORD_UPDATE) {
        record->id = cw_read_bounded(reader, INT32_MAX);
        if (!record->id) {
            cw_reader_fail(reader);
        }
    }
    if (has_alias(record->kind)) {
        record->alias = cw_read_bounded(reader, CW_MAX_ALIAS);
    }
    if (has_type(record->kind)) {
        record->wire_type = cw_read_bounded(reader, UINT32_MAX);
    }
}

static void read_space(cw_reader *reader, cw_record *record) {
    uint32_t head = cw_read_bounded(reader, UINT32_MAX);
    record->space = head >> 1;
    if (head & 1) {
        record->whereabouts = cw_read_sized(reader);
        if (!cw_whereabouts_read(record->whereabouts, &(cw_whereabouts){0})) {
            cw_reader_fail(reader);
        }
    }
}

cw_record cw_record_read(cw_reader *reader, cw_anchor anchor) {
    unsigned flags = cw_read_u8(reader);
    cw_record record = {
        .has_owner = flags & HAS_OWNER,
        .has_motion = flags & HAS_MOTION,
        .has_values = flags & HAS_VALUES,
        .has_checksum = flags & HAS_CHECKSUM,
    };
    read_subject(reader, &record, flags & KIND_MASK);
    if (record.has_owner) {
        read_space(reader, &record);
        record.correction = cw_read_bounded(reader, UINT32_MAX);
    }
    if (record.has_motion) {
        record.motion = cw_motion_read(reader, anchor);
    }
    if (record.has_values) {
        record.version = cw_read_bounded(reader, UINT32_MAX);
        record.changes = cw_read_sized(reader);
    }
    if (flags & HAS_CALLS) {
        record.calls = cw_read_sized(reader);
    }
    if (record.has_checksum) {
        record.checksum = (uint32_t)cw_read_fixed(reader, 4);
        record.checked = cw_read_sized(reader);
    }
    return record;
}

void cw_change_write(cw_buffer *out, cw_change change) {
    cw_write_varint(out, (uint64_t)change.property << 1 | change.is_edit);
    if (change.is_edit) {
        cw_write_varint(out, change.age);
    }
}

cw_change cw_change_read(cw_reader *reader) {
    uint32_t head = cw_read_bounded(reader, UINT32_MAX);
    cw_change change = {.property = head >> 1, .is_edit = head & 1};
    change.age = change.is_edit ? cw_read_bounded(reader, INT32_MAX) : 0;
    return change;
}

void cw_call_write(cw_buffer *out, cw_call call) {
    cw_write_varint(out, call.number);
    cw_write_varint(out, call.method);
    cw_write_sized(out, call.arguments);
}

cw_call cw_call_read(cw_reader *reader) {
    cw_call call;
    call.number = cw_read_bounded(reader, UINT32_MAX);
    call.method = cw_read_bounded(reader, UINT32_MAX);
    call.arguments = cw_read_sized(reader);
    return call;
}

/* FNV-1a, started from the index so that two properties cannot swap values unnoticed. */
uint32_t cw_value_checksum(uint32_t wire_index, cw_bytes encoded_value) {
    const uint32_t prime = 16777619;
    uint32_t hash = (UINT32_C(2166136261) ^ wire_index) * prime;
    for (size_t i = 0; i < encoded_value.size; i++) {
        hash = (hash ^ encoded_value.data[i]) * prime;
    }
    return hash;
}
