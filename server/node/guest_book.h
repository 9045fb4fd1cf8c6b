/* Accounts across a cluster: scripts learn how clients came in through any gateway, a ban drops
 * them from any, and the gateways share one limit on clients. */
#pragma once

#include "server/cluster/registry.h"
#include "server/commons/almanac.h"
#include "server/node/accounts.h"

typedef struct cw_guest_book cw_guest_book;

/* What the pointers point to must outlive the book. */
cw_guest_book *cw_guest_book_create(cw_cluster *cluster, cw_registry *registry, cw_almanac *almanac,
                                    cw_node_accounts *accounts);
void cw_guest_book_destroy(cw_guest_book *book);
/* After cw_accounts_update. */
void cw_guest_book_update(cw_guest_book *book);
/* As the accounts service's `on_resume`: the login is this gateway's from now on. */
cw_account_kind cw_guest_book_take_over(cw_guest_book *book, const cw_account_message *resumed);
/* Now and then, on one cell: forgets the logins of departed gateways that have no player. */
void cw_guest_book_sweep(cw_guest_book *book);
/* On the other gateways. */
void cw_guest_book_evict(cw_guest_book *book, cw_bytes name, const char *reason);

/* These two are about the other gateways' clients. */
uint32_t cw_guest_book_count_elsewhere(const cw_guest_book *book);
bool cw_guest_book_has_elsewhere(const cw_guest_book *book, cw_bytes name);
/* As the accounts service's `on_change`: tells the other gateways and bases. */
void cw_guest_book_tell_change(cw_guest_book *book, cw_account_kind kind, cw_bytes name);
