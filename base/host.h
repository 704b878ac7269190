/* base/host.h: making use of the machine for large jobs. */
#pragma once

#include <stddef.h>

/* The cores that this process may run on. */
unsigned pt_host_cores(void);
/* As malloc, for a block that is about to be filled: huge pages spare most of its page faults. */
void *pt_host_allocate(size_t size);
