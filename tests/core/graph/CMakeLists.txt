tenon_add_test(graph SOURCES building_test.c LIBRARIES tenon_core)
