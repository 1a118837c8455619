tenon_add_test(images SOURCES chats_test.c numbers_test.c rig.c LIBRARIES test_host tenon_core NEEDS bundled_plugins)
