/* What a clustered base's scripts have to do with the other members. Each of these that runs
 * Python enters the base's interpreter, and leaves it again. */
#pragma once

#include "server/base_script/runtime.h"

#include "server/binding/commons.h"
#include "server/cluster/journal.h"
#include "server/persist/keeper.h"

/* A zeroed one ends it. */
void cw_base_runtime_join_commons(cw_base_runtime *runtime, cw_commons_access commons);
cw_keeper *cw_base_runtime_keeper(const cw_base_runtime *runtime);
/* What another member has done to globalData. */
void cw_base_runtime_take_global(cw_base_runtime *runtime, cw_bytes key, const cw_bytes *value);
/* Runs none of its callbacks. */
void cw_base_runtime_discard(cw_base_runtime *runtime, cw_base_entity *entity);

/* These three are a cw_book's `write`, `ask` and `restore`. The last appends the ids that it has
 * restored, and does not yet run their onRestore. */
bool cw_base_runtime_pack(cw_base_runtime *runtime, uint32_t id, cw_buffer *out);
bool cw_base_runtime_reclaim(cw_base_runtime *runtime, cw_bytes packed, cw_store_message *request);
void cw_base_runtime_restore(cw_base_runtime *runtime, cw_journal_entries entries,
                             cw_u32_array *ids);
void cw_base_runtime_greet(cw_base_runtime *runtime, const cw_u32_array *restored);
