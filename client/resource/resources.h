/* The side of the resource store that the library itself uses, all on the clients' thread. */
#pragma once

#include "client/include/cellwright/client.h"

/* Takes a reference, and starts the load if it is the first. A bad name gives a resource that has
 * failed. `name` has a NUL after its `size` bytes. */
cw_resource *cw_resources_acquire(cw_resources *resources, const char *name, size_t size);
void cw_resource_release(cw_resource *resource);
cw_resource *cw_resources_find(const cw_resources *resources, const char *name);

/* Takes in the loads that have finished: a resource's state changes only here. Returns a number
 * that changes whenever one has. */
uint64_t cw_resources_update(cw_resources *resources);
bool cw_resources_are_loading(const cw_resources *resources);

bool cw_resource_is_loading(const cw_resource *resource);
/* Why it failed, or NULL. */
const char *cw_resource_failure(const cw_resource *resource);

static inline bool cw_resource_is_loaded(const cw_resource *resource) {
    return !cw_resource_is_loading(resource) && !cw_resource_failure(resource);
}
