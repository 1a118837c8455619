tenon_add_test(types SOURCES finite_test.c types_test.c)
