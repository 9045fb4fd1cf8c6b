/* Sending entities to the store: whole when that is asked for, and otherwise only what changed. */
#include "server/persist/internal.h"

#include <sodium.h>

/* Rows are fetched from memory this many changes before their replicas, and those before use. */
#define LOOK_AHEAD 8

/* How a patch numbers the fields of a part. */
enum {
    END_OF_RECORD,
    STATE_FIELD,
    FIRST_PROPERTY_FIELD,
};

static cw_bytes state_of(cw_keeper *keeper, const cw_replica *replica) {
    keeper->scratch.size = 0;
    if (keeper->config.write_state) {
        keeper->config.write_state(keeper->config.context, replica, &keeper->scratch);
    }
    return cw_buffer_bytes(&keeper->scratch);
}

cw_parts cw_parts_of(cw_keeper *keeper, cw_replica *replica) {
    const cw_keeper_config *config = &keeper->config;
    const cw_entity_type *type = replica->type;
    cw_parts parts = {0};
    if (config->write_cell_part) {
        cw_row_of(keeper, replica)->cell_digest = 0;
        parts.lacks_cell_part =
            !config->write_cell_part(config->context, replica, &parts.of[CW_ROLE_CELL]);
    }
    cw_value *views = cw_alloc(type->property_count, sizeof *views);
    for (uint32_t i = 0; i < type->property_count; i++) {
        views[i] = replica->properties[i].value;
    }
    cw_keeper_write_part(keeper, type, config->role, state_of(keeper, replica), views,
                         &parts.of[config->role]);
    free(views);
    return parts;
}

void cw_parts_free(cw_parts *parts) {
    for (cw_role role = 0; role < CW_ROLE_COUNT; role++) {
        cw_buffer_free(&parts->of[role]);
    }
}

cw_store_message cw_row_request(const cw_keeper *keeper, cw_store_kind kind, uint32_t type,
                                cw_claim claim, const cw_parts *parts) {
    cw_store_message request = {.kind = kind,
                                .port = cw_keeper_port(keeper),
                                .id = claim.id,
                                .epoch = claim.epoch,
                                .type = type};
    for (cw_role role = 0; parts && role < CW_ROLE_COUNT; role++) {
        request.parts[role] = cw_buffer_bytes(&parts->of[role]);
    }
    return request;
}

void cw_send_row_request(cw_keeper *keeper, const cw_store_message *request) {
    keeper->has_sent = true;
    cw_store_send(keeper->config.store, request);
}

void cw_mark_saved(cw_replica *replica) {
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        replica->properties[i].is_unsaved = false;
    }
    replica->is_place_saved = replica->row != CW_NO_ROW;
}

static cw_store_message request_for(const cw_keeper *keeper, cw_store_kind kind,
                                    const cw_replica *replica, const cw_parts *parts) {
    return cw_row_request(keeper, kind, replica->type->index, cw_row_of(keeper, replica)->claim,
                          parts);
}

bool cw_keeper_write(cw_keeper *keeper, cw_replica *replica, uint64_t ticket,
                     cw_auto_load auto_load, cw_bytes name) {
    cw_store *store = keeper->config.store;
    bool is_new = replica->row == CW_NO_ROW;
    if (is_new) {
        cw_keeper_adopt(keeper, replica,
                        (cw_claim){.id = cw_store_new_id(store), .epoch = CW_STORE_FIRST_EPOCH});
    }
    cw_claim claim = cw_row_of(keeper, replica)->claim;
    cw_parts parts = cw_parts_of(keeper, replica);
    cw_store_message request = cw_row_request(keeper, is_new ? CW_STORE_CREATE : CW_STORE_WRITE,
                                              replica->type->index, claim, &parts);
    request.ticket = ticket;
    request.auto_load = auto_load;
    request.name = is_new ? name : (cw_bytes){0};
    cw_send_row_request(keeper, &request);
    cw_parts_free(&parts);
    cw_mark_saved(replica);
    return !parts.lacks_cell_part;
}

static uint64_t digest_of(const cw_buffer *part) {
    uint64_t words[crypto_generichash_BYTES_MIN / sizeof(uint64_t)];
    crypto_generichash((uint8_t *)words, sizeof words, part->data, part->size, NULL, 0);
    return words[0] | 1;
}

