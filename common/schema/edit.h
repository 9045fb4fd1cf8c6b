/* A change inside a container value, which can travel in place of the whole value. */
#pragma once

#include "common/core/buffer.h"
#include "common/core/error.h"
#include "common/schema/value.h"

/* Replaces the items from `start` up to `end`, in the container that `path` leads to. */
typedef struct cw_edit {
    uint32_t path[CW_MAX_VALUE_DEPTH]; /* indices into `items`, from the outside in */
    uint32_t depth;
    uint32_t start, end;
    bool is_slice;  /* otherwise one item replaces one item */
    cw_value items; /* a CW_VALUE_LIST, which the edit owns */
} cw_edit;

/* Whether `root` still passes cw_value_check after the edit. Costs only the edit's size, so it
 * trusts the edit's maker, who has the dict's index, not to add a key that the dict keeps. */
bool cw_edit_check(const cw_edit *edit, const cw_type *type, const cw_value *root, cw_error *error);

/* These three need an edit that passes the check, and `root` as it is before the edit. */
int64_t cw_edit_growth(const cw_edit *edit, const cw_type *type, const cw_value *root);
void cw_edit_encode(const cw_edit *edit, const cw_type *type, const cw_value *root, cw_buffer *out);
/* Swaps: afterwards the edit holds the replaced items, and applying it again undoes it. */
void cw_edit_apply(cw_edit *edit, cw_value *root);

/* Safe on hostile bytes. Needs only the type, so cw_edit_check must follow. */
bool cw_edit_decode(cw_edit *edit, const cw_type *type, cw_reader *reader);
