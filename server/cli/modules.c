/* The native modules that scripts can import in this program. */
#include "server/cli/world.h"

#include "client/script/scripts.h"
#include "server/base_script/runtime.h"
#include "server/script/runtime.h"
#include "server/sim/module.h"

static const cw_native_module modules[] = {
    {"_cellwright_client", cw_client_module_init},
    {"_cellwright_cell", cw_cell_module_init},
    {"_cellwright_base", cw_base_module_init},
    {"_cellwright_sim", cw_sim_module_init},
};

cw_host *cw_start_python(cw_error *error) {
    cw_host_config config = {.modules = modules, .module_count = CW_COUNT_OF(modules)};
    return cw_host_start(&config, error);
}
