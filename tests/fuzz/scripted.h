/* The fuzzers' world with its scripts: a whole node on a simulated store. */
#pragma once

#include "server/node/node.h"

#include "tests/fuzz/harness.h"

/* Starts Python, the first time. In a guided build, its lines count as coverage. */
cw_interpreter *fuzz_python(void);
/* NULL is a finding, whose exception is printed. */
PyObject *fuzz_require_object(PyObject *object);

/* One at a time. */
cw_node *fuzz_node_create(const cw_log *log);
void fuzz_node_tick(cw_node *node);
void fuzz_node_destroy(cw_node *node);
