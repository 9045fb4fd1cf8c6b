#include "server/cli/bench/siege/raw_client.h"

#include <unistd.h>

#include "client/connection/login.h"
#include "common/wire/record.h"

enum {
    FRAGMENT_ROOM = CW_MAX_PAYLOAD_SIZE - 64,
    ARENA_LIMIT = 1 << 20,
    IDLE_GAP = 50 * CW_MILLISECOND,
};

static cw_connection_config config_of(const cw_raw_client *client) {
    cw_connection_config config = cw_connection_defaults();
    config.schema = client->assault->schema;
    config.name = client->name;
    return config;
}

static void forget_session(cw_raw_client *client) {
    cw_channel_free(&client->channel);
    cw_parcel_sender_free(&client->parcels);
    client->has_session = false;
    client->player = client->correction = 0;
}

void cw_raw_client_redial(cw_raw_client *client, cw_time now) {
    cw_connection_config config = config_of(client);
    forget_session(client);
    cw_dialer_init(&client->dialer, &config, now);
}

bool cw_raw_client_open(cw_raw_client *client) {
    client->socket = cw_assault_open_socket(client->assault);
    client->arena.limit = ARENA_LIMIT;
    cw_raw_client_redial(client, cw_udp_now());
    return client->socket >= 0;
}

void cw_raw_client_close(cw_raw_client *client) {
    if (client->socket >= 0) {
        close(client->socket);
    }
    forget_session(client);
    cw_arena_free(&client->arena);
    cw_buffer_free(&client->datagram);
    cw_buffer_free(&client->input);
}

/* ---- Sending ---- */

static void send_datagram(cw_raw_client *client, cw_bytes datagram) {
    client->assault->datagrams += send(client->socket, datagram.data, datagram.size, 0) > 0;
}

void cw_raw_client_replay(cw_raw_client *client) {
    send_datagram(client, cw_buffer_bytes(&client->datagram));
}

static void seal_and_send(cw_raw_client *client, uint64_t sequence) {
    cw_buffer *out = &client->datagram;
    cw_seal(out->data, out->size, cw_header_size(out->data[0], CW_SIDE_CLIENT),
            &client->channel.keys.sending, sequence);
    send_datagram(client, cw_buffer_bytes(out));
}

void cw_raw_client_send_plaintext(cw_raw_client *client, cw_bytes plaintext) {
    cw_buffer *out = &client->datagram;
    out->size = 0;
    cw_write_u8(out, CW_DATAGRAM_LONG);
    cw_write_fixed(out, client->channel.session, sizeof client->channel.session);
    cw_write_fixed(out, client->channel.next_sequence, sizeof client->channel.next_sequence);
    cw_write_bytes(out, plaintext.data, plaintext.size);
    cw_buffer_extend(out, CW_TAG_SIZE);
    seal_and_send(client, client->channel.next_sequence++);
}

static uint64_t send_input(cw_raw_client *client, const Cw__Input *input, cw_time now) {
    client->input.size = client->datagram.size = 0;
    cw_message_pack(&client->input, &input->base);
    Cw__Packet packet = CW__PACKET__INIT;
    packet.payload = cw_field_of_bytes(cw_buffer_bytes(&client->input));
    uint64_t sequence =
        cw_channel_write(&client->channel, &packet, CW_MAX_DATAGRAM_SIZE, &client->datagram, now);
    if (sequence) {
        seal_and_send(client, sequence);
    }
    return sequence;
}

void cw_raw_client_log_out(cw_raw_client *client) {
    Cw__Packet__Close close = CW__PACKET__CLOSE__INIT;
    Cw__Packet packet = CW__PACKET__INIT;
    packet.close = &close;
    client->input.size = 0;
    cw_message_pack(&client->input, &packet.base);
    cw_raw_client_send_plaintext(client, cw_buffer_bytes(&client->input));
}

void cw_raw_client_send_input(cw_raw_client *client, const Cw__Input *input, cw_time now) {
    send_input(client, input, now);
}

