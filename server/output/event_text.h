/* Writing a client's events, one to a line. Both ignore all but enters, leaves, changes and calls.
 */
#pragma once

#include <stdio.h>

#include "client/include/cellwright/client.h"

/* Bytes are written as hexadecimal text, and numbers that are not finite as null. */
void cw_event_write_json(FILE *out, const cw_event *event);
void cw_event_write_text(FILE *out, const cw_event *event);
/* Bytes are a string of hexadecimal digits. */
void cw_data_write_json(FILE *out, cw_data data);
