tenon_add_test(encoders SOURCES encoders_test.c LIBRARIES tenon_core)
