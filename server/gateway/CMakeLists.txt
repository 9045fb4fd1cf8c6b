find_package(Threads REQUIRED)

cw_library(cw_gateway
  SOURCES
    admission.c
    gateway.c
    greeter.c
    half_open.c
    key_file.c
    outbox.c
    secret_file.c
    session.c
    session_input.c
    session_table.c
    udp.c
    udp_sender.c
    web.c
  USES cw_http cw_wire cw_source cw_link PkgConfig::uv Threads::Threads)
# For recvmmsg and sendmmsg.
target_compile_definitions(cw_gateway PRIVATE _GNU_SOURCE)
