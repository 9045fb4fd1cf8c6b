# One program holds every target. Without CELLWRIGHT_FUZZ it gets no coverage, so libFuzzer only
# mutates the seeds; but that runs in gcc's sanitized build, and spares the tests a third one.
file(GLOB libfuzzer
  /usr/lib/llvm-14/lib/clang/*/lib/linux/libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
file(GLOB findings CONFIGURE_DEPENDS findings/*/*)
list(LENGTH findings finding_count)
file(REAL_PATH ${PROJECT_BINARY_DIR} binary_folder)

# Other builds only list its files, for clang-tidy.
add_executable(cellwright-fuzz EXCLUDE_FROM_ALL
  admin.c caller.c cluster.c credentials.c definitions.c fixtures.c greetings.c harness.c
  judge.c levels.c main.c members.c peer.c saves.c scenes.c scratch.c scripted.c settings.c
  stage.c to_client.c to_server.c values.c web.c)
target_link_libraries(cellwright-fuzz PRIVATE
  cw_admin cw_client cw_level_test_support cw_output cw_sim ${libfuzzer} stdc++)
target_link_options(cellwright-fuzz PRIVATE LINKER:--wrap=cw_read_regular_file,--wrap=cw_mesh_send)
target_compile_definitions(cellwright-fuzz PRIVATE
  CW_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" CW_REAL_SHARE_FOLDER="${binary_folder}/share/cellwright"
  $<$<BOOL:${CELLWRIGHT_FUZZ}>:CELLWRIGHT_FUZZ>)
set_source_files_properties(harness.c PROPERTIES
  COMPILE_DEFINITIONS CW_FINDING_COUNT=${finding_count})
set_target_properties(cellwright-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT CELLWRIGHT_SANITIZE)
  return()
elseif(NOT libfuzzer)
  message(WARNING "The fuzz targets are left out. They need the package libclang-rt-14-dev.")
  return()
endif()
set_target_properties(cellwright-fuzz PROPERTIES EXCLUDE_FROM_ALL OFF)

function(cw_fuzz_test target runs)
  add_test(NAME fuzz.${target}
    COMMAND cellwright-fuzz ${target} -seed=1 -runs=${runs} -detect_leaks=0 -reload=0)
  set_tests_properties(fuzz.${target} PROPERTIES TIMEOUT 300)
endfunction()

# About a second of each.
cw_fuzz_test(handshake 1500)
cw_fuzz_test(to_server 500)
cw_fuzz_test(to_client 700)
cw_fuzz_test(values 10000)
cw_fuzz_test(definitions 400)
cw_fuzz_test(map 1500)
cw_fuzz_test(bsp 1500)
cw_fuzz_test(tiled 1500)
cw_fuzz_test(saves 500)
cw_fuzz_test(admin 300)
cw_fuzz_test(settings 300)
cw_fuzz_test(members 0) # its seeds take several seconds
