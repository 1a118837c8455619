tenon_add_test(saved SOURCES saving_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)
