tenon_add_test(grammar
               SOURCES gbnf_test.c limits_test.c mask_test.c schema/schema_test.c rig.c
               LIBRARIES test_loader tenon_core)
