#include "server/node/node.h"

#include "server/base_script/commons.h"
#include "server/cell/ties.h"
#include "server/commons/base_lines.h"
#include "server/commons/stored_index.h"
#include "server/node/guest_book.h"
#include "server/node/joint_reload.h"
#include "server/script/commons.h"

enum {
    SWEEP_INTERVAL = 100 /* ticks */
};

static cw_cluster *cluster_of(const cw_commons *commons) {
    return commons->node->member.cluster;
}

/* ---- What scripts ask ---- */

static void share(void *context, cw_bytes key, const cw_bytes *value) {
    cw_almanac_write(((cw_commons *)context)->almanac, cw_topic_named(CW_TABLE_GLOBAL, key), value);
}

static void take_global(void *context, const cw_fact *fact, const cw_fact *old) {
    (void)old;
    const cw_node *node = ((cw_commons *)context)->node;
    const cw_bytes *value = fact->is_erased ? NULL : &fact->value;
    if (node->runtime) {
        cw_runtime_take_global(node->runtime, fact->topic.key, value);
    } else if (node->base) {
        cw_base_runtime_take_global(node->base, fact->topic.key, value);
    }
}

/* A listing can outlast a player that died with its cell; the gateway's word cannot. */
static bool is_logged_in(const cw_commons *commons, cw_bytes name) {
    const cw_fact_array *logins = cw_almanac_facts(commons->almanac, CW_TABLE_LOGINS,
                                                   cw_topic_named(CW_TABLE_LOGINS, name).number);
    for (uint32_t i = 0; i < logins->count; i++) {
        if (!logins->items[i]->is_erased) {
            return true;
        }
    }
    return false;
}

/* This member knows better of its own. */
static bool is_elsewhere(const cw_commons *commons, const cw_listing *listing) {
    const cw_node *node = commons->node;
    bool is_own =
        node->cell ? cw_cell_seat_of(node->cell, listing->session) != NULL
                   : cw_base_of(commons->almanac, listing->player.id) == cluster_of(commons)->self;
    return !is_own && listing->player.type < node->schema->type_count &&
           is_logged_in(commons, listing->name);
}

static cw_mailbox find_player(void *context, const char *name) {
    const cw_commons *commons = context;
    cw_listing listing = cw_directory_find(commons->almanac, name);
    if (!listing.session || !is_elsewhere(commons, &listing)) {
        return (cw_mailbox){0};
    }
    if (commons->node->base && cw_base_of(commons->almanac, listing.player.id)) {
        listing.player.role = CW_ROLE_BASE;
    }
    return listing.player;
}

typedef struct visit {
    const cw_commons *commons;
    bool is_only_elsewhere;
    cw_player_visitor *run;
    void *visitor;
} visit;

static void visit_listing(void *context, const cw_listing *listing) {
    const visit *each = context;
    if (each->is_only_elsewhere ? is_elsewhere(each->commons, listing)
                                : is_logged_in(each->commons, listing->name)) {
        each->run(each->visitor, listing->name, listing->player);
    }
}

static void visit_channel(void *context, const char *channel, bool is_only_elsewhere,
                          cw_player_visitor *run, void *visitor) {
    const cw_commons *commons = context;
    cw_directory_visit(commons->almanac, channel, visit_listing,
                       &(visit){commons, is_only_elsewhere, run, visitor});
}

static uint32_t count_bases(void *context) {
    const cw_plan *plan = &cluster_of(context)->plan;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        count += (plan->peers.items[i].duties & CW_DUTY_BASE) != 0;
    }
    return count;
}

uint32_t cw_commons_host_of(const cw_commons *commons, uint32_t space) {
    return cw_host_of_space(commons->almanac, &cluster_of(commons)->plan, space);
}

static int64_t find_space(void *context, uint32_t space) {
    const cw_commons *commons = context;
    uint32_t host = cw_commons_host_of(commons, space);
    if (host && host != cluster_of(commons)->self) {
        return host;
    }
    return commons->atlas && cw_atlas_holds_whole(commons->atlas, space) ? 0 : -1;
}

static void tell_clients(void *context, const cw_mail *mail) {
    cw_cell_post_tell_clients(((cw_commons *)context)->cell_post, mail);
}

static cw_commons_access access_to(cw_commons *commons) {
    return (cw_commons_access){commons,       &commons->node->post, share,      find_player,
                               visit_channel, count_bases,          find_space, tell_clients};
}

/* ---- A cell's parts ---- */

static uint32_t take_space_id(void *context) {
    return cw_registry_new_id(((cw_node *)context)->member.registry, CW_IDS_SPACE);
}

