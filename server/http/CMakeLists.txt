# Neither library has a pkg-config file.
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)

cw_library(cw_http
  SOURCES
    connection.c
    files.c
    listener.c
    origin.c
    parser.c
    peers.c
    sha1.c
    websocket.c
  USES cw_wire PkgConfig::uv PkgConfig::sodium ${HTTP_PARSER_LIBRARY} ${WSLAY_LIBRARY})
# For realpath.
target_compile_definitions(cw_http PRIVATE _XOPEN_SOURCE=700)
