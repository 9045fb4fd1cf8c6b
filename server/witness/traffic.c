/* Takes each record apart again, so that encoding need not know that it is measured. */
#include "server/witness/internal.h"

static void start_type(cw_type_traffic *traffic, const cw_entity_type *type) {
    uint32_t method_count = type->method_count[CW_ROLE_CLIENT];
    const cw_entity_type *seen = type->client_type ? type->client_type : type;
    traffic->properties = cw_alloc(type->property_count + 1, sizeof(cw_tally));
    traffic->methods = cw_alloc(method_count + 1, sizeof(cw_tally));
    traffic->property_of_wire = cw_alloc(seen->client_property_count + 1, sizeof(uint32_t));
    traffic->method_of_wire = cw_alloc(seen->method_count[CW_ROLE_CLIENT] + 1, sizeof(uint32_t));
    for (uint32_t i = 0; i < type->property_count; i++) {
        if (type->properties[i].wire_index < seen->client_property_count) {
            traffic->property_of_wire[type->properties[i].wire_index] = i;
        }
    }
    for (uint32_t i = 0; i < method_count; i++) {
        if (type->methods[CW_ROLE_CLIENT][i].wire_index < seen->method_count[CW_ROLE_CLIENT]) {
            traffic->method_of_wire[type->methods[CW_ROLE_CLIENT][i].wire_index] = i;
        }
    }
}

cw_traffic *cw_traffic_create(const cw_schema *schema) {
    cw_traffic *traffic = cw_alloc(1, sizeof *traffic);
    *traffic = (cw_traffic){schema, cw_alloc(schema->type_count + 1, sizeof *traffic->types)};
    for (uint32_t i = 0; i < schema->type_count; i++) {
        start_type(&traffic->types[i], &schema->types[i]);
    }
    return traffic;
}

void cw_traffic_destroy(cw_traffic *traffic) {
    if (!traffic) {
        return;
    }
    for (uint32_t i = 0; i < traffic->schema->type_count; i++) {
        free(traffic->types[i].properties);
        free(traffic->types[i].methods);
        free(traffic->types[i].property_of_wire);
        free(traffic->types[i].method_of_wire);
    }
    free(traffic->types);
    free(traffic);
}

void cw_replicator_count_traffic(cw_replicator *replicator, cw_traffic *traffic) {
    replicator->traffic = traffic;
}

static void add(cw_tally *tally, size_t bytes) {
    tally->count++;
    tally->bytes += bytes;
}

/* The values are the replica's own and the edits are in its log, in order, which gives the sizes.
 */
static void count_changes(cw_type_traffic *traffic, const cw_replica *replica, cw_bytes changes) {
    const cw_history *history = cw_history_of(replica);
    uint32_t logged = 0;
    for (cw_reader reader = cw_reader_of(changes); reader.left;) {
        size_t before = reader.left;
        cw_change change = cw_change_read(&reader);
        uint32_t property = traffic->property_of_wire[change.property];
        uint32_t size = replica->properties[property].size;
        if (change.is_edit) {
            while (logged < history->edits.count &&
                   history->edits.items[logged].version != replica->version - change.age) {
                logged++;
            }
            if (logged == history->edits.count) {
                return;
            }
            size = history->edits.items[logged++].size;
        }
        cw_read_bytes(&reader, size);
        add(&traffic->properties[property], before - reader.left);
    }
}

void cw_traffic_count(const cw_witness *witness, const cw_pair *pair, const cw_record *record,
                      cw_anchor anchor, size_t size) {
    cw_replicator *replicator = witness->replicator;
    cw_type_traffic *traffic = &replicator->traffic->types[pair->replica->type->index];
    add(&traffic->records, size);
    if (record->has_motion) {
        replicator->value.size = 0;
        cw_motion_write(&replicator->value, record->packed_motion, anchor);
        add(&traffic->motions, replicator->value.size);
    }
    count_changes(traffic, pair->replica, record->changes);
    for (uint32_t i = 0; pair->calls && i < pair->calls->count; i++) {
        const cw_shared_call *call = pair->calls->items[i].call;
        add(&traffic->methods[traffic->method_of_wire[call->method]], call->size);
    }
}

void cw_traffic_count_table(const cw_witness *witness, size_t size) {
    for (uint32_t alias = 0, left = witness->table.count; left; alias++) {
        if (witness->table.rows.items[alias]) {
            const cw_entity_type *type = cw_aliased(&witness->aliases, alias)->type;
            cw_type_traffic *traffic = &witness->replicator->traffic->types[type->index];
            size_t share = size / left--;
            add(&traffic->records, share);
            add(&traffic->motions, share);
            size -= share;
        }
    }
}

void cw_traffic_count_temporary(const cw_witness *witness, const cw_record *record, size_t size) {
    const cw_traffic *traffic = witness->replicator->traffic;
    for (uint32_t i = 0; i < witness->type_count; i++) {
        const cw_entity_type *type = &traffic->schema->types[i];
        if (witness->wire_types[i] == record->wire_type && type->client_type == type) {
            add(&traffic->types[i].records, size);
            add(&traffic->types[i].temporaries, size);
            return;
        }
    }
}
