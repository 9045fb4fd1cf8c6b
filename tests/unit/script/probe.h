/* `probe`: a native module whose Property stands in for one property of a cell entity. */
#pragma once

#include "common/script/host.h"

PyObject *probe_module_init(void);
