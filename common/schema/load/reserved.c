/* Property names that would replace something that scripts need. */
#include "common/schema/load/loader.h"

/* The core of the cell's Entity. Any other attribute gives way to a property of the same name, so
 * that a release which adds one breaks no world. */
static const char *const cell_names[] = {"acceleration",    "addProximity",
                                         "addTimer",        "allClients",
                                         "alwaysActive",    "angularVelocity",
                                         "client",          "delTimer",
                                         "destroy",         "direction",
                                         "entitiesInRange", "id",
                                         "isDestroyed",     "moveToPoint",
                                         "nextThink",       "otherClients",
                                         "position",        "setAoIRadius",
                                         "spaceID",         "teleport",
                                         "velocity",        NULL};

/* What only the client's Entity has. */
static const char *const client_names[] = {"base", "cell", NULL};

static const char *const python_keywords[] = {
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",    NULL};

static bool is_among(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

void cw_check_name(cw_loader *loader, const cw_xml *element) {
    const char *name = element->name;
    if (!cw_is_own_dialect(loader)) {
        return;
    }
    /* XML has already refused every other character that Python would. */
    if (strpbrk(name, "-.:")) {
        cw_load_error(loader, element->source,
                      "%s cannot be a name in a script; use letters, digits and _", name);
    } else if (!strncmp(name, "__", 2)) {
        cw_load_error(loader, element->source,
                      "Python keeps names that start with __ for itself; rename %s", name);
    } else if (is_among(python_keywords, name)) {
        cw_load_warning(loader, element->source,
                        "%s is a Python keyword, so scripts can reach it only with getattr", name);
    }
}

void cw_check_property_name(cw_loader *loader, const cw_xml *element, unsigned flags) {
    const char *name = element->name;
    cw_check_name(loader, element);
    /* The engines' worlds declare base properties such as `position` on purpose. */
    bool matters = cw_is_own_dialect(loader) || flags & (CW_ON_CELL | CW_TO_ANY_CLIENT);
    bool is_on_client = flags & CW_TO_ANY_CLIENT && is_among(client_names, name);
    if (matters && (is_on_client || is_among(cell_names, name))) {
        cw_load_fault(loader, element->source,
                      "every entity%s has a built-in %s, which this property would replace; give "
                      "the property another name",
                      is_on_client ? " on a client" : "", name);
    }
}
