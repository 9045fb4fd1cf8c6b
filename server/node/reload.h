/* Reloading the scripts of a node's roles, all or none. Call these between two ticks. */
#pragma once

#include "server/node/node.h"

/* Logs what came of it. False if the old scripts still run. */
bool cw_node_reload(cw_node *node);
/* Reloads if a script has asked for that. */
void cw_node_reload_if_asked(cw_node *node);
