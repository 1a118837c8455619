tenon_add_test(prompt SOURCES cutting_test.c defaults_test.c markup_test.c messages_test.c rig.c
               LIBRARIES test_host test_loader tenon_core NEEDS bundled_plugins)
target_include_directories(test-prompt PRIVATE ${PROJECT_SOURCE_DIR}/archs)
