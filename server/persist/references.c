/* Values as they are stored. An entity's id means nothing in another run, so a mailbox is stored as
 * its entity's database id, which is never used again, and with the part that it names. */
#include "server/persist/internal.h"

enum {
    PART_BITS = 2,
    PART_MASK = (1 << PART_BITS) - 1,
    MOST_REFERRED_ID = INT32_MAX >> PART_BITS,
};

static bool is_left_out(const cw_type *type, const cw_value *value, uint32_t index) {
    return value->kind == CW_VALUE_RECORD && !type->fields[index].is_persistent;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static bool is_stored_as_it_is(const cw_type *type, const cw_value *value) {
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        const cw_value *item = &value->items[i];
        if (is_left_out(type, value, i) ||
            (item->kind >= CW_VALUE_LIST && !is_stored_as_it_is(cw_item_type(type, i), item))) {
            return false;
        }
    }
    return value->kind != CW_VALUE_ENTITY;
}

static cw_mailbox own_part(const cw_keeper *keeper, const cw_replica *replica) {
    return (cw_mailbox){replica->id, replica->type->index, keeper->config.role};
}

void cw_tell_other_keepers(const cw_keeper *keeper, const cw_replica *replica, bool has_row) {
    int64_t id = cw_row_of(keeper, replica)->claim.id;
    if (keeper->others.context && id > 0 && id <= MOST_REFERRED_ID) {
        keeper->others.tell(keeper->others.context, own_part(keeper, replica), id, has_row);
    }
}

static int64_t row_of(const cw_keeper *keeper, uint32_t entity) {
    const cw_other_keepers *others = &keeper->others;
    uint32_t index = cw_id_map_get(&keeper->row_of_entity, entity);
    if (index != CW_NOT_FOUND) {
        return keeper->rows.items[index].claim.id;
    }
    cw_mailbox part = {.id = entity, .role = keeper->config.role};
    return others->context ? others->row_of(others->context, part) : 0;
}

static cw_mailbox entity_of(const cw_keeper *keeper, int64_t database_id) {
    const cw_other_keepers *others = &keeper->others;
    const cw_replica *replica = cw_keeper_find(keeper, database_id);
    if (replica) {
        return own_part(keeper, replica);
    }
    return others->context ? others->entity_of(others->context, database_id, keeper->config.role)
                           : (cw_mailbox){0};
}

static cw_value stored_reference(const cw_keeper *keeper, const cw_value *mailbox) {
    int64_t id = row_of(keeper, (uint32_t)mailbox->integer);
    if (!id || id > MOST_REFERRED_ID) {
        return (cw_value){0};
    }
    cw_role role = mailbox->count ? cw_mailbox_of_value(mailbox).role : keeper->config.role;
    return (cw_value){.kind = CW_VALUE_ENTITY, .integer = id << PART_BITS | role};
}

static cw_value live_reference(const cw_keeper *keeper, const cw_value *stored) {
    cw_mailbox mailbox = entity_of(keeper, stored->integer >> PART_BITS);
    mailbox.role = stored->integer & PART_MASK;
    return mailbox.id && mailbox.role < CW_ROLE_COUNT ? cw_value_of_mailbox(mailbox)
                                                      : (cw_value){0};
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static void make_storable(const cw_keeper *keeper, const cw_type *type, cw_value *value) {
    if (value->kind == CW_VALUE_ENTITY) {
        *value = stored_reference(keeper, value);
    }
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        if (is_left_out(type, value, i)) {
            cw_value_free(&value->items[i]);
            value->items[i] = cw_value_default(cw_item_type(type, i));
        } else {
            make_storable(keeper, cw_item_type(type, i), &value->items[i]);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static void make_live(const cw_keeper *keeper, cw_value *value) {
    if (value->kind == CW_VALUE_ENTITY) {
        *value = live_reference(keeper, value);
    }
    for (uint32_t i = 0; cw_value_has_items(value) && i < value->count; i++) {
        make_live(keeper, &value->items[i]);
    }
}

void cw_write_stored_value(const cw_keeper *keeper, const cw_type *type, const cw_value *value,
                           cw_buffer *out) {
    if (is_stored_as_it_is(type, value)) {
        cw_value_encode(type, value, out);
        return;
    }
    cw_value storable = cw_value_copy(value);
    make_storable(keeper, type, &storable);
    cw_value_encode(type, &storable, out);
    cw_value_free(&storable);
}

void cw_keeper_write_part(cw_keeper *keeper, const cw_entity_type *type, cw_role role,
                          cw_bytes state, const cw_value *values, cw_buffer *out) {
    cw_write_sized(out, state);
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (cw_part_holds(role, &type->properties[i])) {
            cw_write_stored_value(keeper, type->properties[i].type, &values[i], out);
        }
    }
}

bool cw_keeper_read_part(const cw_keeper *keeper, const cw_entity_type *type, cw_role role,
                         cw_bytes part, cw_bytes *state, cw_value *values) {
    if (!cw_part_read(type, role, part, state, values)) {
        return false;
    }
    for (uint32_t i = 0; part.size && i < type->property_count; i++) {
        if (cw_part_holds(role, &type->properties[i])) {
            make_live(keeper, &values[i]);
        }
    }
    return true;
}

static bool are_stored_alike(const cw_keeper *keeper, const cw_type *type, const cw_value *a,
                             const cw_value *b) {
    cw_buffer both = {0};
    cw_write_stored_value(keeper, type, a, &both);
    size_t size = both.size;
    cw_write_stored_value(keeper, type, b, &both);
    bool are_alike = both.size == 2 * size && (!size || !memcmp(both.data, both.data + size, size));
    cw_buffer_free(&both);
    return are_alike;
}

/* A stored value lacks the fields and references that cannot be stored, so it is the last resort.
 */
bool cw_keeper_read_newer(const cw_keeper *keeper, const cw_replica *replica, cw_bytes part,
                          cw_value *values) {
    const cw_entity_type *type = replica->type;
    cw_bytes state;
    if (!cw_keeper_read_part(keeper, type, keeper->config.role, part, &state, values)) {
        return false;
    }
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_value *own = &replica->properties[i].value;
        if (!part.size || !cw_part_holds(keeper->config.role, &type->properties[i]) ||
            are_stored_alike(keeper, type->properties[i].type, own, &values[i])) {
            cw_value_free(&values[i]);
            values[i] = cw_value_copy(own);
        }
    }
    return true;
}
