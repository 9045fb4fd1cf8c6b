#include "common/wire/address.h"
#include "tests/unit/support/suite.h"

static void test_addresses_read_back_as_written(void) {
    const struct {
        const char *text;
        bool is_loopback;
    } cases[] = {{"127.9.0.1:0", true},   {"[::1]:65535", true}, {"[::ffff:127.0.0.1]:80", true},
                 {"0.0.0.0:4000", false}, {"[::]:1", false},     {"[7f00::1]:9", false}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_address address;
        CU_ASSERT_FATAL(cw_address_parse(cases[i].text, &address, NULL));
        cw_address_text shown = cw_address_format(&address);
        CU_ASSERT_STRING_EQUAL(shown.text, cases[i].text);
        CU_ASSERT_EQUAL(cw_address_is_loopback(&address), cases[i].is_loopback);
    }
    cw_address address;
    CU_ASSERT(cw_address_parse("localhost:7", &address, NULL) && cw_address_is_loopback(&address));
}

static void test_a_bad_address_names_its_cause(void) {
    const char *cases[][2] = {{"", "HOST:PORT"},           {":1", "HOST:PORT"},
                              {"[::1]", "HOST:PORT"},      {"127.0.0.1:", "port"},
                              {"127.0.0.1:65536", "port"}, {"127.0.0.1:-1", "port"},
                              {"127.0.0.1:1x", "port"},    {"::1:80", "brackets"},
                              {"[]:1", "not an IP"},       {"256.0.0.1:1", "not an IP"},
                              {"a\nb:1", "a\\x0ab"}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_address address;
        cw_error error = {""};
        CU_ASSERT_FALSE(cw_address_parse(cases[i][0], &address, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, cases[i][1]));
    }
}

CW_TEST_MAIN(CW_TEST(test_addresses_read_back_as_written),
             CW_TEST(test_a_bad_address_names_its_cause))
