/* Whatever it was told, a server must go on sending what a real client can read. */
#pragma once

#include "client/include/cellwright/client.h"
#include "common/wire/channel.h"

/* Gives the client the update that has arrived. A bad record in it is a finding. */
void fuzz_judge(cw_client *client, const cw_arrival *arrival);
