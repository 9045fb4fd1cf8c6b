#include "tests/unit/cluster/carrier.h"

static bool happens(carrier *net, double chance) {
    return cw_random_between(&net->random, 0, 1) < chance;
}

void carrier_transmit(void *context, uint32_t to, cw_bytes bytes) {
    carrier *net = context;
    net->largest_frame = bytes.size > net->largest_frame ? bytes.size : net->largest_frame;
    for (int copies = happens(net, net->loss) ? 0 : 1 + happens(net, net->duplicate); copies;
         copies--) {
        frame copy = {to, net->now + cw_random_below(&net->random, net->most_delay + 1), {0}};
        cw_write_bytes(&copy.bytes, bytes.data, bytes.size);
        cw_array_push(&net->frames, copy);
    }
}

void carrier_advance(carrier *net, cw_time by) {
    net->now += by;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < net->frames.count; i++) {
        frame each = net->frames.items[i];
        if (each.due > net->now) {
            net->frames.items[kept++] = each;
            continue;
        }
        if (net->meshes[each.to]) {
            cw_mesh_take(net->meshes[each.to], cw_buffer_bytes(&each.bytes), net->now);
        }
        cw_buffer_free(&each.bytes);
    }
    net->frames.count = kept;
}

void carrier_free(carrier *net) {
    for (uint32_t i = 0; i < net->frames.count; i++) {
        cw_buffer_free(&net->frames.items[i].bytes);
    }
    cw_array_free(&net->frames);
}
