/* Counters as scripts see them. */
#pragma once

#include "common/script/python.h"

#include "server/node/node.h"

/* A new dict by name, or NULL with an exception set. */
PyObject *cw_counters_to_python(cw_counters counters);
