tenon_add_test(state SOURCES sharing_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
