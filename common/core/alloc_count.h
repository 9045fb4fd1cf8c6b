/* For benchmarks and tests. */
#pragma once

#include <stdint.h>

/* The calls that this thread has made to the functions of alloc.h. */
uint64_t cw_allocation_count(void);
