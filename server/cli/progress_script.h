/* Progress for the commands whose work is done in Python. */
#pragma once

#include "common/script/python.h"

/* A function that owns a cw_progress. `show(step, done, total)` draws the line, and `show()` or
 * releasing the function clears it. NULL with an exception set. */
PyObject *cw_progress_function(void);