static void set_level(void *context, uint32_t space, const char *level) {
    cw_runtime_set_level(((cw_node *)context)->runtime, space, level);
}

static void end_space(void *context, uint32_t space) {
    cw_runtime_end_space(((cw_node *)context)->runtime, space);
}

static void summon(void *context, uint32_t id) {
    cw_cell_post_summon(((cw_commons *)context)->cell_post, id);
}

static void hurry(void *context, uint32_t id) {
    cw_journal_hurry(((cw_node *)context)->member.journal, CW_BOOK_ENTITIES, id);
}

static void on_made_again(void *context, uint32_t id) {
    cw_runtime_note_made_again(((cw_node *)context)->runtime, id);
}

static uint64_t settled_version(void *context) {
    return cw_journal_settled_version(((cw_node *)context)->member.journal);
}

static void merge_at_once(void *context, cw_bytes facts) {
    cw_almanac_merge(((cw_commons *)context)->almanac, facts, false);
}

static void on_write(void *context, cw_bytes facts) {
    cw_runtime_tell_siblings(((cw_commons *)context)->node->runtime, merge_at_once, facts);
}

/* ---- The almanac in the journal, for when every member has died ---- */

static void stir_page(void *context, uint32_t page) {
    const cw_commons *commons = context;
    if (commons->keeps_almanac) {
        cw_journal_stir(commons->node->member.journal, CW_BOOK_SPACES, page);
    }
}

static bool write_page(void *context, uint32_t page, uint32_t *hops, cw_buffer *out) {
    const cw_commons *commons = context;
    size_t start = out->size;
    *hops = cluster_of(commons)->self;
    if (commons->keeps_almanac) {
        cw_almanac_write_page(commons->almanac, page, out);
    }
    return out->size > start;
}

static void restore_pages(void *context, cw_journal_entries pages) {
    for (uint32_t i = 0; i < pages.count; i++) {
        cw_almanac_merge(((cw_commons *)context)->almanac, pages.items[i].bytes, true);
    }
}

static bool is_oldest_cell(const cw_cluster *cluster) {
    for (uint32_t i = 0; i < cluster->plan.peers.count; i++) {
        if (cluster->plan.peers.items[i].duties & CW_DUTY_CELL) {
            return cluster->plan.peers.items[i].id == cluster->self;
        }
    }
    return false;
}

/* Not while it inherits, since a page that it wrote first would hide the one that it is to get. */
static void keep_almanac(cw_commons *commons) {
    cw_journal *journal = commons->node->member.journal;
    const cw_cluster *cluster = cluster_of(commons);
    if (!commons->keeps_almanac && is_oldest_cell(cluster) &&
        cw_journal_settled_version(journal) == cluster->plan.version) {
        commons->keeps_almanac = true;
        for (uint32_t page = 1; page <= CW_ALMANAC_PAGES; page++) {
            cw_journal_hurry(journal, CW_BOOK_SPACES, page);
        }
    }
}

static void open_cell(cw_commons *commons) {
    cw_node *node = commons->node;
    const cw_node_member *member = &node->member;
    commons->atlas =
        cw_atlas_create(&(cw_atlas_config){member->cluster, commons->almanac, member->frontier,
                                           node->cell, node, take_space_id, set_level, end_space});
    commons->directory = cw_directory_create(
        &(cw_directory_config){member->cluster, commons->almanac, node->cell, commons, summon});
    commons->cell_post = cw_cell_post_create(
        &(cw_cell_post_config){member->cluster, commons->almanac, member->frontier, member->porter,
                               commons->atlas, commons->directory, node->cell, node->schema,
                               &node->post, node, hurry, on_made_again, settled_version});
    cw_journal_set_book(member->journal, CW_BOOK_SPACES,
                        (cw_book){commons, .write = write_page, .restore = restore_pages});
    cw_almanac_watch_pages(commons->almanac, stir_page, commons);
    cw_runtime_join_commons(node->runtime, access_to(commons));
    cw_almanac_watch_writes(commons->almanac, on_write, commons);
}

/* ---- Entity ids ---- */

uint32_t cw_commons_take_id_block(cw_commons *commons, cw_role role) {
    uint32_t first = cw_id_blocks_take(&commons->id_blocks);
    if (role == CW_ROLE_BASE) {
        cw_almanac_assert_number(commons->almanac, cw_block_of(first), cluster_of(commons)->self);
    } else {
        cw_almanac_assert(commons->almanac, cw_block_of(first), NULL); /* of an earlier lap */
    }
    return first;
}

