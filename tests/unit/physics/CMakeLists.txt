cw_library(cw_test_scenery SOURCES scenery.c USES cw_level cw_physics)

cw_unit_test(traces SOURCES test_traces.c USES cw_test_scenery)
cw_unit_test(walking SOURCES test_walking.c USES cw_test_scenery)
cw_unit_test(wander SOURCES test_wander.c USES cw_test_scenery)
cw_unit_test(broad_phase SOURCES test_broad_phase.c USES cw_bodies)
