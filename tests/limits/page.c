#include "tests/limits/page.h"

#include <stdio.h>

#include "common/source/files.h"

uint32_t limit(const char *row) {
    cw_buffer page = {0};
    cw_read_regular_file("docs/limits.md", SIZE_MAX, &page, NULL);
    cw_write_u8(&page, 0);
    char *start = cw_format("\n| %s | ", row);
    const char *at = strstr((const char *)page.data, start);
    if (!at) {
        fprintf(stderr, "docs/limits.md has no row \"%s\"\n", row);
        abort();
    }
    uint32_t figure = 0;
    for (at += strlen(start); strspn(at, "0123456789,"); at++) {
        figure = *at == ',' ? figure : figure * 10 + (uint32_t)(*at - '0');
    }
    figure <<= !strncmp(at, " KiB", 4) ? 10 : !strncmp(at, " MiB", 4) ? 20 : 0;
    free(start);
    cw_buffer_free(&page);
    return figure;
}

char *repeated(const char *before, const char *piece, size_t count, const char *after) {
    cw_buffer text = {0};
    cw_write_bytes(&text, before, strlen(before));
    size_t size = strlen(piece);
    uint8_t *pieces = cw_buffer_extend(&text, size * count);
    for (size_t i = 0; i < size * count; i++) {
        pieces[i] = i < size ? (uint8_t)piece[i] : pieces[i - size];
    }
    cw_write_bytes(&text, after, strlen(after) + 1);
    return (char *)text.data;
}
