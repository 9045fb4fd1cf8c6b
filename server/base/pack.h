/* A base entity as bytes, without its script, for the base that may inherit it. */
#pragma once

#include "server/base/base.h"

void cw_base_entity_pack(const cw_base_entity *entity, cw_buffer *out);
/* NULL if its type is bad or its id is taken. The caller gives it its script, and discards it if
 * the reader has failed. No limit on entities applies. */
cw_base_entity *cw_base_entity_unpack(cw_base *base, uint32_t id, cw_reader *reader);
