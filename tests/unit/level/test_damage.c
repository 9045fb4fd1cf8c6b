/* The fixtures as other editors save them, and as accidents leave them. */
#include "common/core/random.h"
#include "tests/unit/level/probe.h"

static const char *const fixtures[] = {FIXTURES "yard.map", FIXTURES "arch.map",
                                       FIXTURES "town.tmx", FIXTURES "town.tmj"};

typedef struct style {
    const char *start, *line_end, *blank, *end; /* `blank` is for a space outside quotes */
    unsigned width;                             /* of a character; 0 for UTF-8 */
    bool is_big_endian;
} style;

static void write_styled(cw_buffer *out, const style *how, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t code = (uint8_t)text[i];
        if (how->width && code == 0xc3) {
            code = (uint8_t)text[++i] + 0x40;
        }
        unsigned width = how->width ? how->width : 1;
        cw_write_fixed(out, how->is_big_endian ? (uint64_t)code << 8 * (width - 1) : code, width);
    }
}

static cw_buffer restyle(cw_bytes text, const style *how) {
    cw_buffer out = {0};
    cw_write_bytes(&out, how->start, strlen(how->start));
    bool is_quoted = false;
    for (const char *at = (const char *)text.data; *at;) {
        is_quoted ^= *at == '"';
        const char *instead = *at == '\n'                ? how->line_end
                              : *at == ' ' && !is_quoted ? how->blank
                                                         : NULL;
        size_t size = (uint8_t)*at == 0xc3 ? 2 : 1;
        write_styled(&out, how, instead ? instead : at, instead ? strlen(instead) : size);
        at += size;
    }
    write_styled(&out, how, how->end, strlen(how->end) + (*how->end != 0));
    return out;
}

static void test_encodings_line_ends_and_spacing_change_nothing(void) {
    static const style styles[] = {
        {"\xef\xbb\xbf", "\n", " ", "", 0, false},
        {"", "\r\n", " ", "", 0, false},
        {"", "\r", " ", "", 0, false},
        {"\xff\xfe", "\r\n", " ", "", 2, false},
        {"\xfe\xff", "\n", " ", "", 2, true},
        {"", "\n", " ", "", 2, false},
        {"", "\n", " ", "", 1, false},
        {"\n\n", "\n", " \t ", "\x1a", 0, false},
    };
    folder here = open_folder(), clean = open_folder();
    for (size_t i = 0; i < CW_COUNT_OF(fixtures); i++) {
        cw_buffer text = read_file(fixtures[i]);
        load_path(&clean, fixtures[i]);
        for (size_t j = 0; j < CW_COUNT_OF(styles); j++) {
            cw_buffer saved = restyle(cw_buffer_bytes(&text), &styles[j]);
            load_bytes(&here, fixtures[i] + strlen(FIXTURES), cw_buffer_bytes(&saved));
            CU_ASSERT(is_same_level(clean.level, here.level));
            cw_buffer_free(&saved);
        }
        cw_buffer_free(&text);
    }
    close_folder(&here);
    close_folder(&clean);
}

static bool names_a_place(const folder *here) {
    const cw_problem *last = &here->problems.list.items[here->problems.list.count - 1];
    return last->line || says(here, "at offset");
}

/* load_bytes checks whatever comes out. Frees the file. */
static void damage(folder *here, const char *name, cw_buffer file, cw_random *random) {
    static const char marks[] = "0123456789-.e \"{}()[]<>/,\\\xff\x7f\x80";
    const char *rounds = getenv("CELLWRIGHT_FUZZ_ROUNDS");
    long count = rounds ? strtol(rounds, NULL, 10) : 250, refused = 0;
    for (long round = 0; round < count; round++) {
        size_t size = cw_random_below(random, (uint32_t)file.size - 2);
        /* Entity text that stops between two entities is whole. */
        CU_ASSERT(load_bytes(here, name, (cw_bytes){file.data, size})
                      ? strstr(name, ".map") && memchr(file.data + size - 2, '}', 2)
                      : names_a_place(here));
        uint8_t *copy = (uint8_t *)cw_copy_bytes(file.data, file.size);
        for (uint32_t edits = 1 + cw_random_below(random, 4); edits--;) {
            uint8_t byte = round % 2 ? (uint8_t)marks[cw_random_below(random, sizeof marks)]
                                     : (uint8_t)cw_random_next(random);
            copy[cw_random_below(random, (uint32_t)file.size)] = byte;
        }
        refused += !load_bytes(here, name, (cw_bytes){copy, file.size});
        free(copy);
    }
    CU_ASSERT(refused > 0 && refused < count);
    cw_buffer_free(&file);
}

static void test_truncated_and_mutated_files_load_soundly_or_are_explained(void) {
    folder here = open_folder();
    cw_random random = {4};
    for (size_t i = 0; i < CW_COUNT_OF(fixtures); i++) {
        damage(&here, fixtures[i] + strlen(FIXTURES), read_file(fixtures[i]), &random);
    }
    for (size_t i = 0; i < CW_COUNT_OF(bsp_formats); i++) {
        damage(&here, "a.bsp", compile_bsp(bsp_formats[i]), &random);
    }
    close_folder(&here);
}

CW_TEST_MAIN(CW_TEST(test_encodings_line_ends_and_spacing_change_nothing),
             CW_TEST(test_truncated_and_mutated_files_load_soundly_or_are_explained))
