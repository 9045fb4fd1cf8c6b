#include "server/cli/bench/traders.h"

typedef struct cw_trader {
    cw_traders *all;
    cw_client *client;
    uint32_t index;
    bool has_opened;
    cw_time last_pulse; /* 0 before the first */
} cw_trader;

static cw_time now(void) {
    return (cw_time)(uv_hrtime() / 1000);
}

cw_traders cw_traders_create(uint32_t count) {
    return (cw_traders){.count = count,
                        .items = cw_alloc(count, sizeof(cw_trader)),
                        .stock = cw_stock_create(count * CW_GOODS_PER_TRADER)};
}

void cw_traders_free(cw_traders *traders) {
    cw_stock_free(&traders->stock);
    free(traders->items);
}

static void call(const cw_trader *self, const char *method, const int64_t *numbers, size_t count) {
    cw_arguments *arguments = cw_arguments_create();
    for (size_t i = 0; i < count; i++) {
        cw_arguments_add_int(arguments, numbers[i]);
    }
    cw_client_call(self->client, cw_client_player(self->client), method, arguments);
    cw_arguments_free(arguments);
}

static void note_pulse(cw_trader *self) {
    cw_time time = now();
    if (self->last_pulse && time - self->last_pulse > self->all->longest_silence) {
        self->all->longest_silence = time - self->last_pulse;
    }
    self->last_pulse = time;
}

static void hear(void *context, cw_client *client, const cw_event *event) {
    cw_trader *self = context;
    cw_traders *all = self->all;
    if (event->kind == CW_EVENT_DISCONNECTED && !all->are_leaving && !all->disconnects++) {
        cw_fail(&all->first_disconnect, "%s", event->text);
    } else if (event->kind == CW_EVENT_ENTER && event->id == cw_client_player(client)) {
        call(self, "open", (int64_t[]){self->index * CW_GOODS_PER_TRADER, CW_GOODS_PER_TRADER}, 2);
    } else if (event->kind == CW_EVENT_SET && !strcmp(event->name, "pulse")) {
        note_pulse(self);
    } else if (event->kind == CW_EVENT_CALL && !strcmp(event->name, "opened")) {
        all->opened += !self->has_opened;
        self->has_opened = true;
    } else if (event->kind == CW_EVENT_CALL) {
        all->trades++;
        cw_stock_confirm(&all->stock, cw_data_int(event->arguments[0]));
    }
}

void cw_traders_add(cw_traders *traders, cw_client *client, uint32_t index) {
    traders->items[index] = (cw_trader){.all = traders, .client = client, .index = index};
    cw_client_listen(client, hear, &traders->items[index]);
}

void cw_traders_trade(cw_traders *traders, double chance) {
    for (const cw_trader *self = traders->items; self < traders->items + traders->count; self++) {
        uint32_t seen = cw_client_count(self->client, CW_LIST_ACTIVE);
        if (seen && cw_random_between(&traders->random, 0, 1) < chance) {
            int64_t other = cw_client_entity_at(self->client, CW_LIST_ACTIVE,
                                                cw_random_below(&traders->random, seen));
            if (other != cw_client_player(self->client)) {
                call(self, "give", &other, 1);
            }
        }
    }
}

cw_time cw_traders_present_silence(const cw_traders *traders) {
    cw_time time = now();
    cw_time oldest = time;
    for (const cw_trader *self = traders->items; self < traders->items + traders->count; self++) {
        bool is_connected = cw_client_get_state(self->client) == CW_CLIENT_CONNECTED;
        oldest = is_connected && self->last_pulse && self->last_pulse < oldest ? self->last_pulse
                                                                               : oldest;
    }
    return time - oldest;
}

static cw_data own(const cw_trader *self, const char *property) {
    return cw_client_property(self->client, cw_client_player(self->client), property);
}

uint64_t cw_traders_crossings(const cw_traders *traders) {
    uint64_t sum = 0;
    for (const cw_trader *self = traders->items; self < traders->items + traders->count; self++) {
        sum += cw_data_uint(own(self, "crossings"));
    }
    return sum;
}

void cw_traders_take_stock(cw_traders *traders) {
    for (const cw_trader *self = traders->items; self < traders->items + traders->count; self++) {
        cw_data goods = own(self, "goods");
        for (uint32_t i = 0; i < cw_data_count(goods); i++) {
            cw_stock_see(&traders->stock, cw_data_int(cw_data_item(goods, i)));
        }
    }
    cw_stock_end_count(&traders->stock);
}
