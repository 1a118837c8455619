tenon_add_test(embed THREADED SOURCES embed_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
