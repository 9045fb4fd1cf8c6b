/* <Default>, in BigWorld's syntax (child elements) or KBEngine's (a Python literal). Real ones are
 * often ill-typed, so a bad one is only a warning. */
#include <float.h>
#include <math.h>
#include <sodium.h>

#include "common/schema/codec.h"
#include "common/schema/load/literal.h"
#include "common/schema/load/loader.h"

/* The readers below fill `value`, which the caller frees even when they fail. They leave the last
 * word on kinds and ranges to cw_value_check. */
typedef struct reader {
    cw_loader *loader;
    cw_source source;
    cw_error error;
} reader;

static bool read_element(reader *self, const cw_type *type, const cw_xml *element, cw_value *value);
static bool convert(reader *self, const cw_type *type, cw_value *value);

static bool is_number(const cw_value *value) {
    return value->kind >= CW_VALUE_INT && value->kind <= CW_VALUE_FLOAT;
}

static void replace(cw_value *value, cw_value replacement) {
    cw_value_free(value);
    *value = replacement;
}

static bool use_type_default(reader *self, const cw_type *type, cw_value *value) {
    if (!cw_spend(self->loader, cw_declared(type)->weight, self->source)) {
        return cw_fail(&self->error, "it is too large");
    }
    replace(value, cw_value_default(type));
    return true;
}

static bool start_record(reader *self, const cw_type *type, cw_value *record) {
    *record = cw_value_of_items(CW_VALUE_RECORD, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!use_type_default(self, type->fields[i].type, &record->items[i])) {
            return false;
        }
    }
    return true;
}

static bool find_field(reader *self, const cw_type *type, const char *name, uint32_t *index) {
    *index = cw_name_map_get(&cw_declared(type)->field_names, name);
    return *index != CW_NOT_FOUND ||
           cw_fail(&self->error, "%s has no field %.200s", type->name, name);
}

static bool convert_dict(reader *self, const cw_type *type, cw_value *value) {
    cw_value record;
    bool is_good = start_record(self, type, &record);
    for (uint32_t i = 0; is_good && i < value->count; i += 2) {
        const cw_value *key = &value->items[i];
        uint32_t field = 0;
        is_good = key->kind == CW_VALUE_TEXT ? find_field(self, type, key->bytes, &field)
                                             : cw_fail(&self->error, "a field's name is text");
        if (is_good) {
            replace(&record.items[field], value->items[i + 1]);
            value->items[i + 1] = (cw_value){0};
            is_good = convert(self, type->fields[field].type, &record.items[field]);
        }
    }
    replace(value, record);
    return is_good;
}

static bool convert_vector(reader *self, const cw_type *type, cw_value *value) {
    cw_value vector = {.kind = CW_VALUE_VECTOR, .count = type->size, .vector = {0}};
    for (uint32_t i = 0; i < type->size; i++) {
        if (value->count != type->size || !is_number(&value->items[i]) ||
            fabs(cw_number_as_real(&value->items[i])) > FLT_MAX) {
            return cw_fail(&self->error, "%s needs %u numbers", type->name, type->size);
        }
        vector.vector[i] = (float)cw_number_as_real(&value->items[i]);
    }
    replace(value, vector);
    return true;
}

static void convert_scalar(const cw_type *type, cw_value *value) {
    bool wants_integer = type->kind == CW_TYPE_INT || type->kind == CW_TYPE_UINT;
    if (wants_integer && value->kind == CW_VALUE_BOOL) {
        value->kind = CW_VALUE_INT;
    } else if (wants_integer && value->kind == CW_VALUE_FLOAT && fabs(value->real) < 0x1p53 &&
               value->real == trunc(value->real)) {
        *value = (cw_value){.kind = CW_VALUE_INT, .integer = (int64_t)value->real};
    } else if (type->kind == CW_TYPE_FLOAT && is_number(value)) {
        double real = cw_number_as_real(value);
        bool is_narrowed = type->size == sizeof(float) && fabs(real) <= FLT_MAX;
        *value = (cw_value){.kind = CW_VALUE_FLOAT, .real = is_narrowed ? (float)real : real};
    } else if (type->kind == CW_TYPE_BLOB && value->kind == CW_VALUE_TEXT) {
        value->kind = CW_VALUE_BYTES;
    }
}

