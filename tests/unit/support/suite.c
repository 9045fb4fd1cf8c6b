#include "tests/unit/support/suite.h"

#include <CUnit/Basic.h>
#include <string.h>

int cw_run_tests(const char *suite_name, const cw_test *tests, size_t count, const char *filter) {
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return 1;
    }
    CU_pSuite suite = CU_add_suite(suite_name, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!filter || strstr(tests[i].name, filter)) {
            CU_add_test(suite, tests[i].name, tests[i].run);
        }
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    /* CUnit's own result is 0 when assertions fail, and when nothing ran. */
    CU_basic_run_tests();
    int status = CU_get_number_of_failure_records() > 0 || CU_get_number_of_tests_run() == 0;
    CU_cleanup_registry();
    return status;
}
