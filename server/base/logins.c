/* Which proxy a login gets, and a client's way from one proxy to another. */
#include "server/base/internal.h"

#include <search.h>

#define LONGEST_WAIT_SECONDS 60.0

/* A name that some entity has, or has had, the client of. Either id may be a destroyed entity's. */
typedef struct cw_base_player {
    char *name;
    uint32_t account;   /* what its first login created */
    uint32_t latest;    /* what has its client, or had it last */
    cw_mailbox on_cell; /* in a world whose player has no base part */
    uint32_t references;
} cw_base_player;

static int compare_players(const void *a, const void *b) {
    return strcmp(((const cw_base_player *)a)->name, ((const cw_base_player *)b)->name);
}

static cw_base_player *find_player(const cw_base *base, const char *name) {
    void *const *found =
        tfind(&(cw_base_player){.name = (char *)name}, &base->players, compare_players);
    return found ? *found : NULL;
}

static void herald_name(const cw_base *base, const char *name, bool is_here) {
    if (base->herald.on_name) {
        base->herald.on_name(base->herald.context, name, is_here);
    }
}

static cw_base_player *hold_player(cw_base *base, const char *name) {
    cw_base_player *player = find_player(base, name);
    if (!player) {
        player = cw_alloc(1, sizeof *player);
        player->name = cw_copy_string(name);
        if (!tsearch(player, &base->players, compare_players)) {
            abort(); /* out of memory, as in cw_alloc */
        }
        herald_name(base, name, true);
    }
    player->references++;
    return player;
}

static void release_player(cw_base *base, cw_base_player *player) {
    if (player && !--player->references) {
        herald_name(base, player->name, false);
        tdelete(player, &base->players, compare_players);
        free(player->name);
        free(player);
    }
}

/* NULL if it is destroyed, or has since had another name's client. */
static cw_base_entity *proxy_of(const cw_base *base, const cw_base_player *player, uint32_t id) {
    cw_base_entity *entity = cw_base_find(base, id);
    return entity && entity->login == player ? entity : NULL;
}

cw_mailbox cw_base_find_player(const cw_base *base, const char *name) {
    const cw_base_player *player = find_player(base, name);
    const cw_base_entity *proxy = player ? proxy_of(base, player, player->latest) : NULL;
    if (proxy && proxy->session) {
        return (cw_mailbox){proxy->id, proxy->replica->type->index, CW_ROLE_BASE};
    }
    return player ? player->on_cell : (cw_mailbox){0};
}

void cw_base_end_player(cw_base *base, const char *name) {
    const cw_base_player *player = find_player(base, name);
    uint32_t ids[] = {player ? player->latest : 0, player ? player->account : 0};
    for (size_t i = 0; i < CW_COUNT_OF(ids); i++) {
        player = find_player(base, name);
        cw_base_entity *proxy = player ? proxy_of(base, player, ids[i]) : NULL;
        if (proxy) {
            cw_base_entity_destroy(proxy);
        }
    }
}

/* ---- Clients ---- */

static void close_session(const cw_base *base, uint32_t session, const char *reason) {
    cw_tell_cell(base, (cw_mail){.kind = CW_MAIL_DISCONNECT,
                                 .session = session,
                                 .body = cw_bytes_of_text(reason)});
}

void cw_base_disconnect(cw_base_entity *proxy, const char *reason) {
    close_session(proxy->base, proxy->session, reason);
}

/* Returns the session that it had, or 0. */
static uint32_t detach(cw_base_entity *proxy) {
    uint32_t session = proxy->session;
    if (session) {
        cw_id_map_remove(&proxy->base->proxy_of_session, session);
        proxy->session = 0;
        cw_base_stir(proxy, true);
    }
    return session;
}

void cw_base_tell_client_all(const cw_base_entity *proxy) {
    cw_buffer values = {0};
    cw_base_write_client_values(proxy, &values);
    cw_tell_cell(proxy->base, (cw_mail){.kind = CW_MAIL_ATTACH,
                                        .session = proxy->session,
                                        .id = proxy->id,
                                        .type = proxy->replica->type->index,
                                        .body = cw_buffer_bytes(&values)});
    cw_buffer_free(&values);
}

static void attach(cw_base_entity *proxy, uint32_t session, const char *name) {
    cw_base *base = proxy->base;
    cw_base_player *player = hold_player(base, name);
    release_player(base, proxy->login);
    proxy->login = player;
    player->latest = proxy->id;
    proxy->session = session;
    cw_id_map_set(&base->proxy_of_session, session, proxy->id);
    cw_base_tell_client_all(proxy);
}

