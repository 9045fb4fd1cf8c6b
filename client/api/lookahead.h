/* For a program that runs thousands of clients, which do not stay in the processor's cache. */
#pragma once

#include "client/include/cellwright/client.h"

/* Asks memory for what the poses of its active entities will need. */
void cw_client_expect_view(const cw_client *client);
