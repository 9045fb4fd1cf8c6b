cw_library(cw_admin
  SOURCES admin.c bridge.c data_files.c farewell.c inspector.c metrics.c pages.c plain_console.c
    routes.c timing.c
  USES cw_http cw_node)

install(DIRECTORY deploy DESTINATION share/cellwright)
