/* The temporary entities that a client is owed, in the order of their numbers. */
#include "common/schema/codec.h"
#include "server/witness/internal.h"

struct cw_temporary {
    uint32_t references, type, size;
    cw_packed_motion motion;
    uint8_t changes[];
};

cw_temporary *cw_temporary_create(const cw_entity_type *type, const cw_motion *pose,
                                  const cw_value *values, cw_error *error) {
    cw_buffer changes = {0};
    for (uint32_t i = 0; i < type->property_count; i++) {
        const cw_property *property = &type->properties[i];
        if (property->flags & CW_TO_OTHER_CLIENTS && property->wire_index != CW_NOT_ON_WIRE) {
            cw_change_write(&changes, (cw_change){.property = property->wire_index});
            cw_value_encode(property->type, &values[i], &changes);
        }
    }
    cw_temporary *temporary = NULL;
    if (changes.size > CW_MAX_TEMPORARY_SIZE) {
        cw_fail(error, "the properties of a temporary %s take %zu bytes, and the limit is %d",
                type->name, changes.size, CW_MAX_TEMPORARY_SIZE);
    } else {
        temporary = cw_alloc(1, sizeof *temporary + changes.size);
        *temporary = (cw_temporary){1, type->index, (uint32_t)changes.size, cw_motion_pack(pose)};
        if (changes.size) {
            memcpy(temporary->changes, changes.data, changes.size);
        }
    }
    cw_buffer_free(&changes);
    return temporary;
}

void cw_temporary_release(cw_temporary *temporary) {
    if (!--temporary->references) {
        free(temporary);
    }
}

void cw_temporary_write(const cw_temporary *temporary, cw_buffer *out) {
    const cw_packed_motion *motion = &temporary->motion;
    cw_write_varint(out, temporary->type);
    cw_write_signed(out, motion->x);
    cw_write_signed(out, motion->z);
    cw_write_u8(out, motion->flags);
    cw_write_sized(out, (cw_bytes){motion->tail, motion->tail_size});
    cw_write_sized(out, (cw_bytes){temporary->changes, temporary->size});
}

cw_temporary *cw_temporary_read(const cw_schema *schema, cw_reader *reader) {
    uint32_t type = cw_read_bounded(reader, schema->type_count - 1);
    cw_packed_motion motion = {.x = (int32_t)cw_read_signed(reader)};
    motion.z = (int32_t)cw_read_signed(reader);
    motion.flags = cw_read_u8(reader);
    cw_bytes tail = cw_read_sized(reader);
    cw_bytes changes = cw_read_sized(reader);
    if (reader->failed || tail.size > sizeof motion.tail || changes.size > CW_MAX_TEMPORARY_SIZE) {
        cw_reader_fail(reader);
        return NULL;
    }
    motion.tail_size = (uint8_t)tail.size;
    memcpy(motion.tail, tail.data, tail.size);
    cw_temporary *temporary = cw_alloc(1, sizeof *temporary + changes.size);
    *temporary = (cw_temporary){1, type, (uint32_t)changes.size, motion};
    memcpy(temporary->changes, changes.data, changes.size);
    return temporary;
}

static uint32_t span_of(const cw_temporaries *debts) {
    return debts->list.count - debts->first;
}

/* NULL once it is settled. */
static cw_owed_temporary *find(const cw_temporaries *debts, uint32_t number) {
    uint32_t age = debts->next_number - number;
    if (!age || age > span_of(debts)) {
        return NULL;
    }
    cw_owed_temporary *owed = &debts->list.items[debts->list.count - age];
    return owed->temporary ? owed : NULL;
}

static void settle(cw_temporaries *debts, cw_owed_temporary *owed) {
    cw_temporary_release(owed->temporary);
    owed->temporary = NULL;
    while (span_of(debts) && !debts->list.items[debts->first].temporary) {
        debts->first++;
    }
    if (debts->first >= span_of(debts)) {
        debts->list.count -= debts->first;
        memmove(debts->list.items, debts->list.items + debts->first,
                debts->list.count * sizeof *debts->list.items);
        debts->first = 0;
    }
    if (debts->unsent > span_of(debts)) {
        debts->unsent = span_of(debts);
    }
}

static void give_up_oldest(cw_witness *witness) {
    cw_temporaries *debts = &witness->temporaries;
    witness->replicator->stats.temporaries_given_up++;
    settle(debts, &debts->list.items[debts->first]);
}

void cw_witness_owe_temporary(cw_witness *witness, cw_temporary *temporary) {
    cw_temporaries *debts = &witness->temporaries;
    if (span_of(debts) == CW_TEMPORARY_WINDOW) {
        give_up_oldest(witness);
    }
    temporary->references++;
    cw_array_push(&debts->list,
                  (cw_owed_temporary){temporary, (uint32_t)witness->replicator->tick});
    debts->next_number++;
    debts->unsent++;
    witness->replicator->stats.temporaries++;
}

void cw_temporaries_expire(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    const cw_temporaries *debts = &witness->temporaries;
    while (span_of(debts)) {
        uint32_t age = (uint32_t)replicator->tick - debts->list.items[debts->first].tick;
        if (age * replicator->seconds_per_tick <= CW_TEMPORARY_PATIENCE_SECONDS) {
            break;
        }
        give_up_oldest(witness);
    }
}

void cw_temporaries_clear(cw_witness *witness) {
    cw_temporaries *debts = &witness->temporaries;
    while (span_of(debts)) {
        settle(debts, &debts->list.items[debts->first]);
    }
    cw_array_free(&debts->list);
    cw_array_free(&debts->lost);
}

static const cw_owed_temporary *take_next(cw_temporaries *debts, uint32_t *number) {
    const cw_owed_temporary *owed = NULL;
    while (!owed && (debts->lost.count || debts->unsent)) {
        *number =
            debts->lost.count ? cw_array_pop(&debts->lost) : debts->next_number - debts->unsent--;
        owed = find(debts, *number);
    }
    return owed;
}

bool cw_temporaries_next(cw_witness *witness, cw_record *record) {
    /* The client must know which space they are in. */
    if (!witness->knows_player || witness->owes_space) {
        return false;
    }
    uint32_t number = 0;
    const cw_owed_temporary *owed = take_next(&witness->temporaries, &number);
    if (owed) {
        const cw_temporary *temporary = owed->temporary;
        *record = (cw_record){.kind = CW_RECORD_TEMPORARY,
                              .number = number,
                              .wire_type = witness->wire_types[temporary->type],
                              .has_motion = true,
                              .packed_motion = &temporary->motion,
                              .has_values = temporary->size > 0,
                              .changes = {temporary->changes, temporary->size}};
    }
    return owed != NULL;
}

void cw_temporaries_delivered(cw_witness *witness, uint32_t number) {
    cw_owed_temporary *owed = find(&witness->temporaries, number);
    if (owed) {
        settle(&witness->temporaries, owed);
    }
}

void cw_temporaries_lost(cw_witness *witness, uint32_t number) {
    if (find(&witness->temporaries, number)) {
        cw_array_push(&witness->temporaries.lost, number);
    }
}

bool cw_temporaries_are_settled(const cw_witness *witness, uint32_t next_number) {
    const cw_temporaries *debts = &witness->temporaries;
    return span_of(debts) <= debts->next_number - next_number;
}
