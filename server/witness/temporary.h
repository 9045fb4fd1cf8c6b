/* Temporary entities: each is one record, which every client in range gets once. The server keeps
 * no entity, pair or alias for one, only its encoding until those clients have acknowledged it. */
#pragma once

#include "server/witness/replica.h"

enum {
    CW_MAX_TEMPORARY_SIZE = 1024, /* bytes of encoded properties, so that it fits a datagram */
    /* One that a client has not acknowledged by then is given up. */
    CW_TEMPORARY_PATIENCE_SECONDS = 10,
};

typedef struct cw_temporary cw_temporary;

/* Encodes checked `values`, by property index. NULL if they are too large. */
cw_temporary *cw_temporary_create(const cw_entity_type *type, const cw_motion *pose,
                                  const cw_value *values, cw_error *error);
void cw_temporary_release(cw_temporary *temporary);

/* For another cell. Reading gives NULL if it fails the reader. */
void cw_temporary_write(const cw_temporary *temporary, cw_buffer *out);
cw_temporary *cw_temporary_read(const cw_schema *schema, cw_reader *reader);

/* The witness holds it from now on. */
void cw_witness_owe_temporary(cw_witness *witness, cw_temporary *temporary);
