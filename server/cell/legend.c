#include "server/cell/legend.h"

enum {
    ARENA_LIMIT = 64 << 20,
    MOST_NAME_BYTES = 256,
};

void cw_legend_write(const cw_schema *schema, const cw_entity *const *entities, uint32_t count,
                     cw_buffer *out) {
    bool *is_used = cw_alloc(schema->type_count + 1, sizeof *is_used);
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        used += !is_used[entities[i]->replica->type->index];
        is_used[entities[i]->replica->type->index] = true;
    }
    cw_write_varint(out, used);
    for (uint32_t i = 0; i < schema->type_count; i++) {
        if (is_used[i]) {
            cw_write_varint(out, i);
            cw_write_sized(out, cw_bytes_of_text(schema->types[i].name));
            cw_layout_write(&schema->types[i], NULL, out);
        }
    }
    free(is_used);
}

static bool read_type(const cw_schema *schema, cw_reader *reader, cw_legend *legend,
                      cw_error *error) {
    uint32_t number = cw_read_bounded(reader, INT32_MAX);
    cw_bytes name_bytes = cw_read_sized(reader);
    cw_legend_type old = {.layout = cw_layout_read(reader, &legend->arena)};
    if (reader->failed || !name_bytes.size || name_bytes.size > MOST_NAME_BYTES) {
        return cw_fail(error, "the list of types is damaged");
    }
    char *name = cw_copy_bytes(name_bytes.data, name_bytes.size);
    old.type = cw_find_type(schema, name);
    bool is_known = old.type && old.type->has_part[CW_ROLE_CELL];
    if (is_known) {
        old.heirs = (const cw_property **)cw_alloc(old.layout.count + 1, sizeof(cw_property *));
        cw_layout_match(&old.layout, old.type, NULL, old.heirs);
        cw_id_map_set(&legend->place_of_number, number + 1, legend->types.count);
        cw_array_push(&legend->types, old);
    } else {
        cw_fail(error, "it holds entities of the type %s, which the cell no longer has", name);
    }
    free(name);
    return is_known;
}

bool cw_legend_read(const cw_schema *schema, cw_reader *reader, cw_legend *legend,
                    cw_error *error) {
    *legend = (cw_legend){.arena.limit = ARENA_LIMIT};
    for (uint32_t left = cw_read_bounded(reader, INT32_MAX); left; left--) {
        if (!read_type(schema, reader, legend, error)) {
            return false;
        }
    }
    return true;
}

const cw_legend_type *cw_legend_find(const cw_legend *legend, uint32_t number) {
    uint32_t place = cw_id_map_get(&legend->place_of_number, number + 1);
    return place == CW_NOT_FOUND ? NULL : &legend->types.items[place];
}

void cw_legend_free(cw_legend *legend) {
    for (uint32_t i = 0; i < legend->types.count; i++) {
        free((void *)legend->types.items[i].heirs);
    }
    cw_array_free(&legend->types);
    cw_id_map_free(&legend->place_of_number);
    cw_arena_free(&legend->arena);
}
