/* What one input does. The server and the client both run this. */
#pragma once

#include "common/driving/vicinity.h"
#include "common/wire/inputs.h"

/* `around` gives the callbacks; the rest of it comes from the build. */
void cw_drive_step(cw_walker *walker, cw_input input, const cw_build *build,
                   cw_surroundings around);
cw_surroundings cw_surroundings_for(const cw_build *build, cw_surroundings callbacks);
