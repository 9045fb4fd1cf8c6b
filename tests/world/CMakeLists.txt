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
cw_world_test(failures tests/world/market)

# Suites that know nothing of cells, on four. The rest pass there too, but take too long for each run.
if(NOT CELLWRIGHT_SANITIZE)
  foreach(world bank errands glade hoard parts treasury)
    cw_world_test(four_cells_${world} tests/world/${world} --cells 4)
  endforeach()
  cw_world_test(four_cells_fair tests/world/fair tests/world/fair/tests/test_together.py --cells 4)
  cw_world_test(four_cells_stock_saves tests/world/yard tests/world/yard/tests/test_saves.py
    -k each_copy --cells 4)
endif()

# The same, with the four meeting in the middle of the action.
set(corner --cells 4 --set cluster.first_border_x=0 --set cluster.first_border_z=0)
foreach(name calls controllers entities motion)
  cw_world_test(corner_${name} tests/world/lab tests/world/lab/tests/test_${name}.py ${corner})
endforeach()
foreach(name authors damage movers players triggers)
  cw_world_test(corner_stock_${name} tests/world/yard tests/world/yard/tests/test_${name}.py
    ${corner})
endforeach()
cw_world_test(corner_model tests/world/lab tests/world/lab/tests/test_model.py -k every_client
  ${corner})
set_tests_properties(world.corner_model PROPERTIES ENVIRONMENT CELLWRIGHT_MODEL_SEEDS=0:14)
cw_world_test(corner_template server/cli/template ${corner})
