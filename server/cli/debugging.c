#include "server/cli/debugging.h"

#include "common/script/helper.h"
#include "common/script/watchdog.h"
#include "server/cli/commands.h"

int cw_start_debugging(const cw_world *world, cw_debug_options options, const cw_log *log,
                       const char *command) {
    if (!options.is_wanted) {
        return CW_EXIT_OK;
    }
    /* It cannot tell a script that is stuck from one that is at a breakpoint. */
    cw_watchdog_retire(cw_host_main(world->host)->watchdog);
    return cw_status_of_refusal(
        log, command,
        cw_call_helper("debugging", "listen", "(ii)", (int)options.port, options.waits));
}
