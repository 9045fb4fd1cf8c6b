/* The format: a version, a flag, the instance, the run or else the level, a position and a
 * direction. */
#include "server/persist/place.h"

#include "common/wire/record.h"

enum {
    PLACE_VERSION = 1
};

cw_era cw_era_of(uint64_t run, const char *level) {
    return (cw_era){run, cw_value_checksum(0, cw_bytes_of_text(level))};
}

static void write_double(cw_buffer *out, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

static void write_float(cw_buffer *out, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    cw_write_fixed(out, bits, sizeof bits);
}

void cw_place_write(const cw_place *place, cw_era era, cw_buffer *out) {
    cw_write_u8(out, PLACE_VERSION);
    cw_write_u8(out, place->is_planned);
    cw_write_varint(out, place->instance);
    cw_write_varint(out, place->instance ? era.run : era.level);
    write_double(out, place->position.x);
    write_double(out, place->position.y);
    write_double(out, place->position.z);
    write_float(out, place->direction.roll);
    write_float(out, place->direction.pitch);
    write_float(out, place->direction.yaw);
}

static double read_coordinate(cw_reader *reader) {
    uint64_t bits = cw_read_fixed(reader, sizeof bits);
    double number;
    memcpy(&number, &bits, sizeof number);
    if (!(fabs(number) <= CW_MAX_COORDINATE)) {
        cw_reader_fail(reader);
    }
    return number;
}

static float read_angle(cw_reader *reader) {
    uint32_t bits = (uint32_t)cw_read_fixed(reader, sizeof bits);
    float number;
    memcpy(&number, &bits, sizeof number);
    if (!isfinite(number)) {
        cw_reader_fail(reader);
    }
    return number;
}

cw_place_status cw_place_read(cw_bytes state, cw_era era, cw_place *place) {
    cw_reader reader = cw_reader_of(state);
    uint8_t version = cw_read_u8(&reader);
    place->is_planned = cw_read_u8(&reader);
    place->instance = cw_read_bounded(&reader, INT32_MAX);
    uint64_t mark = cw_read_varint(&reader);
    place->position.x = read_coordinate(&reader);
    place->position.y = read_coordinate(&reader);
    place->position.z = read_coordinate(&reader);
    place->direction.roll = read_angle(&reader);
    place->direction.pitch = read_angle(&reader);
    place->direction.yaw = read_angle(&reader);
    if (reader.failed || version != PLACE_VERSION) {
        return CW_PLACE_NONE;
    }
    bool is_known = mark == (place->instance ? era.run : era.level);
    return is_known ? CW_PLACE_KNOWN : CW_PLACE_GONE;
}