/* Turns a literal into the form that the type holds, where it has one. */
static bool convert(reader *self, const cw_type *type, cw_value *value) {
    bool has_sequence = value->kind == CW_VALUE_LIST || value->kind == CW_VALUE_TUPLE;
    if (type->kind == CW_TYPE_FIXED_DICT && value->kind == CW_VALUE_DICT) {
        return convert_dict(self, type, value);
    }
    if (type->kind == CW_TYPE_VECTOR && has_sequence) {
        return convert_vector(self, type, value);
    }
    if (!cw_is_sequence(type) || !has_sequence) {
        convert_scalar(type, value);
        return true;
    }
    value->kind = type->kind == CW_TYPE_ARRAY ? CW_VALUE_LIST : CW_VALUE_TUPLE;
    for (uint32_t i = 0; i < value->count; i++) {
        if (!convert(self, type->element, &value->items[i])) {
            return false;
        }
    }
    return true;
}

/* Text is measured first, since each of its items takes many times its size in memory. */
static bool parse_literal(reader *self, const char *text, cw_value *value) {
    uint32_t parts = 0;
    for (const char *next = text; *next; next++) {
        parts += strchr(",:([{", *next) != NULL;
    }
    if (parts > CW_MAX_VALUE_SIZE || !cw_spend(self->loader, parts, self->source)) {
        return cw_fail(&self->error, "it is too large");
    }
    return cw_parse_literal(text, value) ||
           cw_fail(&self->error, text[strlen(text) - 1] == '='
                                     ? "pickles are never loaded"
                                     : "write a Python literal, such as [4, 9] or {'a': 'text'}");
}

static bool read_literal(reader *self, const cw_type *type, const char *text, cw_value *value) {
    return parse_literal(self, text, value) && convert(self, type, value);
}

static bool read_number(reader *self, const cw_type *type, const char *text, cw_value *value) {
    bool is_true = cw_same_letters(text, "true");
    if (cw_is_own_dialect(self->loader) && (is_true || cw_same_letters(text, "false"))) {
        *value = (cw_value){.kind = CW_VALUE_INT, .integer = is_true};
        return convert(self, type, value);
    }
    const char *end = cw_parse_number(text, value);
    if (!end) {
        return cw_fail(&self->error, "%s needs a number", type->name);
    }
    convert_scalar(type, value);
    bool has_fraction = type->kind != CW_TYPE_FLOAT && value->kind == CW_VALUE_FLOAT;
    if (has_fraction && fabs(value->real) >= 0x1p63) {
        return cw_fail(&self->error, "it is outside %s's range", type->name);
    }
    if (cw_is_kbengine(self->loader) && (*end || has_fraction)) {
        cw_load_warning(self->loader, self->source,
                        "the default '%.60s' is read only up to its first bad character", text);
        if (has_fraction) {
            value->real = trunc(value->real);
        }
        return convert(self, type, value);
    }
    return !*end || (parse_literal(self, text, value) && is_number(value)
                         ? convert(self, type, value)
                         : cw_fail(&self->error, "%s needs one number, such as 12", type->name));
}

static bool read_vector(reader *self, const cw_type *type, const char *text, cw_value *value) {
    if (strchr(text, ',') || cw_is_kbengine(self->loader)) {
        return (parse_literal(self, text, value) ||
                cw_fail(&self->error, "%s needs %u numbers with commas between them", type->name,
                        type->size)) &&
               convert(self, type, value);
    }
    *value = cw_value_of_items(CW_VALUE_LIST, type->size);
    const char *closer = *text == '(' ? ")" : "";
    text += strlen(closer);
    for (uint32_t i = 0; text && i < type->size; i++) {
        size_t gap = strspn(text, " \t\n");
        text = gap || !i ? cw_parse_number(text + gap, &value->items[i]) : NULL;
    }
    return text && !strcmp(text + strspn(text, " \t\n"), closer)
               ? convert(self, type, value)
               : cw_fail(&self->error, "%s needs %u numbers", type->name, type->size);
}

