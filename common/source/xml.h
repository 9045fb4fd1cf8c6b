/* XML as the engines accept it, which is more than the standard does. */
#pragma once

#include "common/core/arena.h"
#include "common/core/buffer.h"
#include "common/core/error.h"

enum {
    CW_MAX_XML_NODES = 1 << 20, /* the elements and attributes of all the files of one load */
    CW_MAX_XML_DEPTH = 128,
    CW_MAX_XML_NAME_SIZE = 200,
};

typedef struct cw_xml {
    const char *name;
    const char *text;        /* the first run that is not blank, trimmed; else "" */
    const char **attributes; /* name, value, name, value, NULL; or NULL for none */
    struct cw_xml *children, *next;
    cw_source source;
} cw_xml;

#define CW_EACH_CHILD(child, parent)                                                               \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (const cw_xml *child = cw_xml_children(parent); child; child = child->next)

/* Returns the root element, or NULL after adding an error. Elements borrow `file`.
 * `node_count` runs on from file to file, up to CW_MAX_XML_NODES. */
const cw_xml *cw_xml_parse(cw_arena *arena, const char *file, cw_bytes bytes, uint64_t *node_count,
                           cw_problems *problems);

/* These accept NULL for an element that is absent. */
static inline const cw_xml *cw_xml_children(const cw_xml *element) {
    return element ? element->children : NULL;
}
const cw_xml *cw_xml_child(const cw_xml *element, const char *name); /* the first, or NULL */
uint32_t cw_xml_child_count(const cw_xml *element);
const char *cw_xml_attribute(const cw_xml *element, const char *name);

/* Rewrites a file as UTF-8 that expat accepts, with every element on its old line. Returns the
 * first line whose encoding had to be guessed, or 0. */
uint32_t cw_xml_clean(cw_bytes bytes, cw_buffer *out);
