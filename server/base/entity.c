/* A base entity's life, its properties and its cell part. */
#include "server/base/internal.h"

#include "common/schema/codec.h"

cw_base_entity *cw_base_spawn(cw_base *base, const cw_entity_type *type, bool is_proxy,
                              cw_error *error) {
    uint32_t most = base->config.settings->max_entities;
    if (base->slot_of_id.count >= most) {
        cw_fail(error, "the base is full: max_entities is %u", most);
        return NULL;
    }
    do {
        base->last_id = cw_id_after(&base->config.ids, CW_ROLE_BASE, base->last_id);
    } while (cw_base_find(base, base->last_id));
    return cw_base_add(base, base->last_id, type, is_proxy);
}

cw_base_entity *cw_base_add(cw_base *base, uint32_t id, const cw_entity_type *type, bool is_proxy) {
    cw_base_entity *entity = cw_alloc(1, sizeof *entity);
    *entity = (cw_base_entity){.base = base, .id = id, .is_proxy = is_proxy};
    entity->replica = cw_replica_create(base->replicator, type, entity->id, 0, NULL);
    entity->replica->owner = entity;
    if (!base->free_slots.count) {
        cw_array_push(&base->free_slots, base->slots.count);
        cw_array_push(&base->slots, NULL);
    }
    entity->slot = cw_array_pop(&base->free_slots);
    base->slots.items[entity->slot] = entity;
    cw_id_map_set(&base->slot_of_id, entity->id, entity->slot);
    cw_base_stir(entity, true);
    return entity;
}

cw_base_entity *cw_base_find(const cw_base *base, uint32_t id) {
    uint32_t slot = id ? cw_id_map_get(&base->slot_of_id, id) : CW_NOT_FOUND;
    return slot == CW_NOT_FOUND ? NULL : base->slots.items[slot];
}

cw_base_entity *cw_base_next(const cw_base *base, uint32_t *slot) {
    while (*slot < base->slots.count) {
        cw_base_entity *entity = base->slots.items[(*slot)++];
        if (entity) {
            return entity;
        }
    }
    return NULL;
}

void cw_base_entity_discard(cw_base_entity *entity) {
    cw_base *base = entity->base;
    if (base->herald.on_ended) {
        base->herald.on_ended(base->herald.context, entity->id);
    }
    cw_logins_forget(entity);
    cw_base_remove_timers(entity);
    cw_id_map_remove(&base->slot_of_id, entity->id);
    base->slots.items[entity->slot] = NULL;
    cw_array_push(&base->free_slots, entity->slot);
    cw_replica_destroy(entity->replica);
    base->config.hooks.release(base->config.hooks.context, entity);
    cw_replica_release(entity->replica);
    free(entity);
}

void cw_base_entity_destroy(cw_base_entity *entity) {
    if (entity->cell != CW_CELL_ABSENT) {
        entity->is_doomed = true;
        cw_base_destroy_cell(entity, NULL);
    } else if (!entity->is_dying) {
        entity->is_dying = entity->is_doomed = true;
        cw_base_run(entity, (cw_base_hook_call){.hook = CW_BASE_HOOK_DESTROY});
        cw_base_entity_discard(entity);
    }
}

void cw_base_entity_note_stored(const cw_base_entity *entity) {
    if (cw_base_find(entity->base, entity->id)) {
        cw_base_stir(entity, true);
    }
}

/* ---- Properties ---- */

static bool is_for_client(const cw_property *property) {
    return property->flags & CW_ON_BASE && property->flags & CW_TO_OWN_CLIENT &&
           property->wire_index != CW_NOT_ON_WIRE;
}

void cw_base_write_client_values(const cw_base_entity *entity, cw_buffer *out) {
    const cw_entity_type *type = entity->replica->type;
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (is_for_client(&type->properties[i])) {
            cw_write_varint(out, i);
            cw_value_encode(type->properties[i].type, &entity->replica->properties[i].value, out);
        }
    }
}

static bool tells_client(const cw_replica *replica, uint32_t property) {
    return ((const cw_base_entity *)replica->owner)->session &&
           is_for_client(&replica->type->properties[property]);
}

static void post_change(const cw_replica *replica, cw_mail_kind kind, uint32_t property,
                        const cw_buffer *change) {
    const cw_base_entity *entity = replica->owner;
    cw_tell_cell(entity->base, (cw_mail){.kind = kind,
                                         .id = entity->id,
                                         .member = property,
                                         .body = cw_buffer_bytes(change)});
}

