tenon_add_test(prompt SOURCES cutting_test.c defaults_test.c markup_test.c messages_test.c rig.c ../tokenizer/sources.c
               LIBRARIES tenon_core NEEDS bundled_plugins)
