/* A clustered base's mail. What is for a client chases its session, and what is for a cell part
 * chases that; either way it arrives once and in order. */
#pragma once

#include "server/base/base.h"
#include "server/commons/almanac.h"

typedef struct cw_base_post cw_base_post;

/* What the pointers point to must outlive it. */
typedef struct cw_base_post_config {
    cw_cluster *cluster;
    cw_almanac *almanac;
    cw_base *base;
    const cw_schema *schema;
    cw_post_office *office;
    double tick_rate;

    void *context;
    /* cw_base_take and cw_base_entity_discard, where scripts can run. */
    void (*take)(void *context, const cw_mail *mail);
    void (*discard)(void *context, cw_base_entity *entity);
} cw_base_post_config;

cw_base_post *cw_base_post_create(const cw_base_post_config *config);
void cw_base_post_destroy(cw_base_post *post);
/* Once a tick. Until the first, mail for this base waits. */
void cw_base_post_tick(cw_base_post *post, uint64_t tick, cw_time now);
/* Empties the office. It may run scripts. */
void cw_base_post_exchange(cw_base_post *post);

/* While it takes on a departed base's entities, mail for it waits. */
void cw_base_post_set_recovering(cw_base_post *post, bool is_recovering);
void cw_base_post_note_restored(cw_base_post *post, const cw_base_entity *entity);
void cw_base_post_note_ended(cw_base_post *post, uint32_t id);

/* Whether it is draining, and will get no more mail. */
bool cw_base_post_is_closed(const cw_base_post *post);
/* Whether it holds mail, waits for a cell, or is finding out what the cells have. */
bool cw_base_post_is_busy(const cw_base_post *post);
