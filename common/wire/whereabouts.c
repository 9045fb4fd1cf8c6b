#include "common/wire/whereabouts.h"

#define CENTIMETRES 100.0
enum {
    MOST_CENTIMETRES = 10000 * 100,
    MOST_SKILL = 255,
    IS_DEATHMATCH = 1 << 0,
    HAS_CLIENT_ONLY = 1 << 1,
};

static void write_level(cw_buffer *out, const cw_whereabouts *whereabouts) {
    cw_write_sized(out, whereabouts->level);
    if (!whereabouts->level.size) {
        return;
    }
    uint64_t units = 0;
    memcpy(&units, &whereabouts->options.units_per_metre, sizeof units);
    cw_write_bytes(out, whereabouts->digest, sizeof whereabouts->digest);
    cw_write_fixed(out, units, sizeof units);
    cw_write_varint(out, whereabouts->options.game);
    cw_write_varint(out, whereabouts->skill);
    cw_write_varint(out, (whereabouts->is_deathmatch ? IS_DEATHMATCH : 0) |
                             (whereabouts->has_client_only ? HAS_CLIENT_ONLY : 0));
}

void cw_whereabouts_write(cw_buffer *out, const cw_whereabouts *whereabouts) {
    cw_write_varint(out, (uint64_t)llround(whereabouts->radius * CENTIMETRES));
    cw_write_varint(out, (uint64_t)llround(whereabouts->margin * CENTIMETRES));
    if (whereabouts->level.size || whereabouts->space_data.size) {
        write_level(out, whereabouts);
    }
    if (whereabouts->space_data.size) {
        cw_write_sized(out, whereabouts->space_data);
    }
}

static bool read_space_data(cw_reader *reader, cw_whereabouts *out) {
    out->space_data = cw_read_sized(reader);
    cw_reader pairs = cw_reader_of(out->space_data);
    for (cw_bytes key, value; cw_space_data_next(&pairs, &key, &value);) {
    }
    return !pairs.failed && out->space_data.size && out->space_data.size <= CW_MAX_SPACE_DATA_SIZE;
}

static bool read_level(cw_reader *reader, cw_whereabouts *out) {
    out->level = cw_read_sized(reader);
    if (!out->level.size) {
        return reader->left; /* the empty name only holds the place before the data */
    }
    for (size_t i = 0; i < sizeof out->digest; i++) {
        out->digest[i] = cw_read_u8(reader);
    }
    uint64_t units = cw_read_fixed(reader, sizeof units);
    memcpy(&out->options.units_per_metre, &units, sizeof units);
    out->options.game = (cw_game)cw_read_bounded(reader, CW_GAME_QUAKE3);
    out->skill = cw_read_bounded(reader, MOST_SKILL);
    uint32_t flags = cw_read_bounded(reader, IS_DEATHMATCH | HAS_CLIENT_ONLY);
    out->is_deathmatch = flags & IS_DEATHMATCH;
    out->has_client_only = flags & HAS_CLIENT_ONLY;
    return out->level.size <= CW_MAX_LEVEL_NAME_SIZE && isnormal(out->options.units_per_metre) &&
           out->options.units_per_metre > 0;
}

bool cw_whereabouts_read(cw_bytes bytes, cw_whereabouts *whereabouts) {
    cw_reader reader = cw_reader_of(bytes);
    *whereabouts = (cw_whereabouts){0};
    whereabouts->radius = cw_read_bounded(&reader, MOST_CENTIMETRES) / CENTIMETRES;
    whereabouts->margin = cw_read_bounded(&reader, MOST_CENTIMETRES) / CENTIMETRES;
    return (!reader.left || read_level(&reader, whereabouts)) &&
           (!reader.left || read_space_data(&reader, whereabouts)) && !reader.failed &&
           !reader.left;
}
