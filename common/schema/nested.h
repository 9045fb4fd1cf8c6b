/* Checking and coding a value that sits inside others. Private to values and edits. */
#pragma once

#include "common/schema/codec.h"

/* Where a value sits in its container. NULL is the outermost value. */
typedef struct cw_place {
    const struct cw_place *outer;
    const cw_type *container_type;
    const cw_value *container;
    uint32_t index;
    uint32_t depth;      /* the number of containers around the value */
    const cw_value *key; /* in a dict, the value's key if it is known */
} cw_place;

cw_place cw_place_in(const cw_place *outer, const cw_type *container_type,
                     const cw_value *container, uint32_t index);
/* Like cw_fail, with the place in front: "[3].count: ...". */
bool cw_fail_at(cw_error *error, const cw_place *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool cw_check_item(const cw_place *place, const cw_value *item, cw_error *error);
bool cw_is_hashable(const cw_value *value);

/* The bytes that a container spends on saying that it has `count` items. */
size_t cw_count_size(const cw_type *type, cw_value_kind kind, uint32_t count);
/* A list of `count` items, from index `first` of a container that has `depth` others around it. */
cw_value cw_decode_items(const cw_type *container, uint32_t depth, uint32_t first, uint32_t count,
                         cw_reader *reader);