bool cw_base_can_give_client(const cw_base_entity *giver, const cw_base_entity *receiver,
                             cw_error *error) {
    const char *name = receiver->replica->type->name;
    if (!giver->session) {
        return cw_fail(error, "%s %u has no client to give", giver->replica->type->name, giver->id);
    }
    const char *objection = !receiver->is_proxy ? "is not a Proxy"
                            : !receiver->replica->type->has_part[CW_ROLE_CLIENT]
                                ? "has no client part"
                            : receiver->session   ? "already has a client"
                            : receiver->is_doomed ? "is being destroyed"
                                                  : NULL;
    return !objection || cw_fail(error, "%s %u %s", name, receiver->id, objection);
}

void cw_base_give_client(cw_base_entity *giver, cw_base_entity *receiver) {
    attach(receiver, detach(giver), giver->login->name);
    cw_base_run(receiver, (cw_base_hook_call){.hook = CW_BASE_HOOK_GET_CLIENT});
}

void cw_logins_forget(cw_base_entity *entity) {
    if (entity->session) {
        close_session(entity->base, detach(entity), "the server destroyed this player");
    }
    release_player(entity->base, entity->login);
    entity->login = NULL;
}

static void lose_client(cw_base_entity *proxy) {
    detach(proxy);
    const cw_base_entity *account = proxy_of(proxy->base, proxy->login, proxy->login->account);
    cw_base_run(proxy, (cw_base_hook_call){.hook = CW_BASE_HOOK_LOSE_CLIENT,
                                           .account = account ? account->id : 0});
}

/* ---- Logins ---- */

/* An account that judges logins sees them all. Otherwise they go where the last client was. */
static cw_base_entity *proxy_for(const cw_base *base, const char *name) {
    const cw_base_hooks *hooks = &base->config.hooks;
    const cw_base_player *player = find_player(base, name);
    cw_base_entity *account = player ? proxy_of(base, player, player->account) : NULL;
    cw_base_entity *latest = player ? proxy_of(base, player, player->latest) : NULL;
    return account && (!latest || hooks->judges_logins(hooks->context, account)) ? account : latest;
}

/* An older client of that name is dropped. Only another proxy than this one hears of the loss. */
static void seat(cw_base_entity *proxy, const cw_login *login, bool is_new) {
    cw_base *base = proxy->base;
    const char *reason = "another client logged in under this name";
    const cw_base_entity *holder = cw_base_find(base, cw_base_find_player(base, login->name).id);
    uint32_t old_session = detach(proxy);
    attach(proxy, login->session, login->name);
    if (old_session) {
        close_session(base, old_session, reason);
    }
    if (holder && holder != proxy) {
        close_session(base, holder->session, reason);
    }
    if (is_new) {
        proxy->login->account = proxy->id;
    }
    cw_base_run(proxy, (cw_base_hook_call){.hook = CW_BASE_HOOK_GET_CLIENT, .login = login});
}

static cw_verdict try_live_proxy(cw_base *base, cw_login *login, cw_base_entity *proxy,
                                 cw_error *refusal) {
    const cw_base_hooks *hooks = &base->config.hooks;
    uint32_t id = proxy->id;
    cw_verdict verdict =
        proxy->is_doomed ? CW_LOGIN_WAIT : hooks->judge_login(hooks->context, proxy, login);
    if (verdict == CW_LOGIN_REJECT) {
        cw_fail(refusal, "this name is already logged in");
        return verdict;
    }
    proxy = cw_base_find(base, id);
    if (verdict == CW_LOGIN_WAIT || !proxy || proxy->is_doomed) {
        login->awaited = id;
        return CW_LOGIN_WAIT;
    }
    seat(proxy, login, false);
    return verdict;
}

static cw_verdict try_login(cw_base *base, cw_login *login, cw_error *refusal) {
    const cw_base_hooks *hooks = &base->config.hooks;
    if (cw_base_time(base) - login->since > LONGEST_WAIT_SECONDS) {
        cw_fail(refusal, "the server was not ready for this login within %.0f s",
                LONGEST_WAIT_SECONDS);
        return CW_LOGIN_REJECT;
    }
    if (base->holds_logins || cw_base_find(base, login->awaited)) {
        return CW_LOGIN_WAIT;
    }
    if (!login->is_admitted && !hooks->admit(hooks->context, login, refusal)) {
        return CW_LOGIN_REJECT;
    }
    login->is_admitted = true;
    cw_base_entity *proxy = proxy_for(base, login->name);
    if (proxy) {
        return try_live_proxy(base, login, proxy, refusal);
    }
    uint32_t id = 0;
    cw_verdict verdict = hooks->make_player(hooks->context, login, &id, refusal);
    if (verdict != CW_LOGIN_ACCEPT) {
        return verdict;
    }
    proxy = cw_base_find(base, id);
    if (!proxy || proxy->is_doomed) {
        cw_fail(refusal, "the server destroyed this player");
        return CW_LOGIN_REJECT;
    }
    seat(proxy, login, true);
    return verdict;
}

