tenon_add_test(sampler
               SOURCES draw_test.c logprobs_test.c penalties_test.c settings_test.c shortlist_test.c rig.c
               LIBRARIES test_loader tenon_core)
