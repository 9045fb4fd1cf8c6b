/* Calling a component's methods from afar, as in `self.client.lamp.flash()`. */
#pragma once

#include "common/script/helper.h"

/* The part of a remote, such as a mailbox, that reaches the component in this slot. */
static inline PyObject *cw_component_remote(PyObject *remote, const char *slot) {
    return cw_call_helper("component_classes", "ComponentRemote", "(Os)", remote, slot);
}
