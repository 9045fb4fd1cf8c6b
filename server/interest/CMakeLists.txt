cw_library(cw_interest
  SOURCES compact_filter.c filter.c grid.c interest.c layout.c queries.c sightings.c survey.c
    verdicts.c waking.c watchers.c
  USES cw_core)
# GCC 12 otherwise gathers the fields of small structs in a vector to store them, which is slower.
target_compile_options(cw_interest PRIVATE -fno-tree-slp-vectorize)
