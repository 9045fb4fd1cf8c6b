#include "server/sim/network.h"

/* How much a narrow link queues before it drops. */
#define LONGEST_QUEUE CW_SECOND

static bool happens(cw_network *network, double chance) {
    return chance > 0 && cw_random_between(&network->random, 0, 1) < chance;
}

static cw_time delay_of(cw_network *network, const cw_link_quality *quality) {
    double jitter = cw_random_between(&network->random, 0, quality->jitter);
    cw_time delay = cw_time_from_seconds(quality->latency + jitter);
    if (happens(network, quality->reorder)) {
        delay += (cw_time)cw_random_between(&network->random, 0, (double)network->reorder_delay);
    }
    return delay;
}

static void enqueue(cw_network *network, cw_transit datagram, cw_time delay) {
    datagram.arrival += delay;
    datagram.bytes = (uint8_t *)cw_copy_bytes(datagram.bytes, datagram.size);
    cw_array_push(&network->queue, datagram);
    cw_transit *queue = network->queue.items;
    uint32_t at = network->queue.count - 1;
    for (; at > network->read && queue[at - 1].arrival > datagram.arrival; at--) {
        queue[at] = queue[at - 1];
    }
    queue[at] = datagram;
}

void cw_network_send(cw_network *network, cw_route *route, cw_transit datagram) {
    const cw_link_quality *quality = &route->quality;
    if (datagram.is_to_client && quality->bandwidth > 0) {
        cw_time start = route->busy_until > datagram.arrival ? route->busy_until : datagram.arrival;
        if (start - datagram.arrival > LONGEST_QUEUE) {
            return;
        }
        route->busy_until =
            start + cw_time_from_seconds((double)datagram.size / quality->bandwidth);
        datagram.arrival = route->busy_until;
    }
    if (happens(network, quality->loss)) {
        return;
    }
    enqueue(network, datagram, delay_of(network, quality));
    if (happens(network, quality->duplicate)) {
        enqueue(network, datagram, delay_of(network, quality));
    }
}

bool cw_network_receive(cw_network *network, cw_time now, cw_transit *datagram) {
    cw_transit *queue = network->queue.items;
    if (network->read == network->queue.count || queue[network->read].arrival > now) {
        return false;
    }
    *datagram = queue[network->read++];
    uint32_t left = network->queue.count - network->read;
    if (network->read >= left) {
        memmove(queue, queue + network->read, left * sizeof *queue);
        network->queue.count = left;
        network->read = 0;
    }
    return true;
}

void cw_network_free(cw_network *network) {
    for (uint32_t i = network->read; i < network->queue.count; i++) {
        free(network->queue.items[i].bytes);
    }
    cw_array_free(&network->queue);
}
