/* The inside of a mirror: a tree of nodes beside the Python objects, one for each container and
 * vector, through which an object finds its place in the value. */
#pragma once

#include "common/script/mirror.h"

#include "common/script/conversion.h"
#include "common/script/objects.h"

typedef struct cw_mirror_node cw_mirror_node;

/* A key of a PYTHON dict. Serial numbers only grow, so the entries stay sorted by them. */
typedef struct cw_mirror_entry {
    uint64_t serial;
    PyObject *key;
} cw_mirror_entry;

struct cw_mirror_node {
    cw_mirror *mirror;
    cw_mirror_node *parent;
    uint32_t index_hint; /* where it last was among its parent's children */
    const cw_type *type;
    cw_value_kind kind;
    cw_link *link; /* in its object, which it does not keep alive; NULL for a tuple */
    CW_ARRAY(cw_mirror_node *) children; /* one per item of the value; NULL for a scalar */

    /* For CW_VALUE_DICT. */
    PyObject *serials; /* from key to serial number */
    CW_ARRAY(cw_mirror_entry) entries;
};

struct cw_mirror {
    const cw_converter *converter;
    cw_mirror_owner owner;
    PyObject *object;
    cw_mirror_node *root; /* NULL if the whole value is a converter's object */
    uint64_t version;     /* counts edits, to notice one made by a script in the midst of another */
    uint32_t users;       /* its owner, and the edits that are under way */
    bool has_user_objects; /* which can change without the mirror knowing */
    bool is_destroyed;
};

/* Makes the object for a value that no script can reach, and its node or NULL. */
PyObject *cw_mirror_build(cw_mirror *mirror, const cw_type *type, const cw_value *value,
                          cw_mirror_node **node);
/* Frees a node, or NULL, and all below it; their objects become ordinary values. Runs no script. */
void cw_mirror_node_free(cw_mirror_node *node);
void cw_mirror_release(cw_mirror *mirror);
/* Notes a new last key of a dict. */
bool cw_mirror_add_key(cw_mirror_node *node, PyObject *key);

/* Replaces the items from `start` up to `end` of a linked object's value. */
typedef struct cw_splice {
    uint32_t start, end;
    bool is_slice;
    PyObject *const *items; /* no script may change this array */
    uint32_t count;
    /* Optional: the objects that are replaced. Those that are also among `items` only move, and
     * keep their identity. */
    PyObject *const *old_items;
    PyObject *key; /* in a dict, for messages */
} cw_splice;

/* Converts the items, has the owner store them, and updates the nodes. Returns a tuple of what the
 * caller must now put in the object, before any script can run; or NULL, with nothing changed. */
PyObject *cw_mirror_splice(const cw_link *link, PyObject *object, const cw_splice *splice);
/* Only converts the items, to see whether they would pass. */
bool cw_mirror_check(const cw_link *link, PyObject *object, const cw_splice *splice);
/* Raises DestroyedError if the linked object's entity is gone. */
bool cw_require_alive(const cw_link *link, PyObject *object);
/* Whether putting `item` where `old_item` is, at this index, changes nothing. */
bool cw_mirror_holds(const cw_mirror_node *node, uint32_t index, PyObject *old_item,
                     PyObject *item);

/* Makes a linked list hold the items of the plain list `wanted`, with the least slice that does. */
bool cw_list_become(cw_list_object *self, PyObject *wanted);
