/* A mailbox names one part of an entity. As a value it is a CW_VALUE_ENTITY whose `count` holds the
 * type and the role. Clients and the store get only the id, and give a `count` of 0. */
#pragma once

#include "common/core/buffer.h"
#include "common/schema/schema.h"

typedef struct cw_mailbox {
    uint32_t id, type;
    cw_role role;
} cw_mailbox;
typedef CW_ARRAY(cw_mailbox) cw_mailbox_array;

static inline cw_value cw_value_of_mailbox(cw_mailbox mailbox) {
    return (cw_value){.kind = CW_VALUE_ENTITY,
                      .count = 1 + mailbox.type * CW_ROLE_COUNT + mailbox.role,
                      .integer = mailbox.id};
}

/* Its `count` must not be 0. */
static inline cw_mailbox cw_mailbox_of_value(const cw_value *value) {
    return (cw_mailbox){(uint32_t)value->integer, (value->count - 1) / CW_ROLE_COUNT,
                        (value->count - 1) % CW_ROLE_COUNT};
}

/* A value as it is carried between roles: its encoding, and then what that omits of its mailboxes.
 */
void cw_write_carried(cw_buffer *out, const cw_type *type, const cw_value *value);
cw_value cw_read_carried(cw_reader *reader, const cw_type *type);
