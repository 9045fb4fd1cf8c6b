#include "server/base/pack.h"

#include "server/base/internal.h"
#include "server/witness/tape.h"

static void tape_status(cw_tape tape, cw_base_entity *entity) {
    bool *flags[] = {&entity->is_proxy, &entity->is_losing_cell, &entity->is_doomed};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    CW_TAPE_SMALL(tape, entity->cell, CW_CELL_PRESENT);
}

void cw_base_entity_pack(const cw_base_entity *entity, cw_buffer *out) {
    const cw_entity_type *type = entity->replica->type;
    cw_base_entity copy = *entity;
    cw_write_varint(out, type->index);
    tape_status((cw_tape){.out = out}, &copy);
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (type->properties[i].flags & CW_ON_BASE) {
            cw_write_carried(out, type->properties[i].type, &entity->replica->properties[i].value);
        }
    }
    cw_logins_write(entity, out);
    cw_base_write_timers(entity, out);
}

cw_base_entity *cw_base_entity_unpack(cw_base *base, uint32_t id, cw_reader *reader) {
    const cw_schema *schema = base->config.schema;
    uint64_t index = cw_read_varint(reader);
    if (reader->failed || index >= schema->type_count || cw_base_find(base, id)) {
        return NULL;
    }
    const cw_entity_type *type = &schema->types[index];
    cw_base_entity *entity = cw_base_add(base, id, type, false);
    tape_status((cw_tape){.in = reader}, entity);
    for (uint32_t i = 0; i < type->property_count && !reader->failed; i++) {
        if (type->properties[i].flags & CW_ON_BASE) {
            cw_value value = cw_read_carried(reader, type->properties[i].type);
            if (!reader->failed) {
                cw_replica_set(entity->replica, i, &value, NULL);
            }
            cw_value_free(&value);
        }
    }
    cw_logins_read(entity, reader);
    cw_base_read_timers(entity, reader);
    return entity;
}
