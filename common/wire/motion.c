#include "common/wire/motion.h"

enum {
    FORM_MASK = 3,
    FORM_NEAR = 0,   /* X and Z in 2 bytes each */
    FORM_FAR = 1,    /* in 3 */
    FORM_WHOLE = 2,  /* in 4, which is all of them */
    FORM_RIDING = 3, /* as FORM_WHOLE, and relative to a vehicle */
    HAS_HEIGHT = 1 << 2,
    HAS_VELOCITY = 1 << 3,
    HAS_YAW = 1 << 4,
    HAS_TILT = 1 << 5,
    JUMPS_SHIFT = 6,

    /* A velocity is never sent as all zeros, so that stands for a byte of these, which follows. */
    HAS_ACCELERATION = 1 << 0,
    HAS_SPIN = 1 << 1,

    STEPS_PER_METRE = 100,
    STEPS_PER_SPEED = 256,
    STEPS_PER_ACCELERATION = 256,
    STEPS_PER_SPIN = 65536,
    STEPS_PER_TURN = 65536,
    STEPS_PER_ANCHOR = 8192,
};

/* A yaw this near to the heading is left out. */
#define HEADING_TOLERANCE 0.005

/* A motion in the wire's units. */
typedef struct steps {
    int64_t x, y, z, speed_x, speed_y, speed_z;
    uint16_t roll, pitch, yaw;
    bool has_yaw;
    unsigned curve; /* which of these two it has */
    int64_t acceleration[3], spin[3];
} steps;

static int64_t to_steps(double value, double limit, double per_unit) {
    double bounded = value > limit ? limit : value < -limit ? -limit : value;
    return (int64_t)(bounded * per_unit + (bounded < 0 ? -0.5 : 0.5));
}

static uint16_t angle_to_steps(double angle) {
    return (uint16_t)to_steps(cw_wrap_angle(angle), CW_PI, STEPS_PER_TURN / (2 * CW_PI));
}

static float angle_from_steps(uint16_t angle) {
    int turned = angle > STEPS_PER_TURN / 2 ? angle - STEPS_PER_TURN : angle;
    return (float)(turned * (2 * CW_PI / STEPS_PER_TURN));
}

static double heading_of(const steps *motion) {
    bool is_moving = motion->speed_x || motion->speed_z;
    return is_moving ? atan2((double)motion->speed_x, (double)motion->speed_z) : 0;
}

static bool three_to_steps(cw_vec3 value, double limit, double per_unit, int64_t *out) {
    out[0] = to_steps(value.x, limit, per_unit);
    out[1] = to_steps(value.y, limit, per_unit);
    out[2] = to_steps(value.z, limit, per_unit);
    return out[0] || out[1] || out[2];
}

static void curve_to_steps(const cw_motion *motion, steps *out) {
    cw_vec3 rate = {motion->acceleration.x, motion->acceleration.y, motion->acceleration.z};
    cw_vec3 spin = {motion->spin.roll, motion->spin.pitch, motion->spin.yaw};
    if (three_to_steps(rate, CW_MAX_SENT_ACCELERATION, STEPS_PER_ACCELERATION, out->acceleration)) {
        out->curve |= HAS_ACCELERATION;
    }
    if (three_to_steps(spin, CW_MAX_SENT_SPIN, STEPS_PER_SPIN, out->spin)) {
        out->curve |= HAS_SPIN;
    }
}

static steps steps_of(const cw_motion *motion) {
    steps result = {
        .x = to_steps(motion->position.x, CW_MAX_COORDINATE, STEPS_PER_METRE),
        .y = to_steps(motion->position.y, CW_MAX_COORDINATE, STEPS_PER_METRE),
        .z = to_steps(motion->position.z, CW_MAX_COORDINATE, STEPS_PER_METRE),
        .speed_x = to_steps(motion->velocity.x, CW_MAX_SPEED, STEPS_PER_SPEED),
        .speed_y = to_steps(motion->velocity.y, CW_MAX_SPEED, STEPS_PER_SPEED),
        .speed_z = to_steps(motion->velocity.z, CW_MAX_SPEED, STEPS_PER_SPEED),
        .roll = angle_to_steps(motion->direction.roll),
        .pitch = angle_to_steps(motion->direction.pitch),
        .yaw = angle_to_steps(motion->direction.yaw),
    };
    if (cw_motion_accelerates(motion) || cw_motion_spins(motion)) {
        curve_to_steps(motion, &result);
    }
    double off_heading = cw_wrap_angle(motion->direction.yaw - heading_of(&result));
    bool has_heading = result.speed_x || result.speed_z;
    result.has_yaw = has_heading ? fabs(off_heading) > HEADING_TOLERANCE : result.yaw != 0;
    return result;
}

static cw_vec3 vector_of(int64_t x, int64_t y, int64_t z, double per_unit) {
    return (cw_vec3){(double)x / per_unit, (double)y / per_unit, (double)z / per_unit};
}

