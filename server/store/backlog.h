/* Keeping the requests that wait for a failing database within bounds. */
#pragma once

#include "server/store/message.h"

/* Appends the batches, with each PATCH as the WRITEs that it stands for, and frees them. */
void cw_store_backlog_add(cw_buffer *backlog, cw_buffer *batches);
/* Folds each unconfirmed write into the one before it for the same row, from `start` on. */
void cw_store_backlog_merge(cw_buffer *backlog, size_t start, const cw_schema *schema);
/* Answers UNAVAILABLE to whatever in the batch wants an answer. Leaves only the changes to rows
 * that are held, in a form that merges; and what is for members alone, as it is. */
void cw_store_backlog_shed(cw_buffer *batch, cw_buffer *replies);
