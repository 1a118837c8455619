tenon_add_test(sdk-system SOURCES pages_test.c system_test.c)
