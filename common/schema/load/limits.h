/* What the loader refuses. docs/definitions.md lists these too. */
#pragma once

enum {
    CW_MAX_DEF_FILE_SIZE = 8 << 20,
    CW_MAX_DEFS_SIZE = 32 << 20, /* all files together */
    CW_MAX_NAME_SIZE = 200,
    CW_MAX_ENTITY_TYPES = 16384,
    CW_MAX_MEMBERS = 65535, /* a type's properties, or its methods of one role */
    CW_MAX_FIELDS = 4096,
    CW_MAX_INHERITANCE_DEPTH = 64,
    /* Inherited members and fields, and the parts of default values, over the whole schema. */
    CW_MAX_EXPANSION = 4 << 20,
    CW_MEMBER_WEIGHT = 4, /* towards that limit: a member takes more memory than a value */
};
