/* A ghost record holds the entity's id, its hops and which sections follow. A whole one then has
 * its type and its owner. */
#include "server/cluster/frontier_state.h"

/* Metres, and metres a second, by which a gliding ghost may be out. */
#define GLIDING_TOLERANCE 1e-5

cw_fix cw_fix_of(const cw_frontier *frontier, const cw_entity *entity) {
    cw_fix fix = {.pose = entity->pose, .tick = cw_frontier_tick(frontier)};
    if (cw_entity_vehicle(entity)) {
        fix.ride = *cw_entity_local_pose(entity);
    }
    fix.glides = cw_glides(entity);
    return fix;
}

cw_motion cw_fix_at(const cw_frontier *frontier, const cw_fix *fix, uint64_t tick) {
    cw_motion pose = fix->pose;
    if (fix->glides) {
        double seconds = ((double)tick - (double)fix->tick) / cw_cell_tick_rate(frontier->cell);
        pose.position = cw_vec3_clamped(cw_vec3_along(pose.position, pose.velocity, seconds),
                                        CW_MAX_COORDINATE);
    }
    return pose;
}

static bool are_same_angles(cw_direction a, cw_direction b) {
    return a.roll == b.roll && a.pitch == b.pitch && a.yaw == b.yaw;
}

static bool are_alike(const cw_motion *a, const cw_motion *b, double tolerance) {
    return cw_vec3_is_within(cw_vec3_subtract(a->position, b->position), tolerance) &&
           cw_vec3_is_within(cw_vec3_subtract(a->velocity, b->velocity), tolerance) &&
           are_same_angles(a->direction, b->direction) && are_same_angles(a->spin, b->spin) &&
           a->acceleration.x == b->acceleration.x && a->acceleration.y == b->acceleration.y &&
           a->acceleration.z == b->acceleration.z && a->jumps == b->jumps &&
           a->vehicle == b->vehicle;
}

static bool follows_from(const cw_frontier *frontier, const cw_fix *now, const cw_fix *told) {
    cw_motion expected = cw_fix_at(frontier, told, now->tick);
    return now->glides == told->glides && are_alike(&now->ride, &told->ride, 0) &&
           are_alike(&now->pose, &expected, now->glides ? GLIDING_TOLERANCE : 0);
}

static void tape_fix(cw_tape tape, cw_fix *fix) {
    bool rides = fix->ride.vehicle != 0;
    bool *flags[] = {&fix->glides, &rides};
    cw_tape_flags(tape, flags, CW_COUNT_OF(flags));
    cw_tape_u64(tape, &fix->tick);
    cw_tape_motion(tape, &fix->pose);
    if (rides) {
        cw_tape_id(tape, &fix->ride.vehicle);
        cw_tape_motion(tape, &fix->ride);
    }
}

/* For each retinue that has something to say, its kind and those sized bytes. */
static cw_bytes gather_retinues(cw_frontier *frontier, cw_entity *entity, bool is_whole) {
    cw_buffer *all = &frontier->record;
    all->size = 0;
    for (cw_retinue_kind kind = 0; kind < CW_RETINUE_COUNT; kind++) {
        const cw_retinue *retinue = &frontier->retinues[kind];
        frontier->part.size = 0;
        if (retinue->write_ghost) {
            retinue->write_ghost(retinue->context, entity, is_whole, &frontier->part);
        }
        if (frontier->part.size) {
            cw_write_u8(all, kind);
            cw_write_sized(all, cw_buffer_bytes(&frontier->part));
        }
    }
    return cw_buffer_bytes(all);
}

static void write_head(const cw_entity *entity, const cw_share *share, unsigned sections,
                       cw_buffer *out) {
    cw_write_varint(out, entity->id);
    cw_write_varint(out, share ? share->hops : 0);
    cw_write_u8(out, (uint8_t)(sections | (share && share->is_pinned ? CW_GHOST_IS_PINNED : 0)));
}

static void write_changes(cw_frontier *frontier, const cw_entity *entity, const cw_twin_mark *since,
                          cw_buffer *out) {
    frontier->part.size = 0;
    cw_twin_write(entity->replica, since, &frontier->part);
    cw_write_sized(out, cw_buffer_bytes(&frontier->part));
}

