cw_library(cw_interest
  SOURCES filter.c grid.c interest.c layout.c sightings.c survey.c waking.c
  USES cw_core)
