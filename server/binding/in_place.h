/* Changes that nothing reports: those that a script makes inside a plain Python object. */
#pragma once

#include "server/binding/property.h"

/* Whether a value of one of its properties may hold an `implementedBy` object. */
bool cw_type_has_user_objects(const cw_entity_type *type);
/* Converts the `implementedBy` objects that scripts were given, and stores what differs. The
 * objects stay the properties' own. It runs scripts, and reports what they raise. Returns whether a
 * script could still change a persistent one without reading its property. */
bool cw_take_in_place_changes(const cw_property_access *access, PyObject *entity);
/* Whether anything but the caller's one reference leads to something mutable within the object. In
 * doubt it says yes. */
bool cw_is_held_elsewhere(PyObject *object);
