/* One scripted role's end of its line to the accounts service: the C half of
 * `cellwright.accounts`. Each function enters the role's interpreter by itself. */
#pragma once

#include "common/script/host.h"

#include "server/accounts/accounts.h"

typedef struct cw_account_desk {
    cw_account_line line;
    cw_interpreter *interpreter; /* NULL while it is closed */
    PyObject *handle;            /* what scripts reach `line` through */
} cw_account_desk;

/* The desk must stay where it is until it is closed. */
void cw_account_desk_open(cw_account_desk *desk, cw_interpreter *interpreter);
/* Harmless if it is not open. */
void cw_account_desk_close(cw_account_desk *desk);
/* Gives scripts the service's answers and news. */
void cw_account_desk_deliver(cw_account_desk *desk);
