#include "server/sim/recording.h"

#include <inttypes.h>

static void end_with_bytes(FILE *out, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        fprintf(out, "%02x", bytes[i]);
    }
    putc('\n', out);
}

bool cw_recording_open(cw_sim *sim, const char *path) {
    cw_recording_close(sim->next_recording);
    /* It appends, a line at a time, so that a test may add lines of its own between steps. */
    FILE *emptied = fopen(path, "w");
    sim->next_recording = emptied ? freopen(path, "a", emptied) : NULL;
    return sim->next_recording && setvbuf(sim->next_recording, NULL, _IOLBF, BUFSIZ) == 0;
}

static void end_with_next_key(cw_sim_client *client) {
    cw_random entropy = client->recorded_entropy = client->entropy;
    cw_key_pair key = cw_key_pair_generate(cw_entropy_seeded(&entropy));
    end_with_bytes(client->recording, key.secret_key.bytes, sizeof key.secret_key.bytes);
}

/* In a cluster, the client makes a key each time that it looks for another gateway. */
static void foretell_key(cw_sim_client *client) {
    if (client->sim->config.layout.cells > 1 &&
        client->recorded_entropy.state != client->entropy.state) {
        fputs("key ", client->recording);
        end_with_next_key(client);
    }
}

void cw_recording_start(cw_sim_client *client) {
    cw_sim *sim = client->sim;
    FILE *out = client->recording = sim->next_recording;
    sim->next_recording = NULL;
    if (!out) {
        return;
    }
    for (uint32_t i = 0; i < sim->config.schema->type_count; i++) {
        const cw_entity_type *type = &sim->config.schema->types[i];
        fprintf(out, "type %s ", type->name);
        end_with_bytes(out, type->digest, sizeof type->digest);
    }
    fprintf(out, "name %s\nconnect %" PRId64 " ", client->name, sim->now);
    end_with_next_key(client);
}

void cw_recording_datagram(cw_sim_client *client, cw_bytes datagram) {
    if (client->recording) {
        foretell_key(client);
        fprintf(client->recording, "receive %" PRId64 " ", client->sim->now);
        end_with_bytes(client->recording, datagram.data, datagram.size);
    }
}

void cw_recording_update(cw_sim_client *client) {
    if (client->recording) {
        foretell_key(client);
        fprintf(client->recording, "update %" PRId64 "\n", client->sim->now);
    }
}

void cw_recording_close(FILE *recording) {
    if (recording) {
        fclose(recording);
    }
}
