tenon_add_test(drafts SOURCES answers.c guessing.c logits.c refusals.c rig.c ../streams.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins)
