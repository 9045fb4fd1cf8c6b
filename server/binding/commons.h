/* How a role's scripts reach the rest of their cluster. */
#pragma once

#include "server/link/mail.h"
#include "server/link/mailbox.h"

typedef void cw_player_visitor(void *context, cw_bytes name, cw_mailbox player);

/* Each function takes the context. It is zeroed outside a cluster. */
typedef struct cw_commons_access {
    void *context;
    cw_post_office *office; /* even in a world without a base */
    /* A key of globalData, and its value, as carried PYTHON values. A NULL value removes it. */
    void (*share)(void *context, cw_bytes key, const cw_bytes *value);
    /* One that another member has. Its id is 0 if there is none. */
    cw_mailbox (*find_player)(void *context, const char *name);
    void (*visit_channel)(void *context, const char *channel, bool is_only_elsewhere,
                          cw_player_visitor *visit, void *visitor);
    uint32_t (*count_bases)(void *context);
    /* The other cell that is an instance's host; 0 if all of it is here; or else -1. */
    int64_t (*host_of)(void *context, uint32_t space);
    /* A cell's alone: for mail about clients, wherever they are. */
    void (*tell_clients)(void *context, const cw_mail *mail);
} cw_commons_access;