bool cw_keeper_refresh_cell_part(cw_keeper *keeper, cw_replica *replica) {
    const cw_keeper_config *config = &keeper->config;
    int64_t id = cw_row_of(keeper, replica)->claim.id;
    if (!id || !config->write_cell_part) {
        return true;
    }
    cw_parts parts = {0};
    cw_buffer *part = &parts.of[CW_ROLE_CELL];
    bool is_written = config->write_cell_part(config->context, replica, part);
    replica = is_written && part->size ? cw_keeper_find(keeper, id) : NULL;
    uint64_t digest = replica ? digest_of(part) : 0;
    if (replica && cw_row_of(keeper, replica)->cell_digest != digest) {
        cw_row_of(keeper, replica)->cell_digest = digest;
        cw_store_message request = request_for(keeper, CW_STORE_WRITE, replica, &parts);
        cw_send_row_request(keeper, &request);
    }
    cw_parts_free(&parts);
    return is_written;
}

void cw_keeper_delete(cw_keeper *keeper, cw_replica *replica, uint64_t ticket) {
    const cw_row *row = cw_row_of(keeper, replica);
    if (row->member) {
        keeper->members.items[row->member - 1].is_deleted = true;
        return;
    }
    cw_store_message request = request_for(keeper, CW_STORE_DELETE, replica, NULL);
    request.ticket = ticket;
    cw_send_row_request(keeper, &request);
    cw_keeper_forget(keeper, replica);
}

void cw_keeper_release(cw_keeper *keeper, cw_replica *replica) {
    if (replica->row == CW_NO_ROW) {
        return;
    }
    cw_row row = *cw_row_of(keeper, replica);
    if (row.member) {
        cw_keep_remains(keeper, replica);
    } else {
        cw_parts parts = row.skips_last_write ? (cw_parts){0} : cw_parts_of(keeper, replica);
        cw_store_message request = cw_row_request(keeper, cw_last_write_kind(row.claim),
                                                  replica->type->index, row.claim, &parts);
        cw_send_row_request(keeper, &request);
        cw_parts_free(&parts);
    }
    cw_keeper_forget(keeper, replica);
}

static void start_record(cw_buffer *patch, const cw_row *row) {
    if (patch->size) {
        cw_write_u8(patch, END_OF_RECORD);
    }
    cw_write_varint(patch, (uint64_t)row->claim.id);
    cw_write_varint(patch, (uint64_t)row->claim.epoch);
    cw_write_varint(patch, row->replica->type->index);
}

static void patch_place(cw_keeper *keeper, cw_replica *replica) {
    replica->is_place_saved = true;
    cw_write_u8(&keeper->patch, STATE_FIELD);
    cw_write_sized(&keeper->patch, state_of(keeper, replica));
}

static void patch_property(cw_keeper *keeper, const cw_property *property,
                           const cw_stored_value *stored) {
    cw_write_varint(&keeper->patch, FIRST_PROPERTY_FIELD + property->index);
    if (stored->value.kind < CW_VALUE_LIST) {
        cw_write_varint(&keeper->patch, stored->size);
        cw_value_encode(property->type, &stored->value, &keeper->patch);
        return;
    }
    keeper->scratch.size = 0;
    cw_write_stored_value(keeper, property->type, &stored->value, &keeper->scratch);
    cw_write_sized(&keeper->patch, cw_buffer_bytes(&keeper->scratch));
}

static void send_patch(cw_keeper *keeper) {
    if (keeper->patch.size) {
        cw_write_u8(&keeper->patch, END_OF_RECORD);
        cw_store_send(keeper->config.store,
                      &(cw_store_message){.kind = CW_STORE_PATCH,
                                          .port = cw_keeper_port(keeper),
                                          .data = cw_buffer_bytes(&keeper->patch)});
    }
}

