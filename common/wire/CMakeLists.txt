find_program(PROTOC_C protoc-c REQUIRED)

set(generated)
foreach(name transport world)
  set(outputs ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb-c.c ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb-c.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${PROTOC_C} --proto_path=${PROJECT_SOURCE_DIR} --c_out=${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${name}.proto
    VERBATIM)
  list(APPEND generated ${outputs})
endforeach()

# A target that includes a generated header must use cw_wire, which orders it after the generator.
cw_library(cw_wire
  SOURCES
    ${generated}
    address.c
    channel.c
    entropy.c
    flight.c
    handshake.c
    inputs.c
    keys.c
    message.c
    motion.c
    record.c
    parcel_receiver.c
    parcel_sender.c
    receipts.c
    seal.c
    table.c
    whereabouts.c
  USES cw_core PkgConfig::protobuf PkgConfig::sodium PkgConfig::uv)
