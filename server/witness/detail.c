/* Sending less from far away: detail levels, and the distances in <Volatile>. */
#include "server/witness/internal.h"

double cw_distance_to(const cw_witness *witness, const cw_replica *replica) {
    cw_vec3 offset = cw_vec3_subtract(replica->pose->position, witness->player->pose->position);
    return sqrt(offset.x * offset.x + offset.z * offset.z);
}

static unsigned if_within(double distance, float limit, unsigned part) {
    return limit > 0 && distance <= limit ? part : 0;
}

static unsigned parts_at(const cw_volatile *limits, double distance) {
    /* A position that does not stream still goes out when the entity stands somewhere new. */
    return CW_PART_FORCED | (limits->position > 0 ? 0 : CW_PART_REST) |
           if_within(distance, limits->position, CW_PART_POSITION) |
           if_within(distance, limits->yaw, CW_PART_YAW) |
           if_within(distance, limits->pitch, CW_PART_PITCH) |
           if_within(distance, limits->roll, CW_PART_ROLL);
}

static bool streams_everything(const cw_entity_type *type) {
    const cw_volatile *limits = &type->volatile_info;
    bool names_a_part =
        limits->position > 0 || limits->yaw > 0 || limits->pitch > 0 || limits->roll > 0;
    return !limits->is_declared || !names_a_part;
}

bool cw_detail_streams_everywhere(const cw_entity_type *type) {
    return streams_everything(type) || isinf(type->volatile_info.position);
}

bool cw_detail_is_alike_for_all(const cw_entity_type *type, unsigned parts) {
    return streams_everything(type) ||
           (cw_detail_streams_everywhere(type) && parts & parts_at(&type->volatile_info, INFINITY));
}

unsigned cw_detail_parts(const cw_witness *witness, const cw_pair *pair) {
    if (streams_everything(pair->replica->type) || pair->replica == witness->player) {
        return CW_ALL_PARTS;
    }
    return parts_at(&pair->replica->type->volatile_info, cw_distance_to(witness, pair->replica));
}

uint8_t cw_detail_level_of(const cw_witness *witness, const cw_pair *pair) {
    const cw_entity_type *type = pair->replica->type;
    if (!type->detail_level_count || pair->replica == witness->player) {
        return 0;
    }
    double distance = cw_distance_to(witness, pair->replica);
    uint8_t level = 0;
    for (; level < type->detail_level_count; level++) {
        const cw_detail_level *limit = &type->detail_levels[level];
        if (distance <= limit->distance + (pair->level <= level ? limit->hysteresis : 0)) {
            break;
        }
    }
    return level;
}

void cw_detail_wait(cw_witness *witness, uint32_t index) {
    cw_pair *pair = &witness->pairs.items[index];
    if (!pair->is_waiting) {
        pair->is_waiting = true;
        cw_array_push(&witness->waiting, index);
    }
}

void cw_detail_moved(cw_witness *witness, uint32_t index, unsigned parts) {
    cw_pair *pair = &witness->pairs.items[index];
    const cw_volatile *limits = &pair->replica->type->volatile_info;
    /* A client that hears no more must first be told to stop extrapolating. */
    bool must_freeze = parts & CW_PART_POSITION && pair->is_moving;
    if (must_freeze || parts & cw_detail_parts(witness, pair)) {
        cw_pair_owe_motion(witness, index);
    } else if (parts & parts_at(limits, 0)) {
        pair->withheld_parts |= parts & parts_at(limits, 0);
        cw_detail_wait(witness, index);
    }
}

void cw_detail_catch_up(cw_witness *witness) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < witness->waiting.count; i++) {
        uint32_t index = witness->waiting.items[i];
        cw_pair *pair = &witness->pairs.items[index];
        if (pair->state != CW_PAIR_SHOWN || !(pair->withheld_parts || pair->stale_levels)) {
            pair->is_waiting = false;
            cw_pair_tidy(witness, index);
            continue;
        }
        witness->waiting.items[kept++] = index;
        if (pair->withheld_parts & cw_detail_parts(witness, pair)) {
            pair->withheld_parts = 0;
            cw_pair_owe_motion(witness, index);
        }
        uint8_t level = cw_detail_level_of(witness, pair);
        if (level < pair->stale_levels && level < pair->level) {
            cw_pair_queue(witness, index);
        }
    }
    witness->waiting.count = kept;
}
