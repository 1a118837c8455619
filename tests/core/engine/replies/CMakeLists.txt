tenon_add_test(replies SOURCES faults_test.c prefixes_test.c replies_test.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)
tenon_add_test(batching THREADED SOURCES batching_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
