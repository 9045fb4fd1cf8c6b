/* One client's session, from the key exchange until its close is over. */
#pragma once

#include "common/wire/handshake.h"
#include "common/wire/parcel.h"
#include "server/gateway/state.h"

typedef enum cw_session_state {
    CW_SESSION_SILENT,     /* the ACCEPT was sent, and nothing has come since */
    CW_SESSION_LOGGING_IN, /* the Login is on its way, or is being checked */
    CW_SESSION_ACTIVE,     /* the cell knows it */
    CW_SESSION_CLOSING,    /* the client has yet to acknowledge the server's close */
    CW_SESSION_UNHEARD,    /* it may be cut off: the close is repeated only if it speaks again */
    CW_SESSION_LINGERING,  /* the client closed it, and may not have heard the answer */
    CW_SESSION_FINISHED,   /* the next flush frees it */
} cw_session_state;

/* Where the client is. */
typedef struct cw_path {
    uint32_t challenge; /* 0 once `address` is proven */
    uint32_t credit;    /* bytes that came from an unproven address, less those sent to it */
    cw_address address, proven;
    cw_time challenge_at;
} cw_path;

struct cw_session {
    cw_session_state state;
    bool has_move, owes_close_ack, was_active, is_being_checked;
    cw_time ends_at; /* for every state but ACTIVE */
    cw_path path;
    cw_channel channel;
    cw_gateway *gateway;
    uint32_t ids[CW_ID_KIND_COUNT];
    uint32_t host; /* that opened it, and is charged while it is half open */

    cw_rate packet_rate, request_rate;
    cw_parcel_receiver parcels;
    cw_buffer move; /* the newest, packed */
    uint64_t move_sequence;
    size_t login_bytes;
    cw_buffer admission; /* for the cell, while it is being checked */

    cw_buffer close_reason;
    cw_time close_at;

    uint8_t resume_secret[CW_RESUME_SECRET_SIZE]; /* its Welcome's */
    bool is_resuming;                             /* the cells are looking for its seat */

    cw_key client_key;
    cw_buffer accept; /* the datagram, until the client shows that it has it */
    uint8_t name[CW_MAX_NAME_SIZE];
    uint8_t name_size;
};

/* Adds a session to the gateway, and fills the Welcome that tells the client of it. */
cw_session *cw_session_create(cw_gateway *gateway, const cw_address *address,
                              const cw_key *client_key, const cw_session_keys *keys,
                              Cw__Welcome *welcome, cw_time now);
/* Removes the session at `index` in the gateway's table. */
void cw_session_free(cw_gateway *gateway, uint32_t index);

void cw_session_tell_cell(cw_session *session, cw_link_kind kind, cw_bytes body);
void cw_session_pass_move(cw_session *session);
void cw_session_activate(cw_session *session, cw_bytes name);
/* Ends the session, and tells the client why but not the cell. */
void cw_session_close(cw_session *session, cw_bytes reason, cw_time now);
/* Ends the session, and tells both why. */
void cw_session_drop(cw_session *session, const char *reason, cw_time now);
/* Ends the session at the client's wish. */
void cw_session_take_close(cw_session *session, cw_bytes reason, cw_time now);
void cw_session_finish(cw_session *session);

void cw_session_update(cw_session *session, cw_time now);
/* Sends an UPDATE or a HEARTBEAT from the cell. */
void cw_session_send_update(cw_session *session, const cw_link_message *message, cw_time now);
/* Sends whatever else is due. */
void cw_session_flush(cw_session *session, cw_time now);

/* Hands on the parcels that are complete. */
void cw_session_pass_parcels(cw_session *session, cw_time now);
/* Takes a SHORT or LONG datagram that bears the session's id. */
void cw_session_receive(cw_session *session, const cw_address *from, cw_bytes datagram,
                        cw_time now);
