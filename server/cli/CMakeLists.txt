# What the subcommands share.
cw_library(cw_cli SOURCES event_text.c json.c options.c USES cw_client cw_core)

add_executable(cellwright
  main.c
  modules.c
  world.c

  check.c

  bots.c
  client.c
  crowd.c
  visit.c

  key.c

  new.c
)
target_link_libraries(cellwright PRIVATE
  cw_cli

  cw_client_script

  cw_gateway

  cw_script
)
set_target_properties(cellwright PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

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
