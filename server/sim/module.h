/* `_cellwright_sim`, on which cellwright.testing is built. */
#pragma once

#include "common/script/host.h"

#include "common/script/settings_loader.h"

/* For cw_host_config.modules. */
PyObject *cw_sim_module_init(void);

/* Says which world each Sim of the entered interpreter runs. Both must outlive those. False with an
 * exception set. */
bool cw_sim_module_set_world(const cw_schema *schema, cw_overrides overrides);
