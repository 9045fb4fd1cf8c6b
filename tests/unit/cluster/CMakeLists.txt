cw_unit_test(cluster_mesh SOURCES test_mesh.c carrier.c USES cw_cluster)
cw_unit_test(cluster_courier SOURCES test_courier.c carrier.c USES cw_cluster)
cw_unit_test(cluster_planner SOURCES test_planner.c USES cw_cluster)
cw_unit_test(cluster_frontier SOURCES test_frontier.c carrier.c realm.c USES cw_cluster)