void cw_ghost_write_whole(cw_frontier *frontier, cw_entity *entity, bool has_retinue,
                          cw_buffer *out) {
    const cw_share *share = cw_share_find(frontier, entity);
    cw_bytes retinue = has_retinue ? gather_retinues(frontier, entity, true) : (cw_bytes){0};
    write_head(entity, share,
               CW_GHOST_IS_WHOLE | CW_GHOST_HAS_LIKENESS | CW_GHOST_HAS_FIX | CW_GHOST_HAS_CHANGES |
                   CW_GHOST_HAS_RETINUE,
               out);
    cw_write_varint(out, entity->replica->type->index);
    cw_write_varint(out, cw_frontier_owner_of(frontier, entity));
    cw_likeness_write(entity, out);
    /* Every reader must glide from the same fix, or the owner could not know where they have it. */
    bool has_told = share && (entity->is_ghost || share->readers.count);
    cw_fix fix = has_told ? share->fix : cw_fix_of(frontier, entity);
    tape_fix((cw_tape){.out = out}, &fix);
    write_changes(frontier, entity, NULL, out);
    cw_write_sized(out, retinue);
}

static bool note_likeness(cw_frontier *frontier, const cw_entity *real, cw_share *share) {
    cw_buffer *now = &frontier->part;
    now->size = 0;
    cw_likeness_write(real, now);
    if (now->size == share->likeness.size && !memcmp(now->data, share->likeness.data, now->size)) {
        return false;
    }
    share->likeness.size = 0;
    cw_write_bytes(&share->likeness, now->data, now->size);
    return true;
}

bool cw_ghost_write_news(cw_frontier *frontier, cw_entity *real, cw_buffer *out) {
    cw_share *share = cw_share_of(frontier, real);
    cw_fix fix = cw_fix_of(frontier, real);
    cw_twin_mark since = share->told;
    share->told = cw_twin_mark_of(real->replica);
    bool has_changes =
        since.version != share->told.version || since.last_call != share->told.last_call;
    bool has_likeness = note_likeness(frontier, real, share);
    bool has_fix = has_likeness || !follows_from(frontier, &fix, &share->fix);
    cw_bytes retinue = gather_retinues(frontier, real, false);
    if (!has_fix && !has_changes && !retinue.size) {
        return false;
    }
    write_head(real, share,
               (has_likeness ? CW_GHOST_HAS_LIKENESS : 0) | (has_fix ? CW_GHOST_HAS_FIX : 0) |
                   (has_changes ? CW_GHOST_HAS_CHANGES : 0) |
                   (retinue.size ? CW_GHOST_HAS_RETINUE : 0),
               out);
    if (has_likeness) {
        cw_write_bytes(out, share->likeness.data, share->likeness.size);
    }
    if (has_fix) {
        share->fix = fix;
        tape_fix((cw_tape){.out = out}, &fix);
    }
    if (has_changes) {
        write_changes(frontier, real, &since, out);
    }
    if (retinue.size) {
        cw_write_sized(out, retinue);
    }
    return true;
}

bool cw_ghost_record_read(const cw_frontier *frontier, cw_bytes bytes, cw_ghost_record *record) {
    const cw_schema *schema = frontier->config.schema;
    cw_reader reader = cw_reader_of(bytes);
    *record = (cw_ghost_record){.id = cw_read_bounded(&reader, INT32_MAX)};
    record->hops = cw_read_id(&reader);
    record->sections = cw_read_u8(&reader);
    if (record->sections & CW_GHOST_IS_WHOLE) {
        record->type = &schema->types[cw_read_bounded(&reader, schema->type_count - 1)];
        record->owner = cw_read_id(&reader);
        record->sections |= CW_GHOST_HAS_LIKENESS | CW_GHOST_HAS_FIX | CW_GHOST_HAS_CHANGES;
    }
    if (record->sections & CW_GHOST_HAS_LIKENESS) {
        cw_likeness_read(&record->likeness, &reader);
    }
    if (record->sections & CW_GHOST_HAS_FIX) {
        tape_fix((cw_tape){.in = &reader}, &record->fix);
    }
    if (record->sections & CW_GHOST_HAS_CHANGES) {
        record->changes = cw_read_sized(&reader);
    }
    if (record->sections & CW_GHOST_HAS_RETINUE) {
        record->retinue = cw_read_sized(&reader);
    }
    return !reader.failed && !reader.left && record->id;
}
