#include "server/cluster/resume_key.h"

#include "common/wire/message.h"
#include "common/wire/world.pb-c.h"
#include "server/cluster/fields.h"

enum {
    ARENA_LIMIT = 16 * CW_MAX_REQUESTS_SIZE
};

cw_resume_key cw_resume_key_of(cw_bytes admission) {
    cw_arena arena = {.limit = ARENA_LIMIT};
    const Cw__Admission *read = cw_message_unpack(&cw__admission__descriptor, admission, &arena);
    cw_resume_key key = {0};
    if (read && read->secret_digest.len == sizeof key.digest) {
        memcpy(key.digest, read->secret_digest.data, sizeof key.digest);
        key.count = read->resume_count;
    }
    cw_arena_free(&arena);
    return key;
}

void cw_write_resume_key(cw_buffer *out, const cw_resume_key *key) {
    cw_write_bytes(out, key->digest, sizeof key->digest);
    cw_write_varint(out, key->count);
}

cw_resume_key cw_read_resume_key(cw_reader *reader) {
    cw_resume_key key = {0};
    cw_bytes digest = cw_read_bytes(reader, sizeof key.digest);
    if (!reader->failed) {
        memcpy(key.digest, digest.data, sizeof key.digest);
    }
    key.count = cw_read_id(reader);
    return key;
}
