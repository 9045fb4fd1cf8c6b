cw_unit_test(interest SOURCES test_interest.c USES cw_interest)
# The test counts allocations.
target_link_options(test_interest PRIVATE LINKER:--wrap=cw_alloc,--wrap=cw_realloc)

cw_unit_test(interest_model SOURCES test_interest_model.c model.c USES cw_interest cw_plain_grid)
