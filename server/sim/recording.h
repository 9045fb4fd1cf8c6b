/* Recording all that one client is given, for another to replay. docs/web-client.md has the format.
 */
#pragma once

#include "server/sim/sim.h"

/* For the next client to join. False, with errno set, if the file cannot be written. */
bool cw_recording_open(cw_sim *sim, const char *path);
/* Just before the client connects. It takes the sim's `next_recording`, if there is one. */
void cw_recording_start(cw_sim_client *client);
/* These do nothing for a client that is not recorded. */
void cw_recording_datagram(cw_sim_client *client, cw_bytes datagram);
void cw_recording_update(cw_sim_client *client);
void cw_recording_close(FILE *recording);
