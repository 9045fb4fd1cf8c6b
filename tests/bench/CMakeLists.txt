cw_library(cw_plain_grid SOURCES plain_grid.c USES cw_core)
cw_library(cw_walkers SOURCES walkers.c USES cw_core)

add_executable(bench_interest bench_interest.c)
target_link_libraries(bench_interest PRIVATE cw_interest cw_plain_grid cw_walkers)
