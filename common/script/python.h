/* CPython's headers. Include this, or a header that does, before any system header. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* For a PyMethodDef whose function has another signature than PyCFunction. */
#define CW_PY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))
