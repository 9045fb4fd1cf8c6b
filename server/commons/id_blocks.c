/* One fact is the count, roughly. Each other one names a block, and the lap that must pass it over.
 * There are none until half of the first lap has gone. */
#include "server/commons/id_blocks.h"

#include "server/link/ids.h"

#define LAP (UINT64_C(1) << 31)
/* The count is told each time that it has gone this far, so an old id is shown 60 times. */
#define STRIDE (LAP / 128)

static const cw_topic count_topic = {CW_TABLE_IDS, INT32_MAX, {0}};

static cw_topic topic_of(uint64_t count) {
    return (cw_topic){CW_TABLE_IDS, (uint32_t)(count % LAP / CW_ID_BLOCK_SIZE + 1), {0}};
}

uint32_t cw_id_blocks_take(cw_id_blocks *blocks) {
    for (;;) {
        uint64_t first = cw_registry_draw_block(blocks->registry);
        if (cw_registry_dismissal(blocks->registry)) {
            return (uint32_t)(LAP - CW_ID_BLOCK_SIZE); /* nobody will hear of its entities */
        }
        uint64_t count = cw_almanac_read_number(blocks->almanac, count_topic);
        if (first >= LAP / 2 && first >= count + STRIDE) {
            cw_almanac_assert_number(blocks->almanac, count_topic, first);
        }
        /* An idle member's stock may be so old that the next lap is about to reach it. */
        bool is_stale = first + LAP / 4 < count;
        bool is_kept =
            first >= LAP && cw_almanac_read_number(blocks->almanac, topic_of(first)) == first / LAP;
        if (!is_stale && !is_kept) {
            return blocks->current = (uint32_t)(first % LAP);
        }
    }
}

bool cw_id_blocks_begin_survey(cw_id_blocks *blocks) {
    uint64_t count = cw_almanac_read_number(blocks->almanac, count_topic);
    if (count == blocks->surveyed_count) {
        return false;
    }
    blocks->surveyed_count = count;
    cw_id_blocks_keep(blocks, blocks->current);
    return true;
}

/* An id that is only just ahead of the count is a new one. */
void cw_id_blocks_keep(cw_id_blocks *blocks, uint32_t id) {
    uint64_t ahead = (id - blocks->surveyed_count) % LAP;
    if (ahead > 2 * STRIDE && ahead <= LAP / 2) {
        cw_almanac_assert_number(blocks->almanac, topic_of(id),
                                 (blocks->surveyed_count + ahead) / LAP);
    }
}
