tenon_add_test(images SOURCES chats.c numbers.c rig.c ../streams.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
