/* A tick's changes reach the witnesses in two steps: each replica lists its news, and each witness
 * then takes all of its own at once, while its memory is at hand. */
#include "server/witness/internal.h"

#include "common/core/prefetch.h"

enum {
    LOOK_AHEAD = 6,
    MOST_PREFETCHED_MEMBERS = 32,
};

void cw_news_add(cw_replica *replica, unsigned world_parts, unsigned ride_parts) {
    cw_replicator *replicator = replica->replicator;
    cw_audience *audience = replica->audience;
    cw_news news = {replica,
                    audience,
                    replica->id,
                    cw_spread_version(replica),
                    audience->changed_for,
                    (uint8_t)world_parts,
                    (uint8_t)ride_parts,
                    .packing = CW_NONE,
                    .has_row = audience->row != 0,
                    .is_moving = cw_reckoning_is_moving(&audience->reckoning)};
    if (world_parts && !news.has_row && !(news.changed_for & CW_TO_OTHER_CLIENTS) &&
        !replica->ride && cw_detail_is_alike_for_all(replica->type, world_parts)) {
        news.packing = cw_pack_now(replicator, &audience->reckoning);
    }
    cw_array_push(&replicator->news, news);
}

static const cw_members *members_of(const cw_replicator *replicator, uint32_t news) {
    return &replicator->news.items[news].audience->members;
}

/* Leaves each witness's count of notices in `ends`. */
static void count_notices(const cw_replicator *replicator, uint32_t *ends) {
    for (uint32_t i = 0; i < replicator->news.count; i++) {
        if (i + 2 * LOOK_AHEAD < replicator->news.count) {
            __builtin_prefetch(members_of(replicator, i + 2 * LOOK_AHEAD));
            const cw_members *soon = members_of(replicator, i + LOOK_AHEAD);
            uint32_t count =
                soon->shown < MOST_PREFETCHED_MEMBERS ? soon->shown : MOST_PREFETCHED_MEMBERS;
            cw_prefetch(soon->items, count * sizeof *soon->items);
        }
        const cw_members *members = members_of(replicator, i);
        for (uint32_t k = 0; k < members->shown; k++) {
            ends[members->items[k].witness]++;
        }
    }
}

void cw_news_deal(cw_replicator *replicator) {
    uint32_t numbers = replicator->numbered.count;
    cw_array_reserve(&replicator->notice_ends, numbers);
    uint32_t *ends = replicator->notice_ends.items;
    memset(ends, 0, numbers * sizeof *ends);
    count_notices(replicator, ends);
    uint32_t total = 0;
    for (uint32_t number = 0; number < numbers; number++) {
        total += ends[number];
        ends[number] = total - ends[number];
    }
    cw_array_reserve(&replicator->notices, total);
    for (uint32_t i = 0; i < replicator->news.count; i++) {
        const cw_members *members = members_of(replicator, i);
        for (uint32_t k = 0; k < members->shown; k++) {
            cw_member member = members->items[k];
            replicator->notices.items[ends[member.witness]++] = (cw_notice){i, member};
        }
    }
}

static void hear(cw_witness *witness, uint32_t index, const cw_news *news) {
    bool is_own = witness->player == news->replica;
    if (news->changed_for & (is_own ? CW_TO_OWN_CLIENT : CW_TO_OTHER_CLIENTS)) {
        cw_pair_queue(witness, index);
    }
    cw_pair *pair = &witness->pairs.items[index];
    unsigned parts = pair->is_relative ? news->ride_parts : news->world_parts;
    if (!parts || pair->is_tabled || (is_own && news->replica->is_client_driven)) {
        return;
    }
    if (!news->has_row || !cw_table_offer(witness, pair)) {
        cw_detail_moved(witness, index, parts);
    }
}

/* Returns false if the pair has to wake. The next motion replaces one, so nothing need be kept of
 * it but that it is in flight. */
static bool hear_at_rest(cw_replicator *replicator, const cw_news *news, cw_member member,
                         bool may_be_quiet) {
    if (news->changed_for & CW_TO_OTHER_CLIENTS) {
        return false;
    }
    if (!news->world_parts || member.is_tabled) {
        return true;
    }
    if (!may_be_quiet || news->packing == CW_NONE || news->is_moving != member.is_moving) {
        return false;
    }
    cw_array_push(&replicator->quiet_motions, (cw_quiet_motion){news->packing, member.alias});
    return true;
}

void cw_news_take(cw_witness *witness) {
    cw_replicator *replicator = witness->replicator;
    uint32_t first = replicator->notice_ends.items[witness->number - 1];
    uint32_t end = replicator->notice_ends.items[witness->number];
    bool may_be_quiet = first < end && cw_has_room_for_motions(witness, end - first);
    replicator->quiet_motions.count = 0;
    for (uint32_t i = first; i < end; i++) {
        cw_notice notice = replicator->notices.items[i];
        const cw_news *news = &replicator->news.items[notice.news];
        uint32_t index = cw_id_map_get(&witness->pair_of_id, news->id);
        if (index == CW_NOT_FOUND) {
            if (hear_at_rest(replicator, news, notice.member, may_be_quiet)) {
                continue;
            }
            index = cw_pair_wake_for(witness, news, notice.member);
        }
        hear(witness, index, news);
        cw_pair_tidy(witness, index);
    }
}
