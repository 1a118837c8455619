tenon_add_test(drafts SOURCES answers_test.c governor_test.c logits_test.c lookup_test.c refusals_test.c rig.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins)