static cw_motion motion_of(const steps *in, uint32_t vehicle, unsigned jumps) {
    return (cw_motion){
        .position = vector_of(in->x, in->y, in->z, STEPS_PER_METRE),
        .velocity = vector_of(in->speed_x, in->speed_y, in->speed_z, STEPS_PER_SPEED),
        .direction = {angle_from_steps(in->roll), angle_from_steps(in->pitch),
                      in->has_yaw ? angle_from_steps(in->yaw) : (float)heading_of(in)},
        .vehicle = vehicle,
        .jumps = jumps & 3,
        .acceleration = {(float)in->acceleration[0] / STEPS_PER_ACCELERATION,
                         (float)in->acceleration[1] / STEPS_PER_ACCELERATION,
                         (float)in->acceleration[2] / STEPS_PER_ACCELERATION},
        .spin = {(float)in->spin[0] / STEPS_PER_SPIN, (float)in->spin[1] / STEPS_PER_SPIN,
                 (float)in->spin[2] / STEPS_PER_SPIN},
    };
}

cw_anchor cw_anchor_near(cw_vec3 position) {
    const double per_metre = (double)STEPS_PER_METRE / STEPS_PER_ANCHOR;
    return (cw_anchor){(int32_t)to_steps(position.x, CW_MAX_COORDINATE, per_metre),
                       (int32_t)to_steps(position.z, CW_MAX_COORDINATE, per_metre)};
}

cw_motion cw_motion_rounded(const cw_motion *motion) {
    steps rounded = steps_of(motion);
    return motion_of(&rounded, motion->vehicle, motion->jumps);
}

cw_motion cw_motion_advanced(const cw_motion *motion, double seconds) {
    cw_motion later = *motion;
    later.position = cw_vec3_add(motion->position, cw_vec3_scale(motion->velocity, seconds));
    if (cw_motion_accelerates(motion)) {
        cw_acceleration rate = motion->acceleration;
        cw_vec3 gained = cw_vec3_scale((cw_vec3){rate.x, rate.y, rate.z}, seconds);
        later.position = cw_vec3_add(later.position, cw_vec3_scale(gained, seconds / 2));
        later.velocity = cw_vec3_add(later.velocity, gained);
    }
    if (cw_motion_spins(motion)) {
        later.direction = cw_direction_turned(motion->direction, motion->spin, seconds);
    }
    return later;
}

static void turn(double *from, double *towards, double angle) {
    double turned = *from * cos(angle) - *towards * sin(angle);
    *towards = *from * sin(angle) + *towards * cos(angle);
    *from = turned;
}

static cw_vec3 rotated(cw_vec3 vector, cw_direction direction) {
    turn(&vector.x, &vector.y, direction.roll);
    turn(&vector.y, &vector.z, direction.pitch);
    turn(&vector.z, &vector.x, direction.yaw);
    return vector;
}

cw_motion cw_motion_on_vehicle(const cw_motion *rider, const cw_motion *vehicle) {
    cw_direction facing = vehicle->direction;
    return (cw_motion){
        .position = cw_vec3_add(vehicle->position, rotated(rider->position, facing)),
        .velocity = cw_vec3_add(vehicle->velocity, rotated(rider->velocity, facing)),
        .direction = {(float)cw_wrap_angle(facing.roll + rider->direction.roll),
                      (float)cw_wrap_angle(facing.pitch + rider->direction.pitch),
                      (float)cw_wrap_angle(facing.yaw + rider->direction.yaw)},
        .vehicle = vehicle->vehicle,
        .jumps = rider->jumps,
    };
}

cw_vec3 cw_position_on_vehicle(cw_vec3 world_position, const cw_motion *vehicle) {
    cw_vec3 offset = cw_vec3_subtract(world_position, vehicle->position);
    turn(&offset.z, &offset.x, -vehicle->direction.yaw);
    turn(&offset.y, &offset.z, -vehicle->direction.pitch);
    turn(&offset.x, &offset.y, -vehicle->direction.roll);
    return offset;
}

static void write_velocity(cw_buffer *out, const steps *in, unsigned flags) {
    cw_write_signed(out, in->speed_x);
    cw_write_signed(out, in->speed_z);
    if (flags & HAS_HEIGHT) {
        cw_write_signed(out, in->speed_y);
    }
}

static void write_curve(cw_buffer *out, const steps *in, unsigned flags) {
    write_velocity(out, &(steps){0}, flags);
    cw_write_u8(out, (uint8_t)in->curve);
    for (unsigned i = 0; in->curve & HAS_ACCELERATION && i < 3; i++) {
        cw_write_signed(out, in->acceleration[i]);
    }
    for (unsigned i = 0; in->curve & HAS_SPIN && i < 3; i++) {
        cw_write_signed(out, in->spin[i]);
    }
}

