/* A login's key is an id that no other has, and its value the name, method, address and claims. */
#include "server/node/guest_book.h"

#include "common/core/id_map.h"
#include "server/cluster/fields.h"

typedef struct guest {
    uint32_t session; /* the gateway's own number */
    uint32_t number, id;
} guest;

struct cw_guest_book {
    cw_cluster *cluster;
    cw_registry *registry;
    cw_almanac *almanac;
    cw_node_accounts *accounts;
    CW_ARRAY(guest) guests; /* of this gateway */
    cw_id_map place_of_session;
    cw_id_map count_of_gateway; /* the others' */
};

static void write_login(const cw_guest_book *book, guest who, const cw_bytes *value) {
    cw_buffer key = {0};
    cw_write_varint(&key, who.id);
    cw_almanac_write(book->almanac, (cw_topic){CW_TABLE_LOGINS, who.number, cw_buffer_bytes(&key)},
                     value);
    cw_buffer_free(&key);
}

static cw_account_message read_login(const cw_fact *fact) {
    cw_reader key = cw_reader_of(fact->topic.key);
    cw_reader reader = cw_reader_of(fact->value);
    cw_account_message login = {.kind = CW_ACCOUNT_ENTERED, .id = cw_read_id(&key)};
    login.name = cw_read_sized(&reader);
    login.method = cw_read_bounded(&reader, CW_ACCOUNT_TOKEN);
    cw_bytes address = cw_read_bytes(&reader, sizeof login.address);
    if (address.size) {
        memcpy(&login.address, address.data, address.size);
    }
    login.text = cw_read_sized(&reader);
    return login;
}

/* ---- A gateway's own ---- */

static void enter(cw_guest_book *book, const cw_account_message *login) {
    guest who = {login->id, cw_topic_named(CW_TABLE_LOGINS, login->name).number,
                 cw_registry_new_id(book->registry, CW_IDS_SESSION)};
    cw_id_map_set(&book->place_of_session, who.session, book->guests.count);
    cw_array_push(&book->guests, who);
    cw_buffer value = {0};
    cw_write_sized(&value, login->name);
    cw_write_varint(&value, login->method);
    cw_write_bytes(&value, &login->address, sizeof login->address);
    cw_write_sized(&value, login->text);
    write_login(book, who, &(cw_bytes){value.data, value.size});
    cw_buffer_free(&value);
}

static bool is_leaving(const cw_guest_book *book, uint32_t gateway) {
    const cw_peer *peer = cw_plan_peer(&book->cluster->plan, gateway);
    return !peer ||
           (peer->is_draining && cw_plan_least_loaded(&book->cluster->plan, CW_DUTY_GATEWAY));
}

/* One that drains leaves its logins for the gateways where their clients resume. */
static void leave(cw_guest_book *book, uint32_t session) {
    uint32_t place = cw_id_map_get(&book->place_of_session, session);
    if (place != CW_NOT_FOUND) {
        if (!is_leaving(book, book->cluster->self)) {
            write_login(book, book->guests.items[place], NULL);
        }
        guest last = book->guests.items[place] = cw_array_pop(&book->guests);
        cw_id_map_set(&book->place_of_session, last.session, place);
        cw_id_map_remove(&book->place_of_session, session);
    }
}

void cw_guest_book_update(cw_guest_book *book) {
    cw_account_desk *desk = &book->accounts->desks[0];
    for (cw_account_message news;
         !desk->interpreter && cw_account_receive(&desk->line.answers, &news);) {
        if (news.kind == CW_ACCOUNT_ENTERED) {
            enter(book, &news);
        } else if (news.kind == CW_ACCOUNT_LEFT) {
            leave(book, news.id);
        }
    }
}

/* ---- The others' ---- */

static uint32_t count_of(const cw_guest_book *book, uint32_t gateway) {
    uint32_t count = cw_id_map_get(&book->count_of_gateway, gateway);
    return count == CW_NOT_FOUND ? 0 : count;
}

static void tell_scripts(const cw_guest_book *book, cw_account_message news) {
    for (size_t i = 0; i < CW_MAX_SCRIPT_LINES; i++) {
        cw_account_desk *desk = &book->accounts->desks[i];
        if (desk->interpreter) {
            cw_account_send(&desk->line.answers, news);
            /* onLogin may come next. A logout is left for later, since onLogout may too. */
            if (news.kind == CW_ACCOUNT_ENTERED) {
                cw_account_desk_deliver(desk);
            }
        }
    }
}

static void note_leaving(cw_guest_book *book, const cw_fact *login) {
    if (login->author != book->cluster->self) {
        cw_id_map_set(&book->count_of_gateway, login->author, count_of(book, login->author) - 1);
    }
    tell_scripts(book, (cw_account_message){.kind = CW_ACCOUNT_LEFT, .id = read_login(login).id});
}

static void on_fact(void *context, const cw_fact *fact, const cw_fact *old) {
    cw_guest_book *book = context;
    if (old) {
        note_leaving(book, old);
    }
    if (!fact->is_erased) {
        cw_id_map_set(&book->count_of_gateway, fact->author, count_of(book, fact->author) + 1);
        tell_scripts(book, read_login(fact));
    }
}

static bool is_login_of(const cw_fact *fact, cw_bytes name) {
    return !fact->is_erased && cw_same_bytes(read_login(fact).name, name);
}

