/* A log of one JSON object on each line of standard error. */
#pragma once

#include "common/core/log.h"

/* For cw_log.write. Any thread may call it. */
void cw_write_json_entry(void *unused, cw_log_level level, const char *message);