static bool has_room_to_post(const cw_replica *replica, cw_error *error) {
    return !cw_post_is_full(((const cw_base_entity *)replica->owner)->base->config.post) ||
           cw_fail(error, "%d MiB of messages are already waiting to pass between base and cell",
                   CW_MAX_WAITING_MAIL >> 20);
}

bool cw_base_set(cw_replica *replica, uint32_t property, cw_value *value, cw_error *error) {
    cw_base_stir(replica->owner, false);
    if (!tells_client(replica, property)) {
        return cw_replica_set(replica, property, value, error);
    }
    uint32_t version = replica->version;
    if (!has_room_to_post(replica, error) || !cw_replica_set(replica, property, value, error)) {
        return false;
    }
    if (replica->version != version) {
        cw_buffer change = {0};
        cw_value_encode(replica->type->properties[property].type,
                        &replica->properties[property].value, &change);
        post_change(replica, CW_MAIL_SET, property, &change);
        cw_buffer_free(&change);
    }
    return true;
}

bool cw_base_edit(cw_replica *replica, uint32_t property, cw_edit *edit, cw_error *error) {
    cw_base_stir(replica->owner, false);
    if (!tells_client(replica, property)) {
        return cw_replica_edit(replica, property, edit, error);
    }
    const cw_type *type = replica->type->properties[property].type;
    const cw_value *value = &replica->properties[property].value;
    if (!has_room_to_post(replica, error) || !cw_edit_check(edit, type, value, error)) {
        return false;
    }
    cw_buffer change = {0};
    cw_edit_encode(edit, type, value, &change);
    bool is_stored = cw_replica_edit(replica, property, edit, error);
    if (is_stored) {
        post_change(replica, CW_MAIL_EDIT, property, &change);
    }
    cw_buffer_free(&change);
    return is_stored;
}

/* ---- The cell part ---- */

bool cw_base_create_cell(cw_base_entity *entity, const cw_cell_state *state, cw_error *error) {
    const cw_entity_type *type = entity->replica->type;
    if (entity->is_doomed || entity->cell != CW_CELL_ABSENT) {
        return cw_fail(error, "%s %u %s", type->name, entity->id,
                       entity->is_doomed ? "is being destroyed" : "already has a cell part");
    }
    cw_buffer body = {0};
    cw_cell_state_write(&body, type, state);
    cw_tell_cell(entity->base, (cw_mail){.kind = CW_MAIL_CREATE_CELL,
                                         .id = entity->id,
                                         .type = type->index,
                                         .body = cw_buffer_bytes(&body)});
    cw_buffer_free(&body);
    entity->cell = CW_CELL_COMING;
    cw_base_stir(entity, true);
    return true;
}

bool cw_base_destroy_cell(cw_base_entity *entity, cw_error *error) {
    if (entity->cell == CW_CELL_ABSENT) {
        return cw_fail(error, "%s %u has no cell part", entity->replica->type->name, entity->id);
    }
    cw_base_stir(entity, true);
    if (!entity->is_losing_cell) {
        entity->is_losing_cell = true;
        cw_tell_cell(entity->base, (cw_mail){.kind = CW_MAIL_DESTROY_CELL, .id = entity->id});
    }
    return true;
}

void cw_base_take_cell_news(cw_base_entity *entity, const cw_mail *mail) {
    if (mail->kind == CW_MAIL_CELL_CREATED) {
        entity->cell = CW_CELL_PRESENT;
        cw_base_run(entity, (cw_base_hook_call){.hook = CW_BASE_HOOK_GET_CELL});
        return;
    }
    const cw_base *base = entity->base;
    cw_base_hook_call call = {.was_asked = entity->is_losing_cell};
    entity->cell = CW_CELL_ABSENT;
    entity->is_losing_cell = false;
    if (mail->kind == CW_MAIL_CELL_GONE) {
        cw_cell_state state = cw_cell_state_read(mail->body, entity->replica->type);
        call.hook = CW_BASE_HOOK_LOSE_CELL;
        call.state = &state;
        cw_base_run(entity, call);
        cw_cell_state_free(&state);
    } else {
        char *reason = cw_copy_bytes(mail->body.data, mail->body.size);
        call.hook = CW_BASE_HOOK_CELL_FAILED;
        call.reason = reason;
        cw_base_run(entity, call);
        free(reason);
    }
    entity = cw_base_find(base, mail->id);
    if (entity && entity->is_doomed) {
        cw_base_entity_destroy(entity);
    }
}
