cw_library(cw_plain_grid SOURCES plain_grid.c USES cw_core)
cw_library(cw_walkers SOURCES walkers.c USES cw_core)

add_executable(bench_interest bench_interest.c)
target_link_libraries(bench_interest PRIVATE cw_interest cw_plain_grid cw_walkers)

add_executable(bench_floor bench_floor.c floor_peer.c)
target_compile_definitions(bench_floor PRIVATE _GNU_SOURCE)
target_link_libraries(bench_floor PRIVATE cw_core PkgConfig::sodium)

add_executable(bench_store bench_store.c)
target_link_libraries(bench_store PRIVATE cw_store PkgConfig::uv)

# `cellwright bench` looks for every baseline in this folder of the build tree.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/colyseus ${CMAKE_CURRENT_BINARY_DIR}/colyseus SYMBOLIC)

# Each program checks its own work, and fails if that is wrong. No time is asserted.
add_test(NAME bench.interest COMMAND bench_interest town)
add_test(NAME bench.floor COMMAND bench_floor --clients 20 --size 100 --seconds 0.3)
add_test(NAME bench.effects
  COMMAND cellwright test tests/world/effects tests/world/effects/bench/costs.py
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(bench.effects bench.interest bench.floor PROPERTIES TIMEOUT 120)