static void send_fragment(cw_raw_client *client, cw_time now) {
    Cw__Fragment fragment;
    Cw__Input input = CW__INPUT__INIT;
    input.fragments = (Cw__Fragment *[]){&fragment};
    uint32_t ticket = client->next_ticket++;
    input.n_fragments = !cw_flight_is_full(&client->channel.flight) &&
                        cw_parcel_sender_next(&client->parcels, FRAGMENT_ROOM, ticket, &fragment);
    if (input.n_fragments) {
        uint64_t sequence = send_input(client, &input, now);
        cw_flight_track(&client->channel.flight, (cw_sent_packet){sequence, now, ticket, false});
    } else if (now - client->channel.sent_at >= IDLE_GAP) {
        send_input(client, &input, now);
    }
}

/* ---- Receiving ---- */

static void on_delivered(void *context, uint32_t ticket, cw_time round_trip) {
    (void)round_trip;
    cw_parcel_sender_delivered(context, ticket);
    for (uint32_t tag; cw_parcel_sender_pop_completed(context, &tag);) {
    }
}

static void on_lost(void *context, uint32_t ticket) {
    cw_parcel_sender_lost(context, ticket);
}

static void take_reply(cw_raw_client *client, cw_bytes datagram, cw_time now) {
    cw_dial_answer answer;
    if (cw_dialer_receive(&client->dialer, datagram, now, &answer) != CW_DIAL_ACCEPTED) {
        return;
    }
    client->has_session = true;
    cw_channel_init(&client->channel, CW_SIDE_CLIENT, &answer.keys, &answer.welcome,
                    (cw_fates){on_delivered, on_lost, &client->parcels}, now);
    client->parcels = (cw_parcel_sender){.mode = CW_PARCELS_ORDERED,
                                         .next_id = (uint32_t)answer.welcome.first_sequence};
    cw_connection_config config = config_of(client);
    client->input.size = 0;
    if (client->name && cw_write_login(&config, &client->input, &client->assault->error)) {
        cw_parcel_sender_add(&client->parcels, cw_buffer_bytes(&client->input), 0);
    }
}

/* Its own player's record comes first. */
static void find_player(cw_raw_client *client, cw_bytes payload) {
    const Cw__Update *update = cw_message_unpack(&cw__update__descriptor, payload, &client->arena);
    if (!update || !update->records.len) {
        return;
    }
    cw_reader reader = cw_reader_of(cw_bytes_of_field(update->records));
    cw_record record = cw_record_read(&reader, (cw_anchor){update->anchor_x, update->anchor_z});
    if (record.has_owner) {
        client->assault->logins += !client->player && record.id;
        client->player = record.id ? record.id : client->player;
        client->correction = record.correction;
    }
}

static void take_packet(cw_raw_client *client, cw_bytes datagram, cw_time now) {
    cw_arrival arrival;
    cw_arena_reset(&client->arena);
    if (cw_channel_open(&client->channel, datagram, &client->arena, &arrival) != CW_VERDICT_FRESH) {
        return;
    }
    cw_channel_hear(&client->channel, &arrival, now);
    if (arrival.packet->close) {
        cw_raw_client_redial(client, now);
    } else if (arrival.packet->payload.len && !(client->is_deaf && client->player)) {
        cw_receipts_accept(&client->channel.receipts, arrival.sequence, now);
        find_player(client, cw_bytes_of_field(arrival.packet->payload));
    }
}

void cw_raw_client_poll(cw_raw_client *client, cw_time now) {
    uint8_t room[CW_MAX_DATAGRAM_SIZE];
    for (ssize_t size; (size = recv(client->socket, room, sizeof room, 0)) > 0;) {
        if (client->has_session == (room[0] >= CW_DATAGRAM_SHORT)) {
            (client->has_session ? take_packet : take_reply)(client, (cw_bytes){room, (size_t)size},
                                                             now);
        }
    }
    if (client->has_session) {
        cw_flight_expire(&client->channel.flight, now);
        send_fragment(client, now);
        return;
    }
    cw_bytes greeting = cw_dialer_poll(&client->dialer, now);
    if (greeting.size) {
        send_datagram(client, greeting);
    }
}
