#include "common/schema/load/loader.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/schema/load/literal.h"

enum {
    MAX_HINTED_PROBLEMS = 200,
    MAX_REPORTS = 20 * CW_MAX_PROBLEMS, /* of a severity; each costs a search of the list */
};

void cw_report(cw_loader *loader, cw_severity severity, cw_source source, const char *format, ...) {
    uint32_t *count = severity == CW_SEVERITY_ERROR ? &loader->error_count : &loader->warning_count;
    if (++*count > MAX_REPORTS) {
        return;
    }
    cw_error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    cw_problems_add(loader->problems, severity, source.file, source.line, "%s", text.message);
}

/* Whether to search for a hint. Searching after each of countless errors would be quadratic. */
static bool wants_hints(const cw_loader *loader) {
    return loader->error_count < MAX_HINTED_PROBLEMS && loader->warning_count < MAX_REPORTS;
}

const char *cw_hint(cw_loader *loader, const cw_nearest_name *nearest) {
    if (!nearest->best) {
        return "";
    }
    cw_error hint;
    cw_fail(&hint, "; did you mean %s?", nearest->best);
    return cw_arena_copy_string(&loader->scratch, hint.message);
}

const char *cw_name_hint(cw_loader *loader, const char *path) {
    return wants_hints(loader) ? cw_misnaming_hint(&loader->scratch, path) : "";
}

bool cw_spend(cw_loader *loader, uint64_t amount, cw_source source) {
    if (loader->expansion > CW_MAX_EXPANSION) {
        return false;
    }
    loader->expansion += amount;
    if (loader->expansion > CW_MAX_EXPANSION) {
        cw_load_error(loader, source,
                      "the definitions are too large: with inheritance, the limit is %d members "
                      "or %d parts of defaults",
                      CW_MAX_EXPANSION / CW_MEMBER_WEIGHT, CW_MAX_EXPANSION);
    }
    return loader->expansion <= CW_MAX_EXPANSION;
}

const char *cw_keep(cw_loader *loader, const char *string) {
    return cw_arena_copy_string(loader->arena, string);
}

const cw_xml *cw_read_xml(cw_loader *loader, const char *path) {
    if (cw_has_read_too_much(loader)) {
        return NULL;
    }
    cw_source source = {cw_keep(loader, path), 0};
    cw_buffer bytes = {0};
    cw_error error;
    const cw_xml *root = NULL;
    bool is_read = cw_read_regular_file(path, CW_MAX_DEF_FILE_SIZE, &bytes, &error);
    loader->bytes_read += bytes.size;
    if (!is_read) {
        cw_load_error(loader, source, "%s", error.message);
    } else if (loader->bytes_read > CW_MAX_DEFS_SIZE) {
        cw_load_error(loader, source,
                      "the definitions together are larger than the limit of %d MiB",
                      CW_MAX_DEFS_SIZE >> 20);
    } else {
        root = cw_xml_parse(&loader->scratch, source.file, cw_buffer_bytes(&bytes),
                            &loader->node_count, loader->problems);
        loader->error_count += !root;
    }
    cw_buffer_free(&bytes);
    return root;
}

static bool may_repeat(const char *tag) {
    return !strcmp(tag, "Arg") || !strcmp(tag, "level");
}

static void check_spelling(cw_loader *loader, const cw_xml *element, const char *const *known) {
    cw_nearest_name nearest = {.wanted = element->name};
    for (; *known; known++) {
        cw_nearest_name_offer(&nearest, *known);
    }
    /* A leading underscore is how people switch a section off. */
    if (nearest.best && element->name[0] != '_') {
        cw_load_warning(loader, element->source, "<%s> is ignored; did you mean <%s>?",
                        element->name, nearest.best);
    }
}

void cw_check_tags(cw_loader *loader, const cw_xml *element, const char *const *known) {
    uint64_t seen = 0;
    CW_EACH_CHILD(child, cw_is_own_dialect(loader) ? element : NULL) {
        unsigned index = 0;
        while (known[index] && strcmp(known[index], child->name) != 0) {
            index++;
        }
        if (!known[index]) {
            check_spelling(loader, child, known);
        } else if (seen >> index & 1 && !may_repeat(child->name)) {
            cw_load_warning(loader, child->source, "only the first <%s> in <%s> is read",
                            child->name, element->name);
        }
        seen |= (uint64_t)1 << index;
    }
}

bool cw_read_flag(cw_loader *loader, const cw_xml *element, bool fallback) {
    if (!element) {
        return fallback;
    }
    bool is_true = cw_same_letters(element->text, "true");
    if (!is_true && !cw_same_letters(element->text, "false") && cw_is_own_dialect(loader)) {
        cw_load_warning(loader, element->source,
                        "<%s> takes true or false; '%.60s' counts as false", element->name,
                        element->text);
    }
    return is_true;
}

float cw_read_distance(cw_loader *loader, const cw_xml *element, float fallback) {
    if (!element) {
        return fallback;
    }
    cw_value number;
    const char *end = cw_parse_number(element->text, &number);
    double distance = end && !*end ? cw_number_as_real(&number) : -1;
    if (distance < 0 || distance > FLT_MAX) {
        cw_load_fault(loader, element->source, "<%s> takes a distance such as 12.5, not '%.60s'",
                      element->name, element->text);
        return fallback;
    }
    return (float)distance;
}

uint32_t cw_read_count(cw_loader *loader, const cw_xml *element, uint32_t fallback) {
    if (!element) {
        return fallback;
    }
    cw_value number;
    const char *end = cw_parse_number(element->text, &number);
    if (!end || *end || number.kind != CW_VALUE_INT || number.unsigned_integer > UINT32_MAX) {
        cw_load_fault(loader, element->source,
                      "<%s> takes a whole number from 0 to %u, not '%.60s'", element->name,
                      UINT32_MAX, element->text);
        return fallback;
    }
    return (uint32_t)number.integer;
}
