/* What the members of a cluster say to each other. */
#pragma once

enum {
    /* Members must agree on this, and on their definitions. Raise it with any change of format. */
    CW_CLUSTER_PROTOCOL = 2
};

typedef enum cw_message_kind {
    CW_MESSAGE_PLAN, /* goes before anything that was done by it */

    /* Between cells. */
    CW_MESSAGE_WANT,          /* the area in which the sender needs ghosts */
    CW_MESSAGE_GHOST,         /* what is new about an entity */
    CW_MESSAGE_UNGHOST,       /* it is out of the receiver's area */
    CW_MESSAGE_END,           /* it is destroyed */
    CW_MESSAGE_ASK,           /* the sender needs a ghost whole */
    CW_MESSAGE_AUDIT,         /* the sender's ghosts that it takes to be the receiver's */
    CW_MESSAGE_DISOWN,        /* those of them that the sender does not keep up */
    CW_MESSAGE_WITNESSED,     /* whether a client of the sender's sees a ghost */
    CW_MESSAGE_TEMPORARY,     /* a temporary entity in the receiver's area */
    CW_MESSAGE_TICK,          /* the sender has said all that it has for a tick */
    CW_MESSAGE_TRANSFER,      /* entities that are now the receiver's */
    CW_MESSAGE_ENTITY_LETTER, /* by courier */
    CW_MESSAGE_SCRIPT_REPLY,  /* what a call on a ghost returned */

    /* Between a gateway and a cell. */
    CW_MESSAGE_LOGIN,
    CW_MESSAGE_RESUME,      /* the keys of sessions whose seats the sender seeks */
    CW_MESSAGE_SEAT_LETTER, /* by courier */
    CW_MESSAGE_FOR_CLIENT,
    CW_MESSAGE_PUBLISHED, /* the cell has sent all its updates for a tick */

    /* About what the whole cluster shares. */
    CW_MESSAGE_FACTS,     /* for the almanac */
    CW_MESSAGE_MAIL,      /* a cw_mail, to or from a base, or a note between cells */
    CW_MESSAGE_BROADCAST, /* to a channel's clients */
    CW_MESSAGE_SHELL,     /* a seat that has no entity, from a cell that is draining */
    CW_MESSAGE_EVICTION,  /* a name whose client the gateways are to drop */
    CW_MESSAGE_RELOAD,
    CW_MESSAGE_ACCOUNT, /* one has been reset or deleted */

    CW_MESSAGE_KIND_COUNT,
} cw_message_kind;
