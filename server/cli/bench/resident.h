/* A process's resident memory, as the operating system counts it. */
#pragma once

#include <sys/types.h>

/* Without shared memory, such as the benchmark's journal. NAN if the process has gone. */
double cw_resident_bytes(pid_t process);
