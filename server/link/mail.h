/* What the base and the cell say to each other. Mail holds no pointer, and is taken in the order in
 * which it was posted. */
#pragma once

#include "common/core/buffer.h"
#include "common/schema/schema.h"

enum {
    /* Scripts and clients can post nothing more while this many bytes wait. */
    CW_MAX_WAITING_MAIL = 64 << 20,
    /* The hops of a chain of calls that one exchange carries. The rest waits for the next. */
    CW_MAX_MAIL_ROUNDS = 16,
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

    /* Only in a cluster, where server/commons sends and takes them. To a cell: */
    CW_MAIL_LOCATE,     /* id; its receipt's body is that entity's space and position */
    CW_MAIL_SUMMONS,    /* id, peer: the cell to which it is to be handed */
    CW_MAIL_MADE_AGAIN, /* id, count: a cell part that had ended is real on the sender */
    CW_MAIL_ROLL_CALL,  /* count: the plan's version; answered by the next two, and a receipt */
    /* To a base: */
    CW_MAIL_PRESENT,    /* id, session, has_part */
    CW_MAIL_LAST_WORDS, /* a recent CELL_GONE again */
    CW_MAIL_RECEIPT,    /* ticket */
    CW_MAIL_NOT_YET,    /* ticket; it was not done, and is to be sent again */
    CW_MAIL_BARRIER,    /* what follows waits for `count` of `peer`'s mail */
    CW_MAIL_CLOSING,    /* from a base that is draining, to cells too */
    CW_MAIL_CLOSED,     /* the answer: what follows is kept for its heir */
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

    /* These are 0 outside a cluster, and the first two are members of it. */
    uint32_t peer;   /* that awaits a call's result; or the only one that other mail is for */
    uint32_t sender; /* of a note, or of mail that wants a receipt */
    uint32_t ticket; /* of that receipt */
    uint32_t count;  /* for a cell part: the hops that it had made when it last ended */
    /* For ATTACH: the entity has a cell part. For CREATE_CELL: some part is in its space. */
    bool has_part;
} cw_mail;

/* A zeroed one is empty. */
typedef struct cw_post_office {
    cw_buffer posted, round;
    size_t read; /* of `round` */
    uint64_t delivered, dropped_calls;
    bool is_choked; /* a cluster's cell could pass nothing on at its last exchange */
} cw_post_office;

cw_mail cw_mail_reply(const cw_mail *call, cw_bytes body);

/* For mail that is leaving the member `self`: notes in it where an answer must go. Returns the only
 * member that it is for, or 0 if its `id` or its kind decides. */
uint32_t cw_mail_address(cw_mail *mail, uint32_t self);
/* Its body runs to the end. Reading fails unless it has the id and session that its kind needs, and
 * its type and method are in the schema. */
void cw_mail_write(cw_buffer *out, const cw_mail *mail);
bool cw_mail_read(cw_bytes bytes, const cw_schema *schema, cw_mail *mail);

/* Copies the body. */
void cw_post(cw_post_office *office, cw_mail mail);
bool cw_post_is_full(const cw_post_office *office);
bool cw_post_is_empty(const cw_post_office *office);
/* For a call whose entity or client is gone. Whoever awaits it is told. */
void cw_post_drop(cw_post_office *office, const cw_mail *call);

/* The body lasts until it returns. It may post more mail. */
typedef void cw_mail_taker(void *context, cw_mail mail);
/* Hands over the mail, and then what that causes, for CW_MAX_MAIL_ROUNDS rounds or `most` messages.
 * The rest waits for the next exchange. */
void cw_post_exchange(cw_post_office *office, uint32_t most, cw_mail_taker *taker, void *context);
void cw_post_free(cw_post_office *office);
