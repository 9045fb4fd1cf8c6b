/* docs/value-encoding.md specifies what is hashed. A type stands in its container as its own
 * digest, so nested aliases cost no more than their text. */
#include <sodium.h>

#include "common/schema/load/loader.h"

static void write_name(cw_buffer *out, const char *name) {
    cw_write_sized(out, (cw_bytes){(const uint8_t *)name, strlen(name)});
}

static void write_type(cw_buffer *out, const cw_type *type) {
    cw_write_bytes(out, cw_declared(type)->digest, CW_DIGEST_SIZE);
}

static void finish(cw_buffer *input, uint8_t *digest) {
    crypto_generichash(digest, CW_DIGEST_SIZE, input->data, input->size, NULL, 0);
    cw_buffer_free(input);
}

void cw_digest_type(cw_declared_type *declared) {
    const cw_type *type = &declared->type;
    cw_buffer input = {0};
    cw_write_u8(&input, (uint8_t)type->kind);
    cw_write_varint(&input, type->size);
    cw_write_u8(&input, type->allows_none);
    if (type->element) {
        write_type(&input, type->element);
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        write_name(&input, type->fields[i].name);
        write_type(&input, type->fields[i].type);
    }
    finish(&input, declared->digest);
}

static void write_arguments(cw_buffer *out, const cw_argument *arguments, uint32_t count) {
    cw_write_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        write_type(out, arguments[i].type);
    }
}

static void write_method(cw_buffer *out, const cw_method *method) {
    write_name(out, method->name);
    cw_write_u8(out, (uint8_t)method->role);
    write_arguments(out, method->arguments, method->argument_count);
    write_arguments(out, method->results, method->result_count);
}

void cw_digest_entity_type(cw_entity_type *type) {
    const cw_entity_type *seen = type->client_type;
    cw_buffer input = {0};
    write_name(&input, type->name);
    cw_write_varint(&input, seen->client_property_count);
    for (uint32_t i = 0; i < seen->client_property_count; i++) {
        const cw_property *property = seen->client_properties[i];
        write_name(&input, property->name);
        cw_write_u8(&input, (uint8_t)(property->flags & CW_TO_ANY_CLIENT));
        write_type(&input, property->type);
    }
    cw_write_varint(&input, seen->method_count[CW_ROLE_CLIENT]);
    for (uint32_t i = 0; i < seen->method_count[CW_ROLE_CLIENT]; i++) {
        write_method(&input, &seen->methods[CW_ROLE_CLIENT][i]);
    }
    cw_write_varint(&input, seen->exposed_method_count);
    for (uint32_t i = 0; i < seen->exposed_method_count; i++) {
        write_method(&input, seen->exposed_methods[i]);
    }
    finish(&input, type->digest);
}

bool cw_same_type(const cw_type *a, const cw_type *b) {
    return !memcmp(cw_declared(a)->digest, cw_declared(b)->digest, CW_DIGEST_SIZE);
}

static bool same_types(const cw_argument *a, const cw_argument *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!cw_same_type(a[i].type, b[i].type)) {
            return false;
        }
    }
    return true;
}

bool cw_same_signature(const cw_method *a, const cw_method *b) {
    return a->argument_count == b->argument_count && a->result_count == b->result_count &&
           same_types(a->arguments, b->arguments, a->argument_count) &&
           same_types(a->results, b->results, a->result_count);
}
