# Linked with the library's objects, so that its allocations can be made to fail.
tenon_add_test(engine THREADED
               SOURCES damage_test.c devices_test.c evaluate_test.c extensions_test.c handles_test.c misuse_test.c
                       turns_test.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote arch-bigram)
tenon_add_test(locale SOURCES locale_test.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