cw_account_kind cw_guest_book_take_over(cw_guest_book *book, const cw_account_message *resumed) {
    uint32_t number = cw_topic_named(CW_TABLE_LOGINS, resumed->name).number;
    const cw_fact_array *facts = cw_almanac_facts(book->almanac, CW_TABLE_LOGINS, number);
    const cw_fact *newest = NULL;
    for (uint32_t i = 0; i < facts->count; i++) {
        const cw_fact *fact = facts->items[i];
        if (is_login_of(fact, resumed->name) && (!newest || fact->stamp > newest->stamp)) {
            newest = fact;
        }
    }
    cw_account_message login = newest ? read_login(newest) : *resumed;
    login.id = resumed->id;
    login.address = resumed->address;
    enter(book, &login);
    facts = cw_almanac_facts(book->almanac, CW_TABLE_LOGINS, number);
    for (uint32_t i = 0; i < facts->count; i++) {
        const cw_fact *fact = facts->items[i];
        if (is_login_of(fact, resumed->name) && fact->author != book->cluster->self &&
            is_leaving(book, fact->author)) {
            note_leaving(book, fact);
            cw_almanac_write(book->almanac, fact->topic, NULL);
        }
    }
    return newest ? login.method : CW_ACCOUNT_RESUME;
}

uint32_t cw_guest_book_count_elsewhere(const cw_guest_book *book) {
    const cw_plan *plan = &book->cluster->plan;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->peers.count; i++) {
        count += count_of(book, plan->peers.items[i].id);
    }
    return count;
}

bool cw_guest_book_has_elsewhere(const cw_guest_book *book, cw_bytes name) {
    const cw_fact_array *facts = cw_almanac_facts(book->almanac, CW_TABLE_LOGINS,
                                                  cw_topic_named(CW_TABLE_LOGINS, name).number);
    for (uint32_t i = 0; i < facts->count; i++) {
        const cw_fact *fact = facts->items[i];
        if (fact->author != book->cluster->self && is_login_of(fact, name)) {
            return true;
        }
    }
    return false;
}

/* A departed gateway's client may yet resume on another, so its login stands for as long as the
 * name has a player. */
static void sweep(cw_guest_book *book) {
    const cw_cluster *cluster = book->cluster;
    for (uint32_t cursor = 0, number;
         (number = cw_almanac_next_number(book->almanac, CW_TABLE_LOGINS, &cursor));) {
        const cw_fact_array *facts = cw_almanac_facts(book->almanac, CW_TABLE_LOGINS, number);
        for (uint32_t i = 0; i < facts->count; i++) {
            const cw_fact *fact = facts->items[i];
            if (!fact->is_erased && !cw_plan_peer(&cluster->plan, fact->author) &&
                !cw_almanac_read(book->almanac,
                                 cw_topic_named(CW_TABLE_PLAYERS, read_login(fact).name))) {
                note_leaving(book, fact);
                cw_almanac_write(book->almanac, fact->topic, NULL);
            }
        }
    }
}

void cw_guest_book_sweep(cw_guest_book *book) {
    for (uint32_t i = 0; i < book->count_of_gateway.capacity; i++) {
        struct cw_id_map_entry each = book->count_of_gateway.entries[i];
        if (each.id && each.value && !cw_plan_peer(&book->cluster->plan, each.id)) {
            sweep(book);
            return;
        }
    }
}

/* ---- Changes to accounts ---- */

void cw_guest_book_evict(cw_guest_book *book, cw_bytes name, const char *reason) {
    cw_buffer message = {0};
    cw_write_sized(&message, name);
    cw_write_sized(&message, cw_bytes_of_text(reason));
    cw_cluster_broadcast(book->cluster, CW_DUTY_GATEWAY, CW_MESSAGE_EVICTION,
                         cw_buffer_bytes(&message));
    cw_buffer_free(&message);
}

static bool take_eviction(void *context, const cw_mesh_message *message) {
    const cw_guest_book *book = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_bytes name = cw_read_sized(&reader);
    cw_bytes reason = cw_read_sized(&reader);
    if (!reader.failed) {
        cw_accounts_take_eviction(book->accounts->service, name, reason);
    }
    return !reader.failed;
}

void cw_guest_book_tell_change(cw_guest_book *book, cw_account_kind kind, cw_bytes name) {
    cw_buffer message = {0};
    cw_write_varint(&message, kind);
    cw_write_sized(&message, name);
    cw_cluster_broadcast(book->cluster, CW_DUTY_GATEWAY | CW_DUTY_BASE, CW_MESSAGE_ACCOUNT,
                         cw_buffer_bytes(&message));
    cw_buffer_free(&message);
}

static bool take_change(void *context, const cw_mesh_message *message) {
    const cw_guest_book *book = context;
    cw_reader reader = cw_reader_of(message->body);
    cw_account_kind kind = cw_read_bounded(&reader, CW_ACCOUNT_DELETE);
    cw_bytes name = cw_read_sized(&reader);
    if (!reader.failed) {
        cw_accounts_take_change(book->accounts->service, kind, name);
    }
    return !reader.failed;
}

cw_guest_book *cw_guest_book_create(cw_cluster *cluster, cw_registry *registry, cw_almanac *almanac,
                                    cw_node_accounts *accounts) {
    cw_guest_book *book = cw_alloc(1, sizeof *book);
    *book = (cw_guest_book){cluster, registry, almanac, .accounts = accounts};
    accounts->guest_book = book;
    cw_almanac_listen(almanac, CW_TABLE_LOGINS, on_fact, book);
    cw_cluster_listen(cluster, CW_MESSAGE_EVICTION, take_eviction, book);
    cw_cluster_listen(cluster, CW_MESSAGE_ACCOUNT, take_change, book);
    return book;
}

void cw_guest_book_destroy(cw_guest_book *book) {
    book->accounts->guest_book = NULL;
    cw_array_free(&book->guests);
    cw_id_map_free(&book->place_of_session);
    cw_id_map_free(&book->count_of_gateway);
    free(book);
}
