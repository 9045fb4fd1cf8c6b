cw_library(cw_store_rig SOURCES rig.c ../schema/world.c USES cw_store cw_test_support)

cw_unit_test(store_simulated SOURCES test_simulated.c USES cw_store_rig)

# One suite, run on both back ends. Its PostgreSQL has a standby that never comes, for which a
# transaction can choose to wait.
cw_unit_test(store
  SOURCES
    test_store.c test_failures.c test_members.c test_migration.c test_requests.c test_transfer.c
  USES cw_store_rig)
add_test(NAME unit.store_postgres
  COMMAND ${CELLWRIGHT_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/live/postgres.py
    fsync=off synchronous_commit=local synchronous_standby_names=absent $<TARGET_FILE:test_store>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unit.store_postgres PROPERTIES TIMEOUT 300)