cw_packed_motion cw_motion_pack(const cw_motion *motion) {
    steps in = steps_of(motion);
    cw_packed_motion packed = {.x = (int32_t)in.x, .z = (int32_t)in.z};
    /* The limits on coordinates and speeds keep this buffer from ever growing. */
    cw_buffer tail = {.data = packed.tail, .capacity = sizeof packed.tail};
    unsigned flags = (motion->jumps & 3U) << JUMPS_SHIFT;
    if (motion->vehicle) {
        flags |= FORM_RIDING;
        cw_write_varint(&tail, motion->vehicle);
    }
    if (in.y || in.speed_y) {
        flags |= HAS_HEIGHT;
        cw_write_signed(&tail, in.y);
    }
    if (in.curve) {
        write_curve(&tail, &in, flags);
    }
    if (in.speed_x || in.speed_y || in.speed_z || in.curve) {
        flags |= HAS_VELOCITY;
        write_velocity(&tail, &in, flags);
    }
    if (in.has_yaw) {
        flags |= HAS_YAW;
        cw_write_fixed(&tail, in.yaw, 2);
    }
    if (in.pitch || in.roll) {
        flags |= HAS_TILT;
        cw_write_fixed(&tail, in.pitch, 2);
        cw_write_fixed(&tail, in.roll, 2);
    }
    packed.flags = (uint8_t)flags;
    packed.tail_size = (uint8_t)tail.size;
    return packed;
}

static unsigned width_of(unsigned form) {
    return form == FORM_RIDING ? 4 : 2 + form;
}

static int64_t distance_from(int32_t anchor, int32_t coordinate) {
    int64_t offset = coordinate - (int64_t)anchor * STEPS_PER_ANCHOR;
    return offset < 0 ? -offset : offset;
}

void cw_motion_write(cw_buffer *out, const cw_packed_motion *motion, cw_anchor anchor) {
    unsigned form = motion->flags & FORM_MASK;
    if (form != FORM_RIDING) {
        int64_t reach = distance_from(anchor.x, motion->x) | distance_from(anchor.z, motion->z);
        form = reach < 1 << 15 ? FORM_NEAR : reach < 1 << 23 ? FORM_FAR : FORM_WHOLE;
    }
    cw_write_u8(out, (uint8_t)(motion->flags | form));
    cw_write_fixed(out, (uint32_t)motion->x, width_of(form));
    cw_write_fixed(out, (uint32_t)motion->z, width_of(form));
    cw_write_bytes(out, motion->tail, motion->tail_size);
}

/* The coordinate nearest to the anchor that ends in the bytes that were sent. */
static int64_t read_coordinate(cw_reader *reader, unsigned width, int32_t anchor) {
    int64_t centre = width == 4 ? 0 : (int64_t)anchor * STEPS_PER_ANCHOR;
    uint64_t window = UINT64_C(1) << (8 * width);
    uint64_t offset = (cw_read_fixed(reader, width) - (uint64_t)centre + window / 2) % window;
    return centre + (int64_t)offset - (int64_t)(window / 2);
}

static void read_velocity(cw_reader *reader, steps *out, unsigned flags) {
    out->speed_x = cw_read_signed(reader);
    out->speed_z = cw_read_signed(reader);
    out->speed_y = flags & HAS_HEIGHT ? cw_read_signed(reader) : 0;
}

static void read_three(cw_reader *reader, double limit, int64_t *out) {
    for (unsigned i = 0; i < 3; i++) {
        out[i] = cw_read_signed(reader);
        if (fabs((double)out[i]) > limit) {
            cw_reader_fail(reader);
        }
    }
}

static void read_curve(cw_reader *reader, steps *out) {
    out->curve = cw_read_bounded(reader, HAS_ACCELERATION | HAS_SPIN);
    if (out->curve & HAS_ACCELERATION) {
        read_three(reader, CW_MAX_SENT_ACCELERATION * STEPS_PER_ACCELERATION, out->acceleration);
    }
    if (out->curve & HAS_SPIN) {
        read_three(reader, CW_MAX_SENT_SPIN * STEPS_PER_SPIN, out->spin);
    }
}

cw_motion cw_motion_read(cw_reader *reader, cw_anchor anchor) {
    unsigned flags = cw_read_u8(reader);
    unsigned form = flags & FORM_MASK;
    steps in = {.has_yaw = flags & HAS_YAW};
    in.x = read_coordinate(reader, width_of(form), anchor.x);
    in.z = read_coordinate(reader, width_of(form), anchor.z);
    uint32_t vehicle = form == FORM_RIDING ? cw_read_bounded(reader, INT32_MAX) : 0;
    in.y = flags & HAS_HEIGHT ? cw_read_signed(reader) : 0;
    if (flags & HAS_VELOCITY) {
        read_velocity(reader, &in, flags);
        if (!in.speed_x && !in.speed_y && !in.speed_z) {
            read_curve(reader, &in);
            read_velocity(reader, &in, flags);
        }
    }
    in.yaw = in.has_yaw ? (uint16_t)cw_read_fixed(reader, 2) : 0;
    if (flags & HAS_TILT) {
        in.pitch = (uint16_t)cw_read_fixed(reader, 2);
        in.roll = (uint16_t)cw_read_fixed(reader, 2);
    }
    cw_motion motion = motion_of(&in, vehicle, flags >> JUMPS_SHIFT);
    if (!cw_vec3_is_within(motion.position, CW_MAX_COORDINATE) ||
        !cw_vec3_is_within(motion.velocity, CW_MAX_SPEED)) {
        cw_reader_fail(reader);
    }
    return motion;
}
