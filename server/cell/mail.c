/* Sorting the cell's mail, and what in it is for clients. */
#include "server/cell/internal.h"

#include "common/schema/codec.h"

void cw_tell_base(const cw_cell *cell, cw_mail mail) {
    mail.to = CW_ROLE_BASE;
    cw_post(cell->config.post, mail);
}

cw_mailbox cw_mailbox_of_seat(const cw_seat *seat) {
    const cw_replica *replica = seat ? cw_seat_replica(seat) : NULL;
    return replica ? (cw_mailbox){replica->id, replica->type->index,
                                  seat->player ? CW_ROLE_CELL : CW_ROLE_BASE}
                   : (cw_mailbox){0};
}

cw_mailbox cw_cell_find_player(const cw_cell *cell, const char *name) {
    return cw_mailbox_of_seat(cw_cell_seat_named(cell, name));
}

static void take_call(cw_cell *cell, const cw_mail *call) {
    const cw_entity_type *type = &cell->config.schema->types[call->type];
    if (call->role == CW_ROLE_CLIENT) {
        const cw_seat *seat = cw_seat_of_entity(cell, call->id);
        if (seat && cw_seat_replica(seat)->type == type) {
            cw_replica_call(cw_seat_replica(seat), &type->methods[CW_ROLE_CLIENT][call->member],
                            call->body, CW_TO_OWN_CLIENT, 0);
            return;
        }
    } else if (call->role == CW_ROLE_CELL) {
        cw_entity *entity = cw_cell_find(cell, call->id);
        if (entity && entity->replica->type == type) {
            cell->config.hooks.run_call(cell->config.hooks.context, entity, call);
            return;
        }
    }
    cw_post_drop(cell->config.post, call);
}

void cw_set_base_value(const cw_cell *cell, cw_replica *replica, uint32_t index,
                       cw_reader *reader) {
    cw_value value = cw_value_decode(replica->type->properties[index].type, reader);
    cw_error error;
    if (!cw_replica_set(replica, index, &value, &error)) {
        cw_log_write(cell->config.log, CW_LOG_ERROR, "%s %u: %s", replica->type->name, replica->id,
                     error.message);
    }
    cw_value_free(&value);
}

static void take_change(cw_cell *cell, const cw_mail *mail) {
    cw_seat *seat = cw_seat_of_entity(cell, mail->id);
    if (!seat || mail->member >= cw_seat_replica(seat)->type->property_count) {
        return;
    }
    cw_replica *replica = cw_seat_replica(seat);
    cw_reader reader = cw_reader_of(mail->body);
    if (mail->kind == CW_MAIL_SET) {
        cw_set_base_value(cell, replica, mail->member, &reader);
        return;
    }
    cw_edit edit = {0};
    cw_error error;
    if (cw_edit_decode(&edit, replica->type->properties[mail->member].type, &reader) &&
        !cw_replica_edit(replica, mail->member, &edit, &error)) {
        /* Later edits would go to the wrong places. */
        cw_seat_close(cell, seat, error.message);
    }
    cw_value_free(&edit.items);
}

static void destroy_part(cw_cell *cell, uint32_t id) {
    cw_entity *entity = cw_cell_find(cell, id);
    if (entity && !entity->is_ghost) {
        cw_entity_destroy(cell, entity);
    }
}

void cw_cell_take(cw_cell *cell, const cw_mail *mail) {
    switch (mail->kind) {
    case CW_MAIL_CALL:
        take_call(cell, mail);
        break;
    case CW_MAIL_NOTE:
    case CW_MAIL_REPLY:
        cell->config.hooks.take_note(cell->config.hooks.context, mail);
        break;
    case CW_MAIL_ATTACH:
        cw_proxies_attach(cell, mail);
        break;
    case CW_MAIL_DISCONNECT:
        cw_proxies_disconnect(cell, mail);
        break;
    case CW_MAIL_SET:
    case CW_MAIL_EDIT:
        take_change(cell, mail);
        break;
    case CW_MAIL_CREATE_CELL:
        cw_parts_create(cell, mail);
        break;
    case CW_MAIL_DESTROY_CELL:
        destroy_part(cell, mail->id);
        break;
    case CW_MAIL_JOIN:
    case CW_MAIL_LEAVE:
    case CW_MAIL_BROADCAST:
        cw_channels_take(cell, mail);
        break;
    default:
        break;
    }
}
