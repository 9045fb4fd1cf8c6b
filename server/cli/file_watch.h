/* Notices when a world's scripts or definitions are saved. It looks at the files' sizes and times,
 * off the loop, which works however an editor saves and on any file system. */
#pragma once

#include <uv.h>

#include "common/core/log.h"
#include "common/schema/schema.h"

typedef struct cw_file_watch cw_file_watch;

/* Changes count from now, so call it before the scripts are read. Both must outlive it. */
cw_file_watch *cw_file_watch_create(const cw_schema *schema, const cw_log *log);
/* Call it often, from the loop. True once for each change, when the files have come to rest. */
bool cw_file_watch_poll(cw_file_watch *watch, uv_loop_t *loop);
/* Once the loop has been closed. Accepts NULL. */
void cw_file_watch_free(cw_file_watch *watch);
