/* A dossier is four sized sections, and then what the retinues add: a whole ghost record, which
 * starts with the label; the rest of the cell's state; who has ghosts; and the courier's marks. */
#include "server/cluster/frontier_state.h"

#include "server/cell/pack.h"

enum {
    SECTIONS = 4,
    /* A destroyed entity's ghosts are entombed one hop on, and a restored one must pass that. */
    HOPS_OF_A_RESTORE = 2,
    /* More epochs than this at once would wrap a version round. */
    MOST_ATTEMPTS = 64,
};

/* ---- Writing ---- */

static void write_section(cw_buffer *section, cw_buffer *out) {
    cw_write_sized(out, cw_buffer_bytes(section));
    section->size = 0;
}

static void write_readers(const cw_frontier *frontier, const cw_entity *real, uint32_t to,
                          cw_buffer *out) {
    const cw_share *share = cw_share_find(frontier, real);
    for (uint32_t i = 0; share && i < share->readers.count; i++) {
        if (share->readers.items[i].cell != to) {
            cw_write_varint(out, share->readers.items[i].cell);
            cw_write_u8(out, share->readers.items[i].has_witness);
        }
    }
    if (to) {
        cw_write_varint(out, frontier->cluster->self);
        cw_write_u8(out, real->is_witnessed);
    }
}

/* `to` is 0 for a copy. */
static void write_dossier(cw_frontier *frontier, cw_entity *real, uint32_t to, cw_buffer *out) {
    cw_buffer *section = &frontier->section;
    section->size = 0;
    cw_ghost_write_whole(frontier, real, false, section);
    write_section(section, out);
    cw_entity_pack_state(frontier->cell, real, section);
    cw_traps_write_members(frontier->cell, real, section);
    write_section(section, out);
    write_readers(frontier, real, to, section);
    write_section(section, out);
    if (to) {
        cw_courier_depart(frontier->courier, real->id, to, section);
    }
    write_section(section, out);
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        if (retinue->write_real) {
            retinue->write_real(retinue->context, real, to, section);
        }
        write_section(section, out);
    }
}

void cw_dossier_prepare(cw_frontier *frontier, cw_entity *real) {
    const cw_retinue *script = &frontier->retinues[CW_RETINUE_SCRIPT];
    if (script->on_packing) {
        script->on_packing(script->context, real);
    }
}

void cw_dossier_write_copy(cw_frontier *frontier, cw_entity *real, cw_buffer *out) {
    write_dossier(frontier, real, 0, out);
}

void cw_dossier_write_leaving(cw_frontier *frontier, cw_entity *real, uint32_t to, cw_buffer *out) {
    cw_share_of(frontier, real)->hops++;
    write_dossier(frontier, real, to, out);
}

cw_dossier_label cw_dossier_label_of(cw_bytes dossier) {
    cw_reader reader = cw_reader_of(dossier);
    reader = cw_reader_of(cw_read_sized(&reader));
    cw_dossier_label label = {.id = cw_read_id(&reader)};
    label.hops = cw_read_id(&reader);
    return reader.failed ? (cw_dossier_label){0} : label;
}

cw_bytes cw_dossier_part(cw_bytes dossier, cw_retinue_kind kind) {
    cw_reader reader = cw_reader_of(dossier);
    for (unsigned i = 0; i < SECTIONS + (unsigned)kind; i++) {
        cw_read_sized(&reader);
    }
    return cw_read_sized(&reader);
}

/* ---- Reading ---- */

typedef struct newcomer {
    uint32_t space;
    cw_bytes trap_members;
    cw_bytes retinues[CW_RETINUE_COUNT];
} newcomer;

typedef struct admission {
    cw_frontier *frontier;
    bool is_restore;
    uint32_t attempt; /* 0 unless it is */
    CW_ARRAY(cw_packed_entity) packs;
    CW_ARRAY(newcomer) newcomers; /* beside `packs` */
} admission;

static void read_readers(cw_frontier *frontier, cw_entity *real, cw_bytes bytes) {
    for (cw_reader reader = cw_reader_of(bytes); reader.left;) {
        uint32_t cell = cw_read_id(&reader);
        bool has_witness = cw_read_u8(&reader);
        if (cw_neighbour_of(frontier, cell)) {
            cw_reader_of_cell(frontier, real, cell)->has_witness = has_witness;
        }
    }
    cw_share_count_witnesses(frontier, real);
}

static void take_ownership(const admission *work, cw_entity *real, cw_bytes readers,
                           cw_bytes marks) {
    cw_frontier *frontier = work->frontier;
    cw_share *share = cw_share_of(frontier, real);
    share->owner = 0;
    share->expires = 0;
    read_readers(frontier, real, readers);
    /* It stays shared for now: the clients that come with it may be owed its recent calls. */
    cw_array_push(&frontier->due, real->id);
    if (work->is_restore) {
        for (uint32_t i = 0; i < work->attempt; i++) {
            cw_replica_raise_epoch(real->replica);
        }
        cw_courier_restore(frontier->courier, real->id);
        frontier->stats.restores++;
    } else {
        cw_reader reader = cw_reader_of(marks);
        cw_courier_arrive(frontier->courier, real->id, &reader);
        frontier->stats.arrivals++;
    }
}