static bool read_blob(reader *self, const char *text, cw_value *value) {
    size_t size = strlen(text);
    uint8_t *bytes = cw_alloc(size, 1);
    size_t decoded = 0;
    bool is_base64 = !cw_is_kbengine(self->loader) &&
                     sodium_base642bin(bytes, size, text, size, " \t\n", &decoded, NULL,
                                       sodium_base64_VARIANT_ORIGINAL) == 0;
    *value = is_base64 ? cw_value_of_bytes(CW_VALUE_BYTES, bytes, decoded)
                       : cw_value_of_bytes(CW_VALUE_BYTES, text, size);
    free(bytes);
    return is_base64 || self->loader->schema->dialect != CW_DIALECT_BIGWORLD ||
           cw_fail(&self->error, "BLOB needs Base64");
}

static bool read_items(reader *self, const cw_type *type, const cw_xml *element, cw_value *value) {
    *value = cw_value_of_items(type->kind == CW_TYPE_ARRAY ? CW_VALUE_LIST : CW_VALUE_TUPLE,
                               cw_xml_child_count(element));
    uint32_t index = 0;
    CW_EACH_CHILD(item, element) {
        if (!read_element(self, type->element, item, &value->items[index++])) {
            return false;
        }
    }
    return true;
}

static bool read_fields(reader *self, const cw_type *type, const cw_xml *element, cw_value *value) {
    if (!start_record(self, type, value)) {
        return false;
    }
    CW_EACH_CHILD(child, element) {
        uint32_t field = 0;
        if (!find_field(self, type, child->name, &field)) {
            return false;
        }
        cw_value_free(&value->items[field]);
        if (!read_element(self, type->fields[field].type, child, &value->items[field])) {
            return false;
        }
    }
    return true;
}

static bool read_element(reader *self, const cw_type *type, const cw_xml *element,
                         cw_value *value) {
    const char *text = element->text;
    if (element->children && cw_is_sequence(type)) {
        return read_items(self, type, element, value);
    }
    if (element->children && type->kind == CW_TYPE_FIXED_DICT) {
        return read_fields(self, type, element, value);
    }
    if (element->children && !*text) {
        return cw_fail(&self->error, "%s takes text, not <%s>", type->name,
                       element->children->name);
    }
    if (type->kind == CW_TYPE_STRING || type->kind == CW_TYPE_UNICODE) {
        *value = cw_value_of_bytes(CW_VALUE_TEXT, text, strlen(text));
        return cw_is_own_dialect(self->loader) || strcmp(text, "None") != 0 ||
               cw_fail(&self->error, "%s cannot be None", type->name);
    }
    if (!*text) {
        return use_type_default(self, type, value);
    }
    switch (type->kind) {
    case CW_TYPE_INT:
    case CW_TYPE_UINT:
    case CW_TYPE_FLOAT:
        return read_number(self, type, text, value);
    case CW_TYPE_VECTOR:
        return read_vector(self, type, text, value);
    case CW_TYPE_BLOB:
        return read_blob(self, text, value);
    default:
        return read_literal(self, type, text, value);
    }
}

static bool is_valid(reader *self, const cw_type *type, const cw_value *value) {
    return cw_value_check(type, value, &self->error) &&
           (cw_value_encoded_size(type, value) <= CW_MAX_VALUE_SIZE ||
            cw_fail(&self->error, "it is larger than %d bytes", CW_MAX_VALUE_SIZE));
}

cw_value cw_read_default(cw_loader *loader, const cw_type *type, const cw_xml *element,
                         cw_source source) {
    reader self = {.loader = loader, .source = element ? element->source : source};
    cw_value value = {0};
    if (!element || !read_element(&self, type, element, &value) || !is_valid(&self, type, &value)) {
        if (element) {
            cw_load_warning(loader, self.source, "the default%s%.60s%s is ignored: %s",
                            *element->text ? " '" : "", element->text, *element->text ? "'" : "",
                            self.error.message);
        }
        if (use_type_default(&self, type, &value) && !is_valid(&self, type, &value)) {
            cw_load_error(loader, source, "this type has no usable default: %s",
                          self.error.message);
        }
    }
    cw_array_push(&loader->storage->defaults, value);
    return value;
}
