target_sources(cellwright PRIVATE
  baselines.c
  cells.c
  census.c
  clients_process.c
  cluster.c
  command.c
  deployment.c
  figures.c
  jobs.c
  journal.c
  judge.c
  process_cpu.c
  report.c
  resident.c
  server_process.c
  stocktaking.c
  store.c
  traders.c
  workload.c)
add_subdirectory(siege)
# For anonymous mappings.
set_source_files_properties(journal.c store.c TARGET_DIRECTORY cellwright
  PROPERTIES COMPILE_DEFINITIONS _DEFAULT_SOURCE)

# Each of these is the town, with the files of its own folder laid over it.
set(towns town world crowd brawl asleep shuttle siege)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/worlds)
set(worlds ${PROJECT_BINARY_DIR}/share/cellwright/bench)
set(copies)
foreach(name border cluster rockets store)
  list(APPEND copies COMMAND ${CMAKE_COMMAND} -E copy_directory ${sources}/${name} ${worlds}/${name})
endforeach()
foreach(name ${towns})
  list(APPEND copies COMMAND
    ${CMAKE_COMMAND} -E copy_directory ${sources}/town ${sources}/${name} ${worlds}/${name})
endforeach()
file(GLOB_RECURSE world_files CONFIGURE_DEPENDS worlds/*)
add_custom_command(OUTPUT worlds.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${worlds}
  ${copies}
  COMMAND ${CMAKE_COMMAND} -E touch worlds.stamp
  DEPENDS ${world_files}
  COMMENT "Copying the worlds of `cellwright bench`")
add_custom_target(cw_bench_worlds DEPENDS worlds.stamp)
add_dependencies(cellwright cw_bench_worlds)
install(DIRECTORY ${worlds} DESTINATION share/cellwright PATTERN __pycache__ EXCLUDE)