static void free_login(cw_login *login) {
    free(login->name);
    cw_buffer_free(&login->data);
}

/* Frees it, unless it must wait. */
static bool is_decided(cw_base *base, cw_login *login) {
    cw_error refusal;
    cw_verdict verdict = try_login(base, login, &refusal);
    if (verdict == CW_LOGIN_REJECT) {
        close_session(base, login->session, refusal.message);
    }
    if (verdict != CW_LOGIN_WAIT) {
        free_login(login);
    }
    return verdict != CW_LOGIN_WAIT;
}

void cw_logins_retry(cw_base *base) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < base->waiting_logins.count; i++) {
        cw_login login = base->waiting_logins.items[i];
        if (login.session && !is_decided(base, &login)) {
            base->waiting_logins.items[kept++] = login;
        }
    }
    base->waiting_logins.count = kept;
}

void cw_base_hold_logins(cw_base *base, bool is_held) {
    base->holds_logins = is_held;
}

static void take_login(cw_base *base, const cw_mail *mail) {
    cw_reader reader = cw_reader_of(mail->body);
    cw_login login = {.session = mail->session, .since = cw_base_time(base)};
    cw_bytes name = cw_read_sized(&reader);
    login.name = cw_copy_bytes(name.data, name.size);
    cw_write_bytes(&login.data, reader.next, reader.left);
    if (!is_decided(base, &login)) {
        cw_array_push(&base->waiting_logins, login);
    }
}

static void take_logout(cw_base *base, uint32_t session) {
    uint32_t id = cw_id_map_get(&base->proxy_of_session, session);
    if (id != CW_NOT_FOUND) {
        lose_client(cw_base_find(base, id));
        return;
    }
    for (uint32_t i = 0; i < base->waiting_logins.count; i++) {
        if (base->waiting_logins.items[i].session == session) {
            free_login(&base->waiting_logins.items[i]);
            base->waiting_logins.items[i] = (cw_login){0};
        }
    }
}

static void take_cell_player(cw_base *base, const cw_mail *mail) {
    char *name = cw_copy_bytes(mail->body.data, mail->body.size);
    cw_base_player *player = find_player(base, name);
    if (mail->kind == CW_MAIL_PLAYER_IN) {
        player = player ? player : hold_player(base, name);
        player->on_cell = (cw_mailbox){mail->id, mail->type, CW_ROLE_CELL};
    } else if (player && player->on_cell.id == mail->id) {
        release_player(base, player);
    }
    free(name);
}

void cw_logins_take(cw_base *base, const cw_mail *mail) {
    if (mail->kind == CW_MAIL_LOGIN) {
        take_login(base, mail);
    } else if (mail->kind == CW_MAIL_LOGOUT) {
        take_logout(base, mail->session);
    } else if (mail->kind == CW_MAIL_PLAYER_IN || mail->kind == CW_MAIL_PLAYER_OUT) {
        take_cell_player(base, mail);
    }
}

/* ---- Checkpoints ---- */

enum {
    HAS_LOGIN = 1 << 0,
    IS_ACCOUNT = 1 << 1,
    IS_LATEST = 1 << 2,
};

void cw_logins_write(const cw_base_entity *entity, cw_buffer *out) {
    const cw_base_player *player = entity->login;
    cw_write_u8(out, !player ? 0
                             : HAS_LOGIN | (player->account == entity->id ? IS_ACCOUNT : 0) |
                                   (player->latest == entity->id ? IS_LATEST : 0));
    if (player) {
        cw_write_sized(out, cw_bytes_of_text(player->name));
        cw_write_varint(out, entity->session);
    }
}

void cw_logins_read(cw_base_entity *entity, cw_reader *reader) {
    unsigned flags = cw_read_u8(reader);
    if (!(flags & HAS_LOGIN)) {
        return;
    }
    cw_bytes text = cw_read_sized(reader);
    char *name = cw_copy_bytes(text.data, text.size);
    cw_base_player *player = entity->login = hold_player(entity->base, name);
    free(name);
    entity->session = cw_read_bounded(reader, UINT32_MAX);
    if (entity->session) {
        cw_id_map_set(&entity->base->proxy_of_session, entity->session, entity->id);
    }
    player->account = flags & IS_ACCOUNT ? entity->id : player->account;
    if (flags & IS_LATEST && (entity->session || !player->latest)) {
        player->latest = entity->id;
    }
}

void cw_logins_free(cw_base *base) {
    for (uint32_t i = 0; i < base->waiting_logins.count; i++) {
        free_login(&base->waiting_logins.items[i]);
    }
    cw_array_free(&base->waiting_logins);
    cw_id_map_free(&base->proxy_of_session);
    /* A node of the tree starts with its key. */
    while (base->players) {
        release_player(base, *(cw_base_player **)base->players);
    }
}
