#include <unistd.h>

#include "common/core/random.h"
#include "server/cli/bench/siege/raw_client.h"

enum {
    BATCH_SIZE = 64,
    /* Of the challenges that come back, this many a second are answered. */
    CONNECTS_PER_SECOND = 5000,
    /* Sessions that send the largest login but for its start, and so never finish it. */
    HOARDERS = 256,
    HOARDING_GAP = 10 * CW_MILLISECOND,
    HOARDED_FRAGMENT_SIZE = 1024,
};

typedef struct flood {
    cw_assault *assault;
    int socket;
    cw_random random;
    uint64_t junk_sent, connects_sent;
    cw_raw_client hoarders[HOARDERS];
    uint32_t hoarded[HOARDERS]; /* fragments */
    cw_time hoarded_at;
    uint8_t noise[2 * CW_MAX_DATAGRAM_SIZE];
    uint8_t datagrams[BATCH_SIZE][2 * CW_MAX_DATAGRAM_SIZE];
} flood;

/* The key repeats its start, which a challenge echoes, so nothing need be remembered. */
static cw_greeting hello_of(const uint8_t echo[CW_ECHO_SIZE]) {
    cw_key key;
    for (size_t i = 0; i < sizeof key.bytes; i++) {
        key.bytes[i] = echo[i % CW_ECHO_SIZE];
    }
    return cw_hello_of(CW_PROTOCOL_VERSION, &key);
}

/* Each kind takes the server down another path. Returns the size. */
static size_t write_junk(flood *self, unsigned kind, uint8_t *out) {
    uint64_t seed = cw_random_next(&self->random);
    cw_greeting greeting = hello_of((const uint8_t *)&seed);
    memcpy(out, self->noise, sizeof self->noise);
    memcpy(out, &seed, sizeof seed);
    switch (kind % 8) {
    case 0:
        return seed % 32;
    case 1:
        return seed % sizeof self->noise;
    case 2: /* of no session */
        out[0] = CW_DATAGRAM_SHORT;
        return CW_MAX_DATAGRAM_SIZE;
    case 3: /* of a real session, so that its seal is checked */
        out[0] = CW_DATAGRAM_LONG;
        memcpy(out + 1, &self->hoarders[0].channel.session, sizeof(uint32_t));
        return CW_MAX_DATAGRAM_SIZE;
    case 4: /* with a wrong cookie */
        greeting.kind = CW_DATAGRAM_CONNECT;
        break;
    case 5:
        greeting.version = cw_version_of(CW_PROTOCOL_VERSION + 1);
        break;
    default:
        break;
    }
    memcpy(out, &greeting, sizeof greeting);
    return sizeof greeting;
}

static void send_junk(flood *self) {
    struct iovec vectors[BATCH_SIZE];
    struct mmsghdr messages[BATCH_SIZE];
    for (unsigned i = 0; i < BATCH_SIZE; i++) {
        vectors[i] = (struct iovec){self->datagrams[i], write_junk(self, i, self->datagrams[i])};
        messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &vectors[i], .msg_iovlen = 1}};
    }
    int sent = sendmmsg(self->socket, messages, BATCH_SIZE, 0);
    self->junk_sent += BATCH_SIZE;
    self->assault->datagrams += sent > 0 ? (uint64_t)sent : 0;
}

static void answer_challenges(flood *self, double seconds) {
    cw_challenge challenge;
    while ((double)self->connects_sent < seconds * CONNECTS_PER_SECOND &&
           recv(self->socket, &challenge, sizeof challenge, 0) > 0) {
        if (challenge.reply.kind == CW_DATAGRAM_CHALLENGE) {
            cw_greeting greeting = hello_of(challenge.reply.echo);
            greeting.kind = CW_DATAGRAM_CONNECT;
            greeting.cookie = challenge.cookie;
            self->assault->datagrams += send(self->socket, &greeting, sizeof greeting, 0) > 0;
            self->connects_sent++;
        }
    }
}

static void hoard(flood *self, uint32_t index, cw_time now) {
    cw_raw_client *client = &self->hoarders[index];
    cw_raw_client_poll(client, now);
    if (!client->has_session) {
        return;
    }
    uint32_t place = self->hoarded[index]++ % (CW_MAX_REQUESTS_SIZE / HOARDED_FRAGMENT_SIZE - 1);
    Cw__Fragment fragment = CW__FRAGMENT__INIT;
    fragment.parcel = client->parcels.next_id;
    fragment.parcel_size = CW_MAX_REQUESTS_SIZE;
    fragment.offset = (place + 1) * HOARDED_FRAGMENT_SIZE;
    fragment.data = cw_field_of_bytes((cw_bytes){self->noise, HOARDED_FRAGMENT_SIZE});
    Cw__Input input = CW__INPUT__INIT;
    input.n_fragments = 1;
    input.fragments = (Cw__Fragment *[]){&fragment};
    cw_raw_client_send_input(client, &input, now);
}

static void pour(flood *self) {
    while (!self->assault->is_called_off) {
        cw_time now = cw_udp_now();
        double seconds = cw_time_to_seconds(now - self->assault->started_at);
        if (now - self->hoarded_at >= HOARDING_GAP) {
            self->hoarded_at = now;
            for (uint32_t i = 0; i < HOARDERS; i++) {
                hoard(self, i, now);
            }
        }
        answer_challenges(self, seconds);
        if ((double)self->junk_sent < seconds * (double)self->assault->flood_rate) {
            send_junk(self);
        } else {
            uv_sleep(1);
        }
    }
}

void cw_flood(cw_assault *assault) {
    flood *self = cw_alloc(1, sizeof *self);
    self->assault = assault;
    self->socket = cw_assault_open_socket(assault);
    for (size_t i = 0; i < sizeof self->noise; i++) {
        self->noise[i] = (uint8_t)cw_random_next(&self->random);
    }
    bool is_open = self->socket >= 0;
    for (uint32_t i = 0; i < HOARDERS; i++) {
        self->hoarders[i].assault = assault;
        is_open &= cw_raw_client_open(&self->hoarders[i]);
    }
    assault->needs_time = false;
    if (is_open) {
        pour(self);
    }
    for (uint32_t i = 0; i < HOARDERS; i++) {
        cw_raw_client_close(&self->hoarders[i]);
    }
    if (self->socket >= 0) {
        close(self->socket);
    }
    free(self);
}
