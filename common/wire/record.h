/* A record is everything that one packet says about one entity. docs/replication.md gives the
 * format, and the rules by which a client applies it. Readers fail their cw_reader on bad input. */
#pragma once

#include "common/wire/motion.h"

enum {
    CW_MAX_ALIAS = (1 << 20) - 1,
    /* The temporaries that a client may still be sent have numbers less than this far apart. */
    CW_TEMPORARY_WINDOW = 1 << 14,
};

typedef enum cw_record_kind {
    CW_RECORD_UPDATE,    /* alias */
    CW_RECORD_ENTER,     /* id, alias, wire_type: its values need no baseline */
    CW_RECORD_RETURN,    /* id, alias: its values are the changes to a cached entity */
    CW_RECORD_LEAVE,     /* id: cache it */
    CW_RECORD_DROP,      /* id: forget it */
    CW_RECORD_DESTROY,   /* id: forget it, for it is gone */
    CW_RECORD_TEMPORARY, /* number, wire_type: an entity that this record is all there is of */
} cw_record_kind;

typedef struct cw_record {
    cw_record_kind kind;
    uint32_t id, alias, wire_type, number;

    /* Only about the client's own player, and whenever such a record has a motion. */
    bool has_owner;
    uint32_t space;
    uint32_t correction;  /* changes whenever the server overrules the client's moves */
    cw_bytes whereabouts; /* an encoded cw_whereabouts, or empty if they are as before */

    bool has_motion;
    cw_motion motion;                      /* when read */
    const cw_packed_motion *packed_motion; /* to write */

    bool has_values;
    uint32_t version;
    cw_bytes changes; /* of cw_change */

    cw_bytes calls; /* of cw_call */

    /* The sum of cw_value_checksum over the properties whose bits are set in `checked`, by wire
     * index, lowest bit first. */
    bool has_checksum;
    uint32_t checksum;
    cw_bytes checked;
} cw_record;

void cw_record_write(cw_buffer *out, const cw_record *record, cw_anchor anchor);
cw_record cw_record_read(cw_reader *reader, cw_anchor anchor);

/* Starts a change. An encoded value follows it, or an encoded edit. */
typedef struct cw_change {
    uint32_t property; /* by wire index */
    bool is_edit;
    uint32_t age; /* an edit made the version that is this far before the record's */
} cw_change;

void cw_change_write(cw_buffer *out, cw_change change);
cw_change cw_change_read(cw_reader *reader);

typedef struct cw_call {
    uint32_t number; /* counts up per entity, with gaps, and wraps */
    uint32_t method; /* by wire index */
    cw_bytes arguments;
} cw_call;

void cw_call_write(cw_buffer *out, cw_call call);
cw_call cw_call_read(cw_reader *reader);

uint32_t cw_value_checksum(uint32_t wire_index, cw_bytes encoded_value);