void cw_keeper_pass_on(cw_keeper *keeper, cw_replica *replica, uint32_t member) {
    const cw_row *row = cw_row_of(keeper, replica);
    keeper->patch.size = 0;
    start_record(&keeper->patch, row);
    patch_place(keeper, replica);
    for (uint32_t i = 0; i < replica->type->property_count; i++) {
        const cw_property *property = &replica->type->properties[i];
        if (replica->properties[i].is_unsaved && cw_part_holds(keeper->config.role, property)) {
            patch_property(keeper, property, &replica->properties[i]);
        }
    }
    cw_mark_saved(replica);
    send_patch(keeper);
    keeper->has_sent = true;
    if (!row->claim.is_borrowed) {
        cw_store_message request = request_for(keeper, CW_STORE_ASSIGN, replica, NULL);
        request.holder = member;
        cw_store_send(keeper->config.store, &request);
    }
}

static void look_ahead(const cw_keeper *keeper, const cw_unsaved *change) {
    __builtin_prefetch(&keeper->rows.items[change[2 * LOOK_AHEAD].row]);
    const cw_replica *soon = keeper->rows.items[change[LOOK_AHEAD].row].replica;
    if (soon) {
        __builtin_prefetch(soon);
        __builtin_prefetch(&soon->properties[change[LOOK_AHEAD].property].is_unsaved);
    }
}

static void patch_properties(cw_keeper *keeper) {
    const cw_unsaved *changes = keeper->ledger->changes.items;
    uint32_t count = keeper->ledger->changes.count;
    cw_unsaved last = {CW_NO_ROW, 0};
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            look_ahead(keeper, &changes[i]);
        }
        cw_unsaved change = changes[i];
        const cw_row *row = &keeper->rows.items[change.row];
        cw_replica *replica = row->replica;
        /* The row may have passed to another entity since. */
        if (!replica || change.property >= replica->type->property_count ||
            !replica->properties[change.property].is_unsaved) {
            continue;
        }
        replica->properties[change.property].is_unsaved = false;
        const cw_property *property = &replica->type->properties[change.property];
        if (!cw_part_holds(keeper->config.role, property)) {
            continue;
        }
        if (change.row != last.row || change.property < last.property) {
            start_record(&keeper->patch, row);
            /* So that what it picked up, and where, are stored together. */
            if (!replica->is_place_saved) {
                patch_place(keeper, replica);
            }
        }
        patch_property(keeper, property, &replica->properties[change.property]);
        last = change;
    }
    keeper->ledger->changes.count = 0;
}

/* Each tick takes its share of those that have moved, oldest first, so that no tick has all. */
static void patch_places(cw_keeper *keeper, bool is_last) {
    cw_u32_array *moved = &keeper->ledger->moved_rows;
    uint32_t ticks_left = 1;
    if (keeper->ticks_since_moves + 1 < keeper->ticks_between_moves && !is_last) {
        ticks_left = keeper->ticks_between_moves - keeper->ticks_since_moves;
    }
    if (keeper->ticks_since_moves == 0 || is_last) {
        keeper->moves_due = moved->count;
    }
    keeper->ticks_since_moves = ticks_left == 1 ? 0 : keeper->ticks_since_moves + 1;
    uint32_t count = keeper->moves_due / ticks_left;
    for (uint32_t i = 0; i < count; i++) {
        const cw_row *row = &keeper->rows.items[moved->items[i]];
        if (row->replica && !row->replica->is_place_saved) {
            start_record(&keeper->patch, row);
            patch_place(keeper, row->replica);
        }
    }
    if (count) {
        keeper->moves_due -= count;
        moved->count -= count;
        memmove(moved->items, moved->items + count, moved->count * sizeof *moved->items);
    }
}

/* Changes pile up in a store that fails, and merge in the ledger. But no batch has half a tick. */
bool cw_keeper_is_paused(const cw_keeper *keeper) {
    return !keeper->has_sent && cw_store_get_stats(keeper->config.store).is_failing;
}

static void flush(cw_keeper *keeper, bool has_moves, bool is_last) {
    if (!keeper->ledger || (!is_last && cw_keeper_is_paused(keeper))) {
        return;
    }
    keeper->has_sent = false;
    keeper->patch.size = 0;
    patch_properties(keeper);
    if (has_moves) {
        patch_places(keeper, is_last);
    }
    send_patch(keeper);
}

void cw_keeper_flush(cw_keeper *keeper, bool is_last) {
    cw_keeper_end_holds(keeper);
    flush(keeper, true, is_last);
}

void cw_keeper_flush_again(cw_keeper *keeper) {
    flush(keeper, false, false);
}
