/* What the base and the cell say to each other. Mail holds no pointer, and is taken in the order in
 * which it was posted. */
#pragma once

#include "common/core/buffer.h"
#include "common/schema/schema.h"

enum {
    /* Scripts and clients can post nothing more while this many bytes wait. */
    CW_MAX_WAITING_MAIL = 64 << 20
};

typedef enum cw_mail_kind {
    /* To either. A call whose `role` is not the receiver's is passed on; the cell passes a client's
     * to that client. */
    CW_MAIL_CALL,  /* id, type, role, member, session if a client made it; body: the arguments */
    CW_MAIL_NOTE,  /* body: a carried PYTHON value, for _cellwright_host/shared.py */
    CW_MAIL_REPLY, /* as its CALL; body: a cw_reply_status, then the results or a message */

    /* To the base. */
    CW_MAIL_LOGIN,        /* session; body: the sized name, then the data */
    CW_MAIL_LOGOUT,       /* session; once for each LOGIN, unless DISCONNECT refused it */
    CW_MAIL_CELL_CREATED, /* id */
    CW_MAIL_CELL_FAILED,  /* id; body: the reason */
    CW_MAIL_CELL_GONE,    /* id; body: a cw_cell_state */
    CW_MAIL_PLAYER_IN,    /* id, type; body: the name of a player that has no base part */
    CW_MAIL_PLAYER_OUT,   /* the same */

    /* To the cell. */
    CW_MAIL_ATTACH,       /* session, id, type; body: the index and value of each property */
    CW_MAIL_DISCONNECT,   /* session; body: the reason */
    CW_MAIL_SET,          /* id, member; body: a value that the entity's client sees */
    CW_MAIL_EDIT,         /* id, member; body: an edit of one */
    CW_MAIL_CREATE_CELL,  /* id, type; body: a cw_cell_state */
    CW_MAIL_DESTROY_CELL, /* id */
    CW_MAIL_JOIN,         /* id; body: a channel's name */
    CW_MAIL_LEAVE,        /* the same */
    /* body: a channel's sized name; then for each type its index, a method's, and sized arguments
     */
    CW_MAIL_BROADCAST,
} cw_mail_kind;

typedef enum cw_reply_status {
    CW_REPLY_ANSWERED,
    CW_REPLY_RAISED,
    CW_REPLY_GONE,
} cw_reply_status;

typedef struct cw_mail {
    cw_mail_kind kind;
    cw_role to;
    uint32_t id, type, session;
    cw_role role;      /* whose method is called */
    uint32_t member;   /* the index of a method or property */
    cw_role reply_to;  /* who awaits the result of a call, */
    uint64_t reply_id; /* unless this is 0 */
    cw_bytes body;
} cw_mail;

/* A zeroed one is empty. */
typedef struct cw_post_office {
    cw_buffer posted, round;
    size_t read; /* of `round` */
    uint64_t delivered, dropped_calls;
} cw_post_office;

cw_mail cw_mail_reply(const cw_mail *call, cw_bytes body);

/* Copies the body. */
void cw_post(cw_post_office *office, cw_mail mail);
bool cw_post_is_full(const cw_post_office *office);
bool cw_post_is_empty(const cw_post_office *office);
/* For a call whose entity or client is gone. Whoever awaits it is told. */
void cw_post_drop(cw_post_office *office, const cw_mail *call);

/* Makes what has been posted the next round, unless some of the last is left. False if there is
 * nothing to take. */
bool cw_post_start_round(cw_post_office *office);
/* False at the end of the round. The body lasts until the next one starts. */
bool cw_post_take(cw_post_office *office, cw_mail *mail);
void cw_post_free(cw_post_office *office);
