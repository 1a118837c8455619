tenon_add_test(grammar
               SOURCES gbnf_test.c limits_test.c mask_test.c rig.c ../tokenizer/sources.c
               LIBRARIES tenon_core)
