/* Named groups of clients. A member is a seat, so it stays one when its player changes. */
#include "server/cell/internal.h"

#include <search.h>

#include "server/link/channel_name.h"

typedef struct cw_named_channel {
    char *name;
    CW_ARRAY(cw_seat *) seats;
} cw_named_channel;

static int compare_channels(const void *a, const void *b) {
    return strcmp(((const cw_named_channel *)a)->name, ((const cw_named_channel *)b)->name);
}

static cw_named_channel *find_channel(const cw_cell *cell, const char *name) {
    void *const *found =
        tfind(&(cw_named_channel){.name = (char *)name}, &cell->ties.channels, compare_channels);
    return found ? *found : NULL;
}

static cw_subscription *membership_of(const cw_seat *seat, const cw_named_channel *channel) {
    for (uint32_t i = 0; i < seat->memberships.count; i++) {
        if (seat->memberships.items[i].channel == channel) {
            return &seat->memberships.items[i];
        }
    }
    return NULL;
}

static void join(cw_cell *cell, cw_seat *seat, const char *name) {
    cw_named_channel *channel = find_channel(cell, name);
    if (membership_of(seat, channel)) {
        return;
    }
    if (seat->memberships.count == CW_MAX_CHANNELS_PER_CLIENT) {
        cw_log_write(cell->config.log, CW_LOG_ERROR,
                     "%s cannot join %s: a client may be in at most %d channels", seat->name, name,
                     CW_MAX_CHANNELS_PER_CLIENT);
        return;
    }
    if (!channel) {
        channel = cw_alloc(1, sizeof *channel);
        channel->name = cw_copy_string(name);
        if (!tsearch(channel, &cell->ties.channels, compare_channels)) {
            abort(); /* out of memory, as in cw_alloc */
        }
    }
    cw_array_push(&seat->memberships, (cw_subscription){channel, channel->seats.count});
    cw_array_push(&channel->seats, seat);
}

static void leave(cw_cell *cell, cw_seat *seat, cw_subscription *membership) {
    cw_named_channel *channel = membership->channel;
    cw_seat *last = cw_array_pop(&channel->seats);
    channel->seats.items[membership->place] = last;
    membership_of(last, channel)->place = membership->place;
    *membership = cw_array_pop(&seat->memberships);
    if (!channel->seats.count) {
        tdelete(channel, &cell->ties.channels, compare_channels);
        cw_array_free(&channel->seats);
        free(channel->name);
        free(channel);
    }
}

void cw_channels_leave_all(cw_cell *cell, cw_seat *seat) {
    while (seat->memberships.count) {
        leave(cell, seat, &seat->memberships.items[seat->memberships.count - 1]);
    }
    cw_array_free(&seat->memberships);
}

void cw_channels_write(const cw_seat *seat, cw_buffer *out) {
    cw_write_varint(out, seat->memberships.count);
    for (uint32_t i = 0; i < seat->memberships.count; i++) {
        cw_write_sized(out, cw_bytes_of_text(seat->memberships.items[i].channel->name));
    }
}

void cw_channels_read(cw_cell *cell, cw_seat *seat, cw_reader *reader) {
    for (uint32_t left = cw_read_bounded(reader, CW_MAX_CHANNELS_PER_CLIENT); left; left--) {
        cw_bytes text = cw_read_sized(reader);
        char *name = cw_copy_bytes(text.data, text.size);
        join(cell, seat, name);
        free(name);
    }
}

typedef void member_visitor(const cw_seat *seat, void *context);

static void visit_members(const cw_cell *cell, const char *name, member_visitor *visit,
                          void *context) {
    const cw_named_channel *channel = find_channel(cell, name);
    cw_seat *const *seats = channel ? channel->seats.items : cell->seats.items;
    uint32_t count = channel                         ? channel->seats.count
                     : cw_is_automatic_channel(name) ? cell->seats.count
                                                     : 0;
    uint32_t space = cw_space_of_channel(name);
    for (uint32_t i = 0; i < count; i++) {
        const cw_replica *player = cw_seat_replica(seats[i]);
        if (player && (!space || player->space == space)) {
            visit(seats[i], context);
        }
    }
}

static void list_member(const cw_seat *seat, void *context) {
    cw_mailbox_array *members = context;
    cw_array_push(members, cw_mailbox_of_seat(seat));
}

void cw_cell_list_channel(const cw_cell *cell, const char *name, cw_mailbox_array *members) {
    visit_members(cell, name, list_member, members);
}

/* A player whose type lacks the method hears nothing. */
static void call_member(const cw_seat *seat, void *context) {
    cw_replica *player = cw_seat_replica(seat);
    for (cw_reader calls = *(const cw_reader *)context; calls.left;) {
        uint64_t type = cw_read_varint(&calls);
        uint64_t method = cw_read_varint(&calls);
        cw_bytes arguments = cw_read_sized(&calls);
        if (!calls.failed && type == player->type->index &&
            method < player->type->method_count[CW_ROLE_CLIENT]) {
            cw_replica_call(player, &player->type->methods[CW_ROLE_CLIENT][method], arguments,
                            CW_TO_OWN_CLIENT, 0);
        }
    }
}

typedef struct broadcast {
    cw_hearing which;
    cw_reader calls;
    const cw_seat *only; /* or NULL */
} broadcast;

static void tell_member(const cw_seat *seat, void *context) {
    broadcast *news = context;
    if (news->only ? seat == news->only : !cw_has_heard(&seat->heard, news->which)) {
        call_member(seat, &news->calls);
    }
}

static void tell_channel(const cw_cell *cell, broadcast news) {
    cw_bytes text = cw_read_sized(&news.calls);
    char *name = cw_copy_bytes(text.data, text.size);
    visit_members(cell, name, tell_member, &news);
    free(name);
}

void cw_cell_broadcast(cw_cell *cell, cw_hearing which, cw_bytes body) {
    tell_channel(cell, (broadcast){which, cw_reader_of(body), NULL});
}

void cw_seat_broadcast(cw_cell *cell, const cw_seat *seat, cw_bytes body) {
    tell_channel(cell, (broadcast){{0}, cw_reader_of(body), seat});
}

void cw_channels_take(cw_cell *cell, const cw_mail *mail) {
    cw_seat *seat = mail->id ? cw_seat_of_entity(cell, mail->id) : NULL;
    if (mail->kind == CW_MAIL_BROADCAST) {
        cw_cell_broadcast(cell, (cw_hearing){0}, mail->body);
    }
    if (!seat) {
        return;
    }
    char *name = cw_copy_bytes(mail->body.data, mail->body.size);
    if (mail->kind == CW_MAIL_JOIN) {
        join(cell, seat, name);
    } else if (membership_of(seat, find_channel(cell, name))) {
        leave(cell, seat, membership_of(seat, find_channel(cell, name)));
    }
    free(name);
    cw_herald_seat(cell, seat, CW_SEAT_CHANGED);
}
