tenon_add_test(tokenizer
               SOURCES custom_test.c extra_test.c import_test.c keys_test.c markup_test.c merge_test.c oracle_test.c
                       text_test.c trial.c
               LIBRARIES test_loader tenon_core)
