# Suites that know nothing of cells, with four of them meeting in the middle of the action.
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
