#include "tests/fuzz/judge.h"

#include "client/api/client.h"
#include "tests/fuzz/fixtures.h"

void fuzz_judge(cw_client *client, const cw_arrival *arrival) {
    cw_client_begin(client);
    cw_client_take_update(client, arrival->sequence, cw_bytes_of_field(arrival->packet->payload),
                          (double)CW_SECOND / FUZZ_TICK);
    cw_client_end(client);
    cw_client_stats stats;
    cw_client_get_stats(client, &stats);
    FUZZ_REQUIRE(!stats.bad_records);
}
