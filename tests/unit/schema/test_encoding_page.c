/* The examples in docs/value-encoding.md, read from the page itself. */
#include <sodium.h>

#include "common/schema/codec.h"
#include "common/schema/edit.h"
#include "common/source/files.h"
#include "tests/unit/schema/world.h"

enum {
    MAX_CELLS = 4,
    MAX_BYTES = 64
};

/* The page's text from after `start` up to `end`, which the caller frees. */
static char *passage(const char *start, const char *end) {
    cw_buffer page = {0};
    CU_ASSERT_FATAL(cw_read_regular_file("docs/value-encoding.md", 1 << 20, &page, NULL));
    cw_write_u8(&page, 0);
    const char *from = strstr((const char *)page.data, start);
    const char *to = from ? strstr(from += strlen(start), end) : NULL;
    CU_ASSERT_PTR_NOT_NULL(to);
    char *text = to ? cw_copy_bytes(from, (size_t)(to - from)) : cw_copy_string("");
    cw_buffer_free(&page);
    return text;
}

/* Calls `check` with the texts in backticks of each row under `header`. */
static void each_row(const char *header, size_t width, void (*check)(char **cells)) {
    char *table = passage(header, "\n\n"), *rest = NULL, *cells[MAX_CELLS];
    size_t count = 0;
    strtok_r(table, "`", &rest);
    while ((cells[count % width] = strtok_r(NULL, "`", &rest))) {
        strtok_r(NULL, "`", &rest);
        if (++count % width == 0) {
            check(cells);
        }
    }
    CU_ASSERT(count >= 3 * width && count % width == 0);
    free(table);
}

static cw_bytes from_hex(const char *hex, uint8_t *bytes) {
    size_t size = 0;
    CU_ASSERT(!sodium_hex2bin(bytes, MAX_BYTES, hex, strlen(hex), " ", &size, NULL));
    return (cw_bytes){bytes, size};
}

static cw_schema *load_value(const char *type, const char *value) {
    char *text = cw_format(ROOT(PROPERTIES(PROPERTY("p", "%s", "CELL", "<Default>%s</Default>"))),
                           type, value);
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): ROOT joins literals */
    cw_schema *schema = LOAD_CLEAN(ONLY_A, "defs/A.def", text);
    free(text);
    return schema;
}

static void check_value(char **cells) {
    cw_schema *schema = load_value(cells[0], cells[1]);
    REQUIRE(schema);
    const cw_property *property = schema->types->properties;
    uint8_t bytes[MAX_BYTES];
    cw_bytes expected = from_hex(cells[2], bytes);
    cw_buffer out = {0};
    cw_value_encode(property->type, &property->default_value, &out);
    CU_ASSERT(out.size == expected.size && !memcmp(out.data, bytes, out.size));
    cw_buffer_free(&out);
    cw_schema_free(schema);
}

static void check_edit(char **cells) {
    cw_schema *before = load_value(cells[0], cells[1]), *after = load_value(cells[0], cells[3]);
    REQUIRE(before && after);
    const cw_property *property = before->types->properties;
    cw_value value = cw_value_copy(&property->default_value);
    uint8_t bytes[MAX_BYTES];
    cw_reader reader = cw_reader_of(from_hex(cells[2], bytes));
    cw_edit edit;
    if (cw_edit_decode(&edit, property->type, &reader) &&
        cw_edit_check(&edit, property->type, &value, NULL)) {
        cw_edit_apply(&edit, &value);
    }
    CU_ASSERT(!reader.left && cw_value_equals(&value, &after->types->properties->default_value));
    cw_value_free(&edit.items);
    cw_value_free(&value);
    cw_schema_free(before);
    cw_schema_free(after);
}

static void test_the_values(void) {
    each_row("| Type | Value | Bytes |", 3, check_value);
}

static void test_the_edits(void) {
    each_row("| Type | Before | Edit | After |", 4, check_edit);
}

/* test_definitions.py works the page's digest out from its text. The example has server-only
 * members and a default, which that ignores. */
static void test_F36_the_digest_with_and_without_scripts(void) {
    char *text = passage("```xml\n", "```"), *hex = passage("Its digest is `", "`");
    static const char *const files[] = {"notes.txt", "entities/cell/Chest.py",
                                        "entities/client/Chest.py", "entities/base/Chest.py"};
    uint8_t expected[MAX_BYTES] = {0};
    CU_ASSERT_EQUAL(from_hex(hex, expected).size, CW_DIGEST_SIZE);
    for (size_t i = 0; i < CW_COUNT_OF(files); i++) {
        cw_schema *schema = LOAD_CLEAN("defs/entities.xml", "<root><Chest/></root>",
                                       "defs/Chest.def", text, files[i], "");
        CU_ASSERT(schema && !memcmp(schema->types->digest, expected, CW_DIGEST_SIZE));
        cw_schema_free(schema);
    }
    free(text);
    free(hex);
}

CW_TEST_MAIN(CW_TEST(test_the_values), CW_TEST(test_the_edits),
             CW_TEST(test_F36_the_digest_with_and_without_scripts))
