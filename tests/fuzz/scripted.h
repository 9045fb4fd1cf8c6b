/* The fuzzers' world with its scripts: a whole node on a simulated store. */
#pragma once

#include "server/node/node.h"

#include "tests/fuzz/harness.h"

/* Starts Python, the first time. */
cw_interpreter *fuzz_python(void);
/* In a guided build, its lines then count as coverage. They do while a node lives. */
void fuzz_count_lines(bool is_on);
/* NULL is a finding, whose exception is printed. */
PyObject *fuzz_require_object(PyObject *object);

/* One at a time. */
cw_node *fuzz_node_create(const cw_log *log);
void fuzz_node_tick(cw_node *node);
void fuzz_node_destroy(cw_node *node);
