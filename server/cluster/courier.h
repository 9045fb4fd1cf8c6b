/* Delivers letters to things that move between members: entities, or clients' seats. Those from one
 * member to one id arrive once and in order, by whatever way each has chased it. */
#pragma once

#include "server/cluster/mesh.h"
#include "server/cluster/plan.h"

enum {
    /* Bytes of letters that may wait for one id, or for a recovery. More are dropped. */
    CW_MAX_WAITING_LETTERS_SIZE = 64 << 20
};

typedef struct cw_courier cw_courier;

/* What the pointers point to must outlive the courier. */
typedef struct cw_courier_config {
    uint32_t self;
    cw_duty duty; /* of the members that hold the addressees */
    cw_mesh *mesh;
    uint8_t kind; /* of its messages on the mesh */
    const cw_plan *plan;

    void *context;
    bool (*is_here)(void *context, uint32_t id);
    /* May send letters. */
    void (*deliver)(void *context, uint32_t id, uint32_t origin, cw_bytes body);
} cw_courier_config;

typedef struct cw_courier_stats {
    uint64_t dropped; /* there was no room for them to wait */
    uint64_t gaps;    /* times that a letter stopped waiting for an earlier one */
} cw_courier_stats;

cw_courier *cw_courier_create(const cw_courier_config *config);
void cw_courier_destroy(cw_courier *courier);
/* A hint that most addressees are about to get a letter, as seats do on every tick. */
void cw_courier_expect_all(const cw_courier *courier);

/* `guess` is the member that probably has it, or 0. A letter to nobody is dropped in silence. */
void cw_courier_send(cw_courier *courier, uint32_t id, uint32_t guess, cw_bytes body);
/* For one that is here: whether letters that this member sent it are still on their way. */
bool cw_courier_is_behind(const cw_courier *courier, uint32_t id);
/* It has begun, or begun again, on that member: the next letter waits for no earlier one. */
void cw_courier_redirect(cw_courier *courier, uint32_t id, uint32_t holder);
/* The sender has learnt by other means which member has it. */
void cw_courier_locate(cw_courier *courier, uint32_t id, uint32_t holder);
/* A message of its kind from the mesh. False if it is malformed. */
bool cw_courier_take(cw_courier *courier, const cw_mesh_message *message);
/* Call it after taking messages, and at least once a tick. */
void cw_courier_work(cw_courier *courier, cw_time now);

/* It has left for another member. Appends what must go with it. Its letters wait until
 * cw_courier_follow, which the caller calls once it has sent the addressee itself. */
void cw_courier_depart(cw_courier *courier, uint32_t id, uint32_t to, cw_buffer *out);
void cw_courier_follow(cw_courier *courier, uint32_t id);
/* Reads what cw_courier_depart wrote. Call cw_courier_work before it is used by other means. */
void cw_courier_arrive(cw_courier *courier, uint32_t id, cw_reader *reader);

/* The plan says that a member has departed, and with it any letters that it was passing on. */
void cw_courier_resend(cw_courier *courier);
/* While this member takes on a departed one's share, letters to ids that it lacks wait. */
void cw_courier_set_recovering(cw_courier *courier, bool is_recovering);
/* It is here from a checkpoint. Letters that were sent to it before are never delivered again. */
void cw_courier_restore(cw_courier *courier, uint32_t id);

const cw_courier_stats *cw_courier_get_stats(const cw_courier *courier);
