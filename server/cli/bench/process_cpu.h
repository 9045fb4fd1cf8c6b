/* The CPU time of other processes, as the operating system counts it. */
#pragma once

#include <sys/types.h>

/* Seconds of user and system time, in all its threads. 0 if it has gone. */
double cw_cpu_of_process(pid_t process);
/* With that of its children, living or waited for. */
double cw_cpu_of_family(pid_t parent);
