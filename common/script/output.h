/* Scripts' `logging` and `print`, in the interpreter's log. */
#pragma once

#include "common/script/host.h"

/* For the entered interpreter. False with an exception set. */
bool cw_route_output(cw_interpreter *interpreter, bool takes_prints);
