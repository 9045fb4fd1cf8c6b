/* What a clustered cell's scripts have to do with all that the cluster shares. */
#pragma once

#include "server/binding/commons.h"
#include "server/script/runtime.h"

/* A zeroed one ends it. */
void cw_runtime_join_commons(cw_runtime *runtime, cw_commons_access commons);
/* What another member has done: to globalData, or to a space. `name` is NULL for no level. */
void cw_runtime_take_global(cw_runtime *runtime, cw_bytes key, const cw_bytes *value);
void cw_runtime_set_level(cw_runtime *runtime, uint32_t space, const char *name);
void cw_runtime_end_space(cw_runtime *runtime, uint32_t space);
/* A cell part that had ended lives again, on another cell. */
void cw_runtime_note_made_again(cw_runtime *runtime, uint32_t id);
/* Whether uses or signals wait here for their `delay`. No entity takes them along. */
bool cw_runtime_has_delayed_targets(cw_runtime *runtime);

/* A test sees one world, so what it does on one cell the rest must know at once. If it is acting,
 * this enters each sibling, and calls `tell` with the context of that one's commons. */
void cw_runtime_tell_siblings(cw_runtime *runtime, void (*tell)(void *context, cw_bytes news),
                              cw_bytes news);
/* False if a sibling does the reload that this member has started, for all of them. */
bool cw_runtime_reloads_for(const cw_runtime *runtime, uint32_t starter);
