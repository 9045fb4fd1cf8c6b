# cw_world_test(NAME WORLD ARGUMENT...): `cellwright test`, run from the project's root.
function(cw_world_test name)
  add_test(NAME world.${name} COMMAND cellwright test ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(world.${name} PROPERTIES TIMEOUT 600)
endfunction()

# lab/ is a world made to be probed. Each of its test files is a test here.
file(GLOB files CONFIGURE_DEPENDS lab/tests/test_*.py)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE test_ "" name ${name})
  cw_world_test(${name} tests/world/lab ${file})
endforeach()

cw_world_test(course tests/world/course)
cw_world_test(effects tests/world/effects)
# yard/ is the same for the gameplay layer and the stock classes.
file(GLOB files CONFIGURE_DEPENDS yard/tests/test_*.py)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE test_ "" name ${name})
  cw_world_test(stock_${name} tests/world/yard ${file})
endforeach()
if(CELLWRIGHT_SANITIZE)
  set_tests_properties(world.stock_samples PROPERTIES ENVIRONMENT CELLWRIGHT_SAMPLE_SECONDS=15)
endif()

cw_world_test(components tests/world/parts)
cw_world_test(awaited_calls tests/world/bank)
cw_world_test(saves tests/world/vault)
cw_world_test(tasks tests/world/errands)
cw_world_test(kbengine tests/world/glade)
cw_world_test(bigworld tests/world/manor)
cw_world_test(physics tests/world/gym)
cw_world_test(placing tests/world/placing)
cw_world_test(base tests/world/realm)
cw_world_test(stored_cell tests/world/hoard)
cw_world_test(stored_base tests/world/treasury)
cw_world_test(fair tests/world/fair)
cw_world_test(template server/cli/template)
cw_world_test(demo .)

# Scripts across the borders of four cells.
cw_world_test(marches tests/world/marches)
