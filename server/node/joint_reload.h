/* Reloading the scripts of a whole cluster: each member tries its own first, and none changes
 * unless all can. */
#pragma once

typedef struct cw_joint_reload cw_joint_reload;
struct cw_node;

cw_joint_reload *cw_joint_reload_create(struct cw_node *node);
void cw_joint_reload_destroy(cw_joint_reload *reload);
/* Between ticks. One that is under way starts again. */
void cw_joint_reload_start(cw_joint_reload *reload);
/* Once a tick, after it: does what other members have asked. */
void cw_joint_reload_tend(cw_joint_reload *reload);
