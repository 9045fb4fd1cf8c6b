/* What the gateway and scripts say to the accounts service, and what it answers. These travel on
 * links of their own. */
#pragma once

#include "common/wire/address.h"
#include "server/link/link.h"

typedef enum cw_account_kind {
    /* From the gateway. `id` is the session. Each of the first five gets one DONE or one FAILED. */
    CW_ACCOUNT_GUEST,
    CW_ACCOUNT_PASSWORD,
    CW_ACCOUNT_REGISTER,
    CW_ACCOUNT_TOKEN,
    CW_ACCOUNT_RESUME, /* it is in already, from another gateway: may it stay? */
    CW_ACCOUNT_LEFT,   /* the session has ended; scripts hear this too */

    /* From scripts, which choose `id`. Each gets one DONE or one FAILED. */
    CW_ACCOUNT_CREATE,
    CW_ACCOUNT_RESET,
    CW_ACCOUNT_BAN, /* text: the reason; `seconds` is 0 for ever */
    CW_ACCOUNT_UNBAN,
    CW_ACCOUNT_DELETE, /* scripts hear this too, once it is done */

    /* From the service. */
    CW_ACCOUNT_DONE,    /* to the gateway, `name` is who has logged in */
    CW_ACCOUNT_FAILED,  /* text: the reason */
    CW_ACCOUNT_EVICT,   /* to the gateway: drop whoever has `name`; text: the reason */
    CW_ACCOUNT_ENTERED, /* to scripts: `method`, `address`; text: a token's claims */
} cw_account_kind;

typedef struct cw_account_message {
    cw_account_kind kind;
    cw_account_kind method; /* one of the first four kinds */
    uint32_t id;
    uint32_t seconds;
    cw_address address;
    cw_bytes name, secret, text;
} cw_account_message;

void cw_account_send(cw_link *link, cw_account_message message);
/* False when the link is empty. The bytes last until the next call on this link. */
bool cw_account_receive(cw_link *link, cw_account_message *message);
/* Overwrites the secret of a message that has been received, where it lies in its link. */
void cw_account_wipe(const cw_account_message *message);
