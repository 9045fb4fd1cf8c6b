#include "server/gateway/session_table.h"

#include <sodium.h>

#include "server/gateway/session.h"

cw_session_table cw_session_table_of(uint32_t first_link_id, cw_entropy entropy) {
    cw_session_table table = {.next_link_id = first_link_id, .entropy = entropy};
    cw_entropy_fill(entropy, table.hash_key, sizeof table.hash_key);
    return table;
}

void cw_session_table_free(cw_session_table *table) {
    cw_array_free(&table->all);
    for (size_t kind = 0; kind < CW_ID_KIND_COUNT; kind++) {
        cw_id_map_free(&table->indices[kind]);
    }
    cw_id_map_free(&table->name_counts);
}

uint32_t cw_session_table_hash(const cw_session_table *table, cw_bytes bytes) {
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, bytes.data, bytes.size, table->hash_key);
    cw_reader reader = cw_reader_of((cw_bytes){hash, sizeof hash});
    uint32_t id = (uint32_t)cw_read_fixed(&reader, sizeof id);
    return id ? id : 1;
}

cw_session *cw_session_table_find(const cw_session_table *table, cw_session_id_kind kind,
                                  uint32_t id) {
    uint32_t index = id ? cw_id_map_get(&table->indices[kind], id) : CW_NOT_FOUND;
    return index == CW_NOT_FOUND ? NULL : table->all.items[index];
}

static bool is_free(const cw_session_table *table, cw_session_id_kind kind, uint32_t id) {
    return id && !cw_session_table_find(table, kind, id);
}

static void place(cw_session_table *table, cw_session *session, uint32_t index) {
    table->all.items[index] = session;
    for (size_t kind = 0; kind < CW_ID_KIND_COUNT; kind++) {
        cw_id_map_set(&table->indices[kind], session->ids[kind], index);
    }
}

void cw_session_table_add(cw_session_table *table, cw_session *session) {
    uint32_t *ids = session->ids;
    do {
        ids[CW_ID_ON_LINK] = table->next_link_id++;
    } while (!is_free(table, CW_ID_ON_LINK, ids[CW_ID_ON_LINK]));
    do {
        cw_entropy_fill(table->entropy, &ids[CW_ID_ON_WIRE], sizeof *ids);
    } while (!is_free(table, CW_ID_ON_WIRE, ids[CW_ID_ON_WIRE]));
    ids[CW_ID_OF_KEY] =
        cw_session_table_hash(table, (cw_bytes){session->client_key.bytes, CW_KEY_SIZE});
    cw_array_push(&table->all, session);
    place(table, session, table->all.count - 1);
}

void cw_session_table_remove(cw_session_table *table, uint32_t index) {
    for (size_t kind = 0; kind < CW_ID_KIND_COUNT; kind++) {
        cw_id_map_remove(&table->indices[kind], table->all.items[index]->ids[kind]);
    }
    cw_session *last = cw_array_pop(&table->all);
    if (index < table->all.count) {
        place(table, last, index);
    }
}

void cw_session_table_add_name(cw_session_table *table, cw_session *session, cw_bytes name) {
    memcpy(session->name, name.data, name.size);
    session->name_size = (uint8_t)name.size;
    uint32_t hash = cw_session_table_hash(table, name);
    uint32_t count = cw_id_map_get(&table->name_counts, hash);
    cw_id_map_set(&table->name_counts, hash, count == CW_NOT_FOUND ? 1 : count + 1);
}

void cw_session_table_remove_name(cw_session_table *table, cw_session *session) {
    uint32_t hash = cw_session_table_hash(table, (cw_bytes){session->name, session->name_size});
    uint32_t count = cw_id_map_get(&table->name_counts, hash);
    if (count > 1) {
        cw_id_map_set(&table->name_counts, hash, count - 1);
    } else {
        cw_id_map_remove(&table->name_counts, hash);
    }
    session->name_size = 0;
}

bool cw_session_table_has_name(const cw_session_table *table, cw_bytes name) {
    if (cw_id_map_get(&table->name_counts, cw_session_table_hash(table, name)) == CW_NOT_FOUND) {
        return false;
    }
    for (uint32_t i = 0; i < table->all.count; i++) {
        const cw_session *session = table->all.items[i];
        if (session->name_size == name.size && memcmp(session->name, name.data, name.size) == 0) {
            return true;
        }
    }
    return false;
}
