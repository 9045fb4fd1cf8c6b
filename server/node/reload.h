/* Reloading the scripts of a node's roles, all or none. Call these between two ticks. */
#pragma once

#include "server/node/node.h"

/* Logs what came of it. False if the old scripts still run. */
bool cw_node_reload(cw_node *node);
/* Reloads if a script has asked for that. */
void cw_node_reload_if_asked(cw_node *node);
/* In a cluster, the first reloads this member alone. This one asks all, and reloads none unless all
 * can. It may not be done yet when it returns. */
void cw_node_reload_everywhere(cw_node *node);

/* Imports the new scripts, and keeps the old. Returns the errors, or ""; the caller frees that. */
char *cw_node_try_reload(cw_node *node);
/* Logs the outcome, and tells the scripts. */
void cw_node_announce_reload(cw_node *node, const char *refusal);
