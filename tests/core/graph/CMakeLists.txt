tenon_add_test(graph SOURCES building.c LIBRARIES test_support tenon_core)
