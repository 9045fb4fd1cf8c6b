#include "server/cli/generate_c.h"

#include "server/cli/generated_file.h"
#include "server/output/c_header.h"

static void write_header(FILE *out, const void *schema) {
    cw_c_header_write(out, schema);
}

int cw_generate_c(const cw_world *world, const char *folder) {
    return cw_write_generated(folder, "world.h", write_header, world->schema);
}
