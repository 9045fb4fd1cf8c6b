/* The kinds of id that the members of a cluster draw from the store. */
#pragma once

typedef enum cw_id_kind {
    CW_IDS_ENTITY,
    CW_IDS_SESSION,
    CW_IDS_SPACE,
    CW_IDS_DATABASE, /* see cw_store_new_id */
    CW_ID_KIND_COUNT,
} cw_id_kind;
