/* The packets whose fate is unknown, and what each fate means for the records in them. */
#include "server/witness/internal.h"

/* A gateway tells each fate sooner than this. */
#define OVERDUE_SECONDS 7.0

bool cw_flights_are_full(const cw_witness *witness) {
    return witness->flights.count - witness->flights_read >= CW_MOST_FLIGHTS;
}

uint32_t cw_flights_add(cw_witness *witness, uint32_t first_record, size_t size) {
    uint16_t record_count = (uint16_t)(witness->sent.count - first_record);
    cw_array_push(&witness->flights,
                  (cw_flight){first_record, record_count, (uint16_t)size, false});
    return witness->next_ticket++;
}

/* Marks a flight resolved, and returns a copy. False if it already was. */
static bool resolve(cw_witness *witness, uint32_t ticket, cw_flight *flight) {
    uint32_t age = witness->next_ticket - ticket;
    if (!age || age > witness->flights.count) {
        return false;
    }
    cw_flight *found = &witness->flights.items[witness->flights.count - age];
    *flight = *found;
    found->is_resolved = true;
    return !flight->is_resolved;
}

static void forget_resolved(cw_witness *witness) {
    cw_flight *flights = witness->flights.items;
    while (witness->flights_read < witness->flights.count &&
           flights[witness->flights_read].is_resolved) {
        witness->flights_read++;
    }
    uint32_t left = witness->flights.count - witness->flights_read;
    if (!left) {
        witness->flights.count = witness->flights_read = witness->sent.count = 0;
    } else if (witness->flights_read >= left) {
        uint32_t dropped = flights[witness->flights_read].first_record;
        for (uint32_t i = 0; i < left; i++) {
            flights[i] = flights[witness->flights_read + i];
            flights[i].first_record -= dropped;
        }
        witness->flights.count = left;
        witness->flights_read = 0;
        if (dropped) {
            witness->sent.count -= dropped;
            memmove(witness->sent.items, witness->sent.items + dropped,
                    witness->sent.count * sizeof *witness->sent.items);
        }
    }
}

static cw_sent_record *parcel_record_of(const cw_witness *witness, uint32_t index) {
    cw_sent_record *record = witness->parcel_records.items;
    while (record->pair != index) {
        record++;
    }
    return record;
}

void cw_flights_withdraw_parcel(cw_witness *witness, uint32_t index) {
    cw_parcel_sender_withdraw(&witness->parcels, index);
    parcel_record_of(witness, index)->pair = CW_WITHDRAWN_TAG;
    witness->pairs.items[index].in_parcel = false;
}

static void complete_parcel(cw_witness *witness, uint32_t index) {
    cw_sent_record *found = parcel_record_of(witness, index);
    cw_sent_record record = *found;
    *found = cw_array_pop(&witness->parcel_records);
    if (index == CW_WITHDRAWN_TAG) {
        return;
    }
    witness->pairs.items[index].in_parcel = false;
    cw_pair_queue(witness, index);
    cw_pair_acknowledge(witness, &record);
}

void cw_witness_delivered(cw_witness *witness, uint32_t ticket, uint32_t round_trip) {
    cw_flight flight;
    if (!resolve(witness, ticket, &flight)) {
        return;
    }
    cw_look_ahead_of_flight(witness, &flight);
    cw_epoch_delivered(witness, ticket);
    cw_budget_delivered(&witness->budget, flight.size, cw_time_to_seconds(round_trip));
    for (uint32_t i = 0; i < flight.record_count; i++) {
        const cw_sent_record *record = &witness->sent.items[flight.first_record + i];
        if (record->pair == CW_NONE) {
            cw_temporaries_delivered(witness, record->serial);
        } else if (record->pair != CW_RESTING) {
            cw_pair_acknowledge(witness, record);
        }
    }
    if (witness->parcel_records.count) {
        cw_parcel_sender_delivered(&witness->parcels, ticket);
        for (uint32_t index = 0; cw_parcel_sender_pop_completed(&witness->parcels, &index);) {
            complete_parcel(witness, index);
        }
    }
    forget_resolved(witness);
    cw_workspace_trim(witness);
}

/* Its alias may stand for another entity by now, which is none the worse for one more motion. */
static void owe_quiet_motion(cw_witness *witness, uint32_t alias) {
    cw_replica *replica =
        alias < witness->aliases.slots.count ? cw_aliased(&witness->aliases, alias) : NULL;
    uint32_t index = replica ? cw_pair_wake(witness, replica) : CW_NOT_FOUND;
    if (index != CW_NOT_FOUND && witness->pairs.items[index].state == CW_PAIR_SHOWN) {
        cw_pair_owe_motion(witness, index);
    }
}

void cw_flights_owe_quiet_motions(cw_witness *witness) {
    for (uint32_t i = 0; i < witness->sent.count; i++) {
        cw_sent_record *record = &witness->sent.items[i];
        if (record->pair == CW_RESTING) {
            owe_quiet_motion(witness, record->serial);
            record->serial = CW_NONE;
        }
    }
}

void cw_witness_lost(cw_witness *witness, uint32_t ticket) {
    cw_flight flight;
    if (!resolve(witness, ticket, &flight)) {
        return;
    }
    cw_budget_lost(&witness->budget);
    for (uint32_t i = 0; i < flight.record_count; i++) {
        const cw_sent_record *record = &witness->sent.items[flight.first_record + i];
        if (record->pair == CW_NONE) {
            cw_temporaries_lost(witness, record->serial);
            continue;
        }
        if (record->pair == CW_RESTING) {
            owe_quiet_motion(witness, record->serial);
            continue;
        }
        const cw_pair *pair = &witness->pairs.items[record->pair];
        /* A later record, if there is one, carries all that this one did. */
        if (pair->replica && record->serial == pair->serial && pair->acked_serial != pair->serial) {
            cw_pair_queue(witness, record->pair);
        }
    }
    cw_parcel_sender_lost(&witness->parcels, ticket);
    forget_resolved(witness);
}

void cw_flights_give_up_overdue(cw_witness *witness) {
    const cw_replicator *replicator = witness->replicator;
    if (replicator->tick < witness->overdue_tick) {
        return;
    }
    for (uint32_t ticket = witness->next_ticket - (witness->flights.count - witness->flights_read);
         ticket != witness->next_ticket && cw_is_after(witness->overdue_before, ticket); ticket++) {
        cw_witness_lost(witness, ticket);
    }
    witness->overdue_before = witness->next_ticket;
    witness->overdue_tick =
        replicator->tick + (uint64_t)ceil(OVERDUE_SECONDS * replicator->config.tick_rate);
}
