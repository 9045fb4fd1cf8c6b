/* Worlds that a test writes to a temporary folder. */
#pragma once

#include "common/schema/schema.h"
#include "tests/unit/support/suite.h"

#define ROOT(body) "<root>" body "</root>"
#define PROPERTIES(body) "<Properties>" body "</Properties>"
#define PROPERTY(name, type, flags, more)                                                          \
    "<" name "><Type>" type "</Type><Flags>" flags "</Flags>" more "</" name ">"
#define ONLY_A "defs/entities.xml", ROOT("<A/>")

/* Takes pairs of a path and its text. A NULL text makes a FIFO. */
#define LOAD(problems, ...) load_files(problems, (const char *const[]){__VA_ARGS__, NULL})
cw_schema *load_files(cw_problems *problems, const char *const *files);
/* The same, but any problem fails the test. */
#define LOAD_CLEAN(...) load_clean_files((const char *const[]){__VA_ARGS__, NULL})
cw_schema *load_clean_files(const char *const *files);
/* Whether a problem's printed form contains the text. */
bool has_problem(const cw_problems *problems, const char *text);
