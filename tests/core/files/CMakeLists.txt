tenon_add_test(inspect SOURCES inspect_test.c LIBRARIES tenon_core)
