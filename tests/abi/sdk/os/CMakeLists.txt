tenon_add_test(sdk-system SOURCES system_test.c)
