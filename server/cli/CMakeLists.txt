# What the subcommands share.
cw_library(cw_cli SOURCES options.c USES cw_core cw_output)

pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)
# What feeds a real server's loop from other threads.
cw_library(cw_cli_loop SOURCES carrier.c file_watch.c USES cw_core PkgConfig::nats PkgConfig::uv)

add_executable(cellwright
  bots.c
  check.c
  child.c
  client.c
  cluster_loop.c
  credentials.c
  console.c
  crowd.c
  crowd_sockets.c
  debugging.c
  generate.c
  generate_c.c
  generate_stubs.c
  generate_ts.c
  generated_file.c
  key.c
  level.c
  listeners.c
  local_cluster.c
  main.c
  modules.c
  new.c
  pack.c
  pack_sources.c
  progress.c
  progress_script.c
  secrets.c
  serve.c
  server.c
  store.c
  test.c
  token.c
  visit.c
  world.c)
target_link_libraries(cellwright PRIVATE cw_admin cw_cli cw_credentials cw_client_script cw_level cw_node cw_sim
  cw_cli_loop)
set_target_properties(cellwright PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_subdirectory(bench)
add_subdirectory(demo)

set(template ${PROJECT_BINARY_DIR}/share/cellwright/template)
file(GLOB_RECURSE template_files CONFIGURE_DEPENDS template/*)
add_custom_command(OUTPUT template.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${template}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/template ${template}
  COMMAND ${CMAKE_COMMAND} -E touch template.stamp
  DEPENDS ${template_files}
  COMMENT "Copying the template of `cellwright new`")
add_custom_target(cw_template DEPENDS template.stamp)
add_dependencies(cellwright cw_template)

# The program looks for ../share/cellwright, so these two places are fixed.
install(TARGETS cellwright RUNTIME DESTINATION bin)
install(DIRECTORY ${template} DESTINATION share/cellwright)