static void show_ids(cw_commons *commons) {
    const cw_node *node = commons->node;
    const cw_entity *entity = NULL;
    for (uint32_t slot = 0; node->cell && (entity = cw_cell_next(node->cell, &slot));) {
        cw_id_blocks_keep(&commons->id_blocks, entity->id);
    }
    const cw_base_entity *base = NULL;
    for (uint32_t slot = 0;
         node->base && (base = cw_base_next(cw_base_runtime_base(node->base), &slot));) {
        cw_id_blocks_keep(&commons->id_blocks, base->id);
    }
}

/* ---- Its life ---- */

static void set_other_keepers(const cw_node *node, cw_other_keepers others) {
    if (node->cell) {
        cw_keeper_set_others(cw_storage_keeper(cw_runtime_storage(node->runtime)), others);
    } else if (node->base) {
        cw_keeper_set_others(cw_base_runtime_keeper(node->base), others);
    }
}

void cw_commons_open(cw_commons *commons, cw_node *node) {
    const cw_node_member *member = &node->member;
    commons->node = node;
    commons->almanac = cw_almanac_create(member->cluster);
    commons->id_blocks = (cw_id_blocks){.registry = member->registry, .almanac = commons->almanac};
    commons->guest_book =
        cw_guest_book_create(member->cluster, member->registry, commons->almanac, &node->accounts);
    commons->reload = cw_joint_reload_create(node);
    cw_almanac_listen(commons->almanac, CW_TABLE_GLOBAL, take_global, commons);
    set_other_keepers(node, cw_stored_index_of(commons->almanac, node->schema));
    if (node->cell) {
        open_cell(commons);
    }
    if (node->base) {
        cw_commons_open_base(commons);
        cw_base_runtime_join_commons(node->base, access_to(commons));
    }
}

void cw_commons_close(cw_commons *commons) {
    const cw_node *node = commons->node;
    if (!node) {
        return;
    }
    if (node->cell) {
        cw_runtime_join_commons(node->runtime, (cw_commons_access){0});
        cw_cell_post_destroy(commons->cell_post);
        cw_directory_destroy(commons->directory);
        cw_atlas_destroy(commons->atlas);
    }
    if (node->base) {
        cw_base_runtime_join_commons(node->base, (cw_commons_access){0});
        cw_base_set_herald(cw_base_runtime_base(node->base), (cw_base_herald){0});
        cw_base_post_destroy(commons->base_post);
    }
    set_other_keepers(node, (cw_other_keepers){0});
    cw_joint_reload_destroy(commons->reload);
    cw_guest_book_destroy(commons->guest_book);
    cw_almanac_destroy(commons->almanac);
    *commons = (cw_commons){0};
}

void cw_commons_begin_tick(cw_commons *commons, uint64_t tick, cw_time now) {
    const cw_node *node = commons->node;
    cw_almanac_tick(commons->almanac, tick, now);
    if (cw_id_blocks_begin_survey(&commons->id_blocks)) {
        show_ids(commons);
    }
    if (node->cell) {
        cw_atlas_tick(commons->atlas);
        cw_directory_tick(commons->directory, !cw_mesh_is_stalled(cluster_of(commons)->mesh, now));
        cw_cell_post_tick(commons->cell_post, now);
        keep_almanac(commons);
    }
    if (commons->keeps_almanac && tick % SWEEP_INTERVAL == 0) {
        cw_guest_book_sweep(commons->guest_book);
    }
    if (node->base) {
        cw_base_skip_to(cw_base_runtime_base(node->base), tick - 1);
        cw_base_post_tick(commons->base_post, tick, now);
    }
}

void cw_commons_end_tick(cw_commons *commons) {
    cw_joint_reload_tend(commons->reload);
    if (commons->base_post) {
        cw_commons_tend_base(commons);
    }
}

void cw_commons_exchange(cw_commons *commons) {
    if (commons->cell_post) {
        cw_cell_post_exchange(commons->cell_post);
    } else if (commons->base_post) {
        cw_base_post_exchange(commons->base_post);
    }
}

bool cw_commons_are_unsettled(const cw_commons *commons) {
    return (commons->cell_post && !cw_cell_post_is_empty(commons->cell_post)) ||
           (commons->base_post && cw_base_post_is_busy(commons->base_post));
}

bool cw_commons_are_empty(const cw_commons *commons) {
    const cw_node *node = commons->node;
    if (node->base) {
        bool has_heir = cw_plan_least_loaded(&cluster_of(commons)->plan, CW_DUTY_BASE);
        return has_heir ? commons->is_packed
                        : !cw_base_get_stats(cw_base_runtime_base(node->base)).entities;
    }
    return !node->cell || (cw_atlas_is_empty(commons->atlas) && !cw_cell_has_clients(node->cell) &&
                           !cw_runtime_has_delayed_targets(node->runtime));
}
