#include "common/level/map.h"

/* How many bytes of blank start here. Pasted text brings no-break spaces, and joined files BOMs. */
static size_t blank_size(const char *at) {
    if ((unsigned char)*at < 0x80) {
        return *at && *at <= ' ';
    }
    return !strncmp(at, "\xc2\xa0", 2) ? 2 : !strncmp(at, "\xef\xbb\xbf", 3) ? 3 : 0;
}

static const char *word_end(const char *at) {
    while (*at && !blank_size(at)) {
        at++;
    }
    return at;
}

static void skip_to(cw_map_lexer *lexer, const char *end) {
    for (; lexer->at < end; lexer->at++) {
        lexer->line += *lexer->at == '\n';
    }
}

char cw_map_peek(cw_map_lexer *lexer) {
    while (!lexer->builder->has_failed) {
        const char *at = lexer->at;
        size_t blank = blank_size(at);
        if (blank) {
            skip_to(lexer, at + blank);
        } else if (*at == ';' || (*at == '/' && at[1] == '/')) {
            lexer->at += strcspn(at, "\n");
        } else if (*at == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end) {
                cw_level_fail(lexer->builder, lexer->line, "a comment starts here and never ends");
                break;
            }
            skip_to(lexer, end + 2);
        } else {
            return *at;
        }
    }
    return 0;
}

bool cw_map_accept(cw_map_lexer *lexer, char mark) {
    bool is_there = cw_map_peek(lexer) == mark;
    lexer->at += is_there;
    return is_there;
}

bool cw_map_accept_word(cw_map_lexer *lexer, const char *word) {
    bool is_there = cw_map_peek(lexer) && cw_level_starts_with(lexer->at, word);
    lexer->at += is_there ? strlen(word) : 0;
    return is_there;
}

bool cw_map_unexpected(cw_map_lexer *lexer, const char *expected) {
    cw_error cause;
    if (cw_map_peek(lexer)) {
        ptrdiff_t size = word_end(lexer->at) - lexer->at;
        cw_fail(&cause, "expected %s, but found '%.*s'", expected, size < 40 ? (int)size : 40,
                lexer->at);
    } else {
        cw_fail(&cause, "the text ends inside the entity that starts on line %u; expected %s",
                lexer->entity_line, expected);
    }
    if (lexer->long_string_line) {
        return cw_level_fail(lexer->builder, lexer->long_string_line,
                             "a closing quote seems to be missing here (on line %u, %s)",
                             lexer->line, cause.message);
    }
    /* The end of a file that ends in a newline is still on its last line. */
    bool is_past_end = !*lexer->at && lexer->line > 1 && lexer->at[-1] == '\n';
    return cw_level_fail(lexer->builder, lexer->line - is_past_end, "%s", cause.message);
}

bool cw_map_expect(cw_map_lexer *lexer, char mark) {
    const char expected[] = {'\'', mark, '\'', 0};
    return cw_map_accept(lexer, mark) || cw_map_unexpected(lexer, expected);
}

double cw_map_number(cw_map_lexer *lexer) {
    double number = 0;
    const char *end = cw_map_peek(lexer) ? cw_level_read_number(lexer->at, &number) : NULL;
    if (end && (blank_size(end) || strchr("()[]{}/;", *end))) {
        lexer->at = end;
    } else {
        cw_map_unexpected(lexer, "a number");
    }
    return number;
}

/* Whether the \" just before `after` is a value's last backslash and its closing quote. Editors
 * write it for a quote inside a value, but real paths end in a backslash too. */
static bool closes_string(const char *after, bool is_in_quotation) {
    const char *next = after + strspn(after, " \t");
    if (!*next || *next == '\n') {
        return true;
    }
    bool starts_key = next > after && *next == '"' && (unsigned char)next[1] > ' ';
    return !is_in_quotation &&
           (starts_key || *next == '}' || *next == '{' || !strncmp(next, "//", 2));
}

static void read_quoted(cw_map_lexer *lexer) {
    uint32_t line = lexer->line;
    bool is_in_quotation = false;
    const char *at = lexer->at + 1;
    for (; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1] == '\\') {
            cw_write_u8(&lexer->string, (uint8_t)*at++);
        } else if (*at == '\\' && at[1] == '"' && !closes_string(at + 2, is_in_quotation)) {
            is_in_quotation = !is_in_quotation;
            at++;
        }
        cw_write_u8(&lexer->string, (uint8_t)*at);
    }
    skip_to(lexer, at + (*at == '"'));
    if (lexer->line > line && !lexer->long_string_line) {
        lexer->long_string_line = line;
    }
    if (!*at) {
        cw_level_fail(lexer->builder, lexer->long_string_line ? lexer->long_string_line : line,
                      "a quote opens here, and the text ends before it is closed");
    }
}

cw_bytes cw_map_string(cw_map_lexer *lexer, const char *expected) {
    lexer->string.size = 0;
    char first = cw_map_peek(lexer);
    if (first == '"') {
        read_quoted(lexer);
    } else if (first) {
        const char *end = word_end(lexer->at);
        cw_write_bytes(&lexer->string, lexer->at, (size_t)(end - lexer->at));
        lexer->at = end;
    } else {
        cw_map_unexpected(lexer, expected);
    }
    cw_write_u8(&lexer->string, 0);
    return (cw_bytes){lexer->string.data, lexer->string.size - 1};
}
