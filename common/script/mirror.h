/* The Python face of a container property, whose truth is a cw_value. Its lists, dicts and vectors
 * turn each change into a cw_edit, and change only once the owner has accepted that.
 *
 *     get:  if (!mirror) mirror = cw_mirror_create(...); return cw_mirror_object(mirror);
 *     set:  if (mirror && cw_mirror_is_live(mirror, object)) return; (`self.bag += [x]`)
 *           convert and store; cw_mirror_detach(mirror); mirror = NULL;
 *
 * What scripts see:
 * - An inserted value is copied. An item that is removed or replaced becomes an ordinary value; one
 *   that only moves (sort, insert, `bag[:] = [kept items]`) stays tracked.
 * - A FIXED_DICT's fields are attributes too, unless a dict has that attribute (`items`, `keys`).
 * - An `implementedBy` object reports no changes: whoever wants them must convert it again.
 * - heapq works, but copies the list on each call. `list.append(bag, x)` is not seen.
 */
#pragma once

#include "common/script/convert.h"

#include "common/schema/edit.h"

typedef struct cw_mirror cw_mirror;

/* The edit's items are of the right type and depth; the whole value's size is the callback's to
 * check, and so is the path (cw_edit_check), since a script may have replaced the value while the
 * mirror was being made. It stores the edit (cw_edit_apply) and returns true, or raises and returns
 * false. It runs no script. Afterwards the mirror frees whatever `edit->items` holds. */
typedef bool cw_edit_callback(PyObject *owner, uint32_t property_index, cw_edit *edit);

typedef struct cw_mirror_owner {
    PyObject *object; /* kept alive until the mirror is detached */
    uint32_t property_index;
    const char *property_name; /* for messages; it must outlive the mirror */
    cw_edit_callback *on_edit;
} cw_mirror_owner;

/* Whether to read this value through a mirror. If not, use cw_value_to_python, and bind the result
 * to its attribute when the value is a CW_VALUE_VECTOR. */
static inline bool cw_needs_mirror(const cw_value *value) {
    return cw_value_has_items(value);
}

/* NULL with an exception set. It may run scripts, as cw_value_to_python may. */
cw_mirror *cw_mirror_create(const cw_converter *converter, const cw_type *type,
                            const cw_value *value, cw_mirror_owner owner);
/* A new reference. */
PyObject *cw_mirror_object(const cw_mirror *mirror);
bool cw_mirror_has_user_objects(const cw_mirror *mirror);
/* Whether assigning `object` to the property would change nothing. */
bool cw_mirror_is_live(const cw_mirror *mirror, PyObject *object);
/* Frees the mirror; its objects live on as ordinary values. Accepts NULL. Forget the pointer first,
 * since releasing objects can run scripts. */
void cw_mirror_detach(cw_mirror *mirror);
/* The same for an owner that is destroyed, except that changing the objects raises DestroyedError.
 */
void cw_mirror_detach_destroyed(cw_mirror *mirror);
