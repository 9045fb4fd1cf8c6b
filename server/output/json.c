#include "server/output/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/core/text.h"

/* The bytes in the character that starts here, or 0 if none does. */
static size_t character_size(const char *bytes, size_t left) {
    for (size_t size = 1; size <= 4 && size <= left; size++) {
        if (cw_is_utf8(bytes, size)) {
            return size;
        }
    }
    return 0;
}

void cw_json_write_text(FILE *out, const char *bytes, size_t size) {
    putc('"', out);
    for (size_t i = 0; i < size;) {
        unsigned char byte = (unsigned char)bytes[i];
        size_t length = character_size(bytes + i, size - i);
        if (length == 0) {
            fputs("\\ufffd", out);
        } else if (byte == '"' || byte == '\\') {
            fprintf(out, "\\%c", byte);
        } else if (byte < ' ' || byte == 0x7f) {
            fprintf(out, "\\u%04x", byte);
        } else {
            fwrite(bytes + i, 1, length, out);
        }
        i += length ? length : 1;
    }
    putc('"', out);
}

void cw_json_write_string(FILE *out, const char *string) {
    cw_json_write_text(out, string, strlen(string));
}

void cw_json_write_number(FILE *out, double number) {
    char text[32] = "null";
    for (int digits = 15; isfinite(number) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) {
            break;
        }
    }
    fputs(text, out);
}
