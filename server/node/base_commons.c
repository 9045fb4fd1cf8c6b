/* A clustered base: its mail, its checkpoints, and its draining. Its heir restores it whether it
 * died or drained; the difference is that one which drains leaves nothing on its way. */
#include "server/node/node.h"

#include "server/base_script/commons.h"
#include "server/commons/base_lines.h"

static cw_journal *journal_of(const cw_commons *commons) {
    return commons->node->member.journal;
}

static cw_base *base_of(const cw_commons *commons) {
    return cw_base_runtime_base(commons->node->base);
}

static void take(void *runtime, const cw_mail *mail) {
    cw_base_runtime_take(runtime, mail);
}

static void discard(void *runtime, cw_base_entity *entity) {
    cw_base_runtime_discard(runtime, entity);
}

/* ---- What the base tells ---- */

static void on_stirred(void *context, uint32_t id, bool is_urgent) {
    const cw_commons *commons = context;
    (is_urgent || commons->is_packed ? cw_journal_hurry : cw_journal_stir)(journal_of(commons),
                                                                           CW_BOOK_BASES, id);
}

static void on_ended(void *context, uint32_t id) {
    const cw_commons *commons = context;
    cw_journal_strike(journal_of(commons), CW_BOOK_BASES, id);
    cw_base_post_note_ended(commons->base_post, id);
}

static void on_name(void *context, const char *name, bool is_here) {
    const cw_commons *commons = context;
    uint32_t self = commons->node->member.cluster->self;
    cw_topic home = cw_topic_named(CW_TABLE_HOMES, cw_bytes_of_text(name));
    if (is_here) {
        cw_almanac_assert_number(commons->almanac, home, self);
    } else if (cw_almanac_read_number(commons->almanac, home) == self) {
        cw_almanac_write(commons->almanac, home, NULL);
    }
}

/* ---- Its book in the journal ---- */

/* An heir may be older than the base that it follows, but its ticks are later. */
static bool write_entity(void *context, uint32_t id, uint32_t *hops, cw_buffer *out) {
    const cw_node *node = ((cw_commons *)context)->node;
    *hops = (uint32_t)(node->member.tick & INT32_MAX);
    return cw_base_runtime_pack(node->base, id, out);
}

static bool ask(void *context, const cw_journal_entry *entry, cw_store_message *request) {
    return cw_base_runtime_reclaim(((cw_commons *)context)->node->base, entry->bytes, request);
}

static void restore(void *context, cw_journal_entries entries) {
    const cw_commons *commons = context;
    cw_u32_array ids = {0};
    cw_base_runtime_restore(commons->node->base, entries, &ids);
    for (uint32_t i = 0; i < ids.count; i++) {
        const cw_base_entity *entity = cw_base_find(base_of(commons), ids.items[i]);
        if (entity) {
            cw_base_post_note_restored(commons->base_post, entity);
        }
    }
    cw_base_runtime_greet(commons->node->base, &ids);
    cw_array_free(&ids);
}

static void on_recovering(void *context, bool is_recovering) {
    cw_base_post_set_recovering(((cw_commons *)context)->base_post, is_recovering);
}

void cw_commons_open_base(cw_commons *commons) {
    cw_node *node = commons->node;
    commons->base_post = cw_base_post_create(&(cw_base_post_config){
        node->member.cluster, commons->almanac, base_of(commons), node->schema, &node->post,
        node->settings->tick_rate, node->base, take, discard});
    cw_base_set_herald(base_of(commons), (cw_base_herald){commons, on_stirred, on_ended, on_name});
    cw_journal_set_book(
        journal_of(commons), CW_BOOK_BASES,
        (cw_book){commons, write_entity, ask, restore, .on_recovering = on_recovering});
}

/* ---- Draining ---- */

bool cw_commons_may_run_base(const cw_commons *commons) {
    return !cw_base_post_is_closed(commons->base_post);
}

void cw_commons_tend_base(cw_commons *commons) {
    bool was_packed = commons->is_packed;
    commons->is_packed = cw_base_post_is_closed(commons->base_post) &&
                         !cw_base_post_is_busy(commons->base_post) &&
                         !cw_mesh_get_stats(commons->node->member.cluster->mesh).backlog;
    const cw_base_entity *entity = NULL;
    for (uint32_t slot = 0;
         commons->is_packed && !was_packed && (entity = cw_base_next(base_of(commons), &slot));) {
        cw_journal_hurry(journal_of(commons), CW_BOOK_BASES, entity->id);
    }
}
