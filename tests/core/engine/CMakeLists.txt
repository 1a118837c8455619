# Linked with the library's objects, so that its allocations can be made to fail.
tenon_add_test(engine THREADED SOURCES batches.c damage.c devices.c extensions.c handles.c misuse.c streams.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote arch-bigram)
tenon_add_test(batching THREADED SOURCES batching.c streams.c turns.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
tenon_add_test(replies SOURCES faults.c locale.c prefixes.c replies.c saving.c sharing.c streams.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)