static bool promote(admission *work, cw_bytes dossier) {
    cw_frontier *frontier = work->frontier;
    cw_reader reader = cw_reader_of(dossier);
    cw_bytes ghost_bytes = cw_read_sized(&reader);
    cw_reader state = cw_reader_of(cw_read_sized(&reader));
    cw_bytes readers = cw_read_sized(&reader);
    cw_bytes marks = cw_read_sized(&reader);
    newcomer arrived;
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        arrived.retinues[kind] = cw_read_sized(&reader);
    }
    cw_ghost_record record;
    if (reader.failed || !cw_ghost_record_read(frontier, ghost_bytes, &record) || !record.type) {
        return false;
    }
    const cw_entity *present = cw_cell_find(frontier->cell, record.id);
    if (present && !present->is_ghost) {
        frontier->stats.conflicts++;
        return true;
    }
    record.hops += work->attempt * HOPS_OF_A_RESTORE;
    cw_packed_entity packed;
    cw_entity *entity = NULL;
    if (!cw_packed_state_read(record.type, &state, &packed) || packed.id != record.id ||
        !(entity = cw_ghost_apply(frontier, &record, work->is_restore))) {
        cw_packed_entity_free(&packed);
        return false;
    }
    cw_ghost_promote(frontier->cell, entity, &packed);
    take_ownership(work, entity, readers, marks);
    arrived.space = record.likeness.space;
    arrived.trap_members = (cw_bytes){state.next, state.left};
    cw_array_push(&work->packs, packed);
    cw_array_push(&work->newcomers, arrived);
    return true;
}

/* Entities are tied only to others in their own space, and those lie together. */
static void join_by_space(const admission *work) {
    for (uint32_t first = 0, end = 0; first < work->packs.count; first = end) {
        uint32_t space = work->newcomers.items[first].space;
        while (end < work->packs.count && work->newcomers.items[end].space == space) {
            end++;
        }
        cw_entities_join(work->frontier->cell, work->packs.items + first, end - first,
                         &(cw_unpacking){.space = space});
    }
}

static void read_retinues(const admission *work) {
    for (size_t kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &work->frontier->retinues[kind];
        for (uint32_t i = 0; retinue->read_real && i < work->packs.count; i++) {
            retinue->read_real(retinue->context, work->packs.items[i].entity,
                               work->newcomers.items[i].retinues[kind], work->is_restore);
        }
    }
}

static bool admit(cw_frontier *frontier, cw_bytes dossiers, uint32_t attempt) {
    admission work = {.frontier = frontier, .is_restore = attempt > 0, .attempt = attempt};
    bool are_sound = true;
    for (cw_reader reader = cw_reader_of(dossiers); reader.left;) {
        are_sound &= promote(&work, cw_read_sized(&reader));
    }
    join_by_space(&work);
    read_retinues(&work);
    for (uint32_t i = 0; i < work.packs.count; i++) {
        cw_entity *real = work.packs.items[i].entity;
        cw_traps_read_members(frontier->cell, real, work.newcomers.items[i].trap_members);
        cw_replica_set_shared(real->replica, cw_share_of(frontier, real)->readers.count > 0);
        cw_replica_list_stirred(real->replica);
        cw_packed_entity_free(&work.packs.items[i]);
    }
    cw_array_free(&work.packs);
    cw_array_free(&work.newcomers);
    /* Letters that were held for them must run before any that their scripts now send. */
    cw_courier_work(frontier->courier, frontier->now);
    return are_sound;
}

bool cw_dossiers_admit(cw_frontier *frontier, cw_bytes dossiers) {
    return admit(frontier, dossiers, 0);
}

typedef struct placed_dossier {
    uint32_t space;
    cw_bytes bytes;
} placed_dossier;

static int compare_spaces(const void *left, const void *right) {
    const placed_dossier *a = left;
    const placed_dossier *b = right;
    if (a->space != b->space) {
        return a->space < b->space ? -1 : 1;
    }
    return a->bytes.data < b->bytes.data ? -1 : 1;
}

static void sort_by_space(const cw_frontier *frontier, cw_bytes dossiers, cw_buffer *out) {
    CW_ARRAY(placed_dossier) all = {0};
    for (cw_reader reader = cw_reader_of(dossiers); reader.left;) {
        cw_bytes dossier = cw_read_sized(&reader);
        cw_reader sections = cw_reader_of(dossier);
        cw_ghost_record record;
        bool is_sound = cw_ghost_record_read(frontier, cw_read_sized(&sections), &record);
        cw_array_push(&all, (placed_dossier){is_sound ? record.likeness.space : 0, dossier});
    }
    if (all.count) {
        qsort(all.items, all.count, sizeof *all.items, compare_spaces);
    }
    for (uint32_t i = 0; i < all.count; i++) {
        cw_write_sized(out, all.items[i].bytes);
    }
    cw_array_free(&all);
}

bool cw_dossiers_restore(cw_frontier *frontier, cw_bytes dossiers, uint32_t attempt) {
    cw_buffer sorted = {0};
    sort_by_space(frontier, dossiers, &sorted);
    bool are_sound = admit(frontier, cw_buffer_bytes(&sorted),
                           attempt < MOST_ATTEMPTS ? attempt : MOST_ATTEMPTS);
    cw_buffer_free(&sorted);
    return are_sound;
}
