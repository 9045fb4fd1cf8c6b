/* The heap's pages. A large world is walked all over on every tick, and with small pages most of
 * those reads would also miss the processor's table of pages. All this has an effect only on Linux
 * with glibc. */
#pragma once

#include <stddef.h>

/* For the rest of the process's life. It is for a program to ask for, and never a library. */
void cw_use_huge_pages(void);
/* For alloc.c: after each allocation. */
void cw_advise_huge_pages(void *block, size_t size);
/* Gives the heap's free pages back to the system. It takes milliseconds. */
void cw_return_free_memory(void);
