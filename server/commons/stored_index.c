/* Each stored entity has two facts: its database id by its id, and its id and type by that. */
#include "server/commons/stored_index.h"

typedef enum direction {
    BY_ENTITY,
    BY_ROW,
} direction;

static cw_topic topic_of(direction by, cw_role role, int64_t number) {
    static const uint8_t keys[][2] = {{0, 1}, {2, 3}};
    return (cw_topic){CW_TABLE_STORED, (uint32_t)number, {&keys[by][role == CW_ROLE_BASE], 1}};
}

static int64_t row_of(void *almanac, cw_mailbox entity) {
    return (int64_t)cw_almanac_read_number(almanac, topic_of(BY_ENTITY, entity.role, entity.id));
}

static cw_mailbox entity_of(void *almanac, int64_t database_id, cw_role role) {
    uint64_t both = cw_almanac_read_number(almanac, topic_of(BY_ROW, role, database_id));
    return (cw_mailbox){(uint32_t)both, (uint32_t)(both >> 32), role};
}

static void tell(void *almanac, cw_mailbox entity, int64_t database_id, bool has_row) {
    cw_topic by_entity = topic_of(BY_ENTITY, entity.role, entity.id);
    cw_topic by_row = topic_of(BY_ROW, entity.role, database_id);
    if (has_row) {
        cw_almanac_assert_number(almanac, by_entity, (uint64_t)database_id);
        cw_almanac_assert_number(almanac, by_row, (uint64_t)entity.type << 32 | entity.id);
        return;
    }
    cw_almanac_write(almanac, by_entity, NULL);
    uint32_t holder = entity_of(almanac, database_id, entity.role).id;
    if (!holder || holder == entity.id) {
        cw_almanac_write(almanac, by_row, NULL);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CW_MAX_VALUE_DEPTH deep */
static bool may_hold_mailbox(const cw_type *type) {
    bool may = (type->kind >= CW_TYPE_PYTHON && type->kind <= CW_TYPE_MAILBOX) ||
               (type->element && may_hold_mailbox(type->element));
    for (uint32_t i = 0; !may && i < type->field_count; i++) {
        may = may_hold_mailbox(type->fields[i].type);
    }
    return may;
}

cw_other_keepers cw_stored_index_of(cw_almanac *almanac, const cw_schema *schema) {
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const cw_entity_type *type = &schema->types[i];
        for (uint32_t k = 0; k < type->property_count; k++) {
            if (type->properties[k].is_persistent && may_hold_mailbox(type->properties[k].type)) {
                return (cw_other_keepers){almanac, tell, row_of, entity_of};
            }
        }
    }
    return (cw_other_keepers){0};
}
