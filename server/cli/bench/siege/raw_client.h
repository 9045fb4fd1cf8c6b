/* A client that holds a real session, and keeps none of the library's limits or manners. */
#pragma once

#include "client/connection/dialer.h"
#include "common/wire/channel.h"
#include "common/wire/parcel.h"
#include "server/cli/bench/siege/assault.h"

typedef struct cw_raw_client {
    /* Set these, and leave the rest zero. */
    cw_assault *assault;
    const char *name; /* NULL for one that sends no login */
    bool is_deaf;     /* once it has its player, it acknowledges nothing */

    int socket;
    cw_dialer dialer;
    bool has_session;
    cw_channel channel;
    cw_parcel_sender parcels;
    uint32_t next_ticket;
    uint32_t player, correction; /* the id is 0 until it has arrived */
    cw_arena arena;
    cw_buffer datagram, input;
} cw_raw_client;

/* On failure the assault has the error. */
bool cw_raw_client_open(cw_raw_client *client);
/* Accepts one that failed to open. */
void cw_raw_client_close(cw_raw_client *client);
/* Forgets its session without a word, and starts another. It does so itself when it is dropped. */
void cw_raw_client_redial(cw_raw_client *client, cw_time now);
/* Receives, and goes on with its handshake and its parcels. */
void cw_raw_client_poll(cw_raw_client *client, cw_time now);

/* These need a session. The first seals any bytes as a packet. */
void cw_raw_client_send_plaintext(cw_raw_client *client, cw_bytes plaintext);
void cw_raw_client_send_input(cw_raw_client *client, const Cw__Input *input, cw_time now);
/* It does not wait for an answer. */
void cw_raw_client_log_out(cw_raw_client *client);
/* Sends its last datagram again. */
void cw_raw_client_replay(cw_raw_client *client);
