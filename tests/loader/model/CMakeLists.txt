tenon_add_test(sources LIBRARIES test_loader
               SOURCES api_test.c damage_test.c folder_test.c gguf_test.c json_test.c samples.c shards_test.c)
tenon_add_test(rows THREADED SOURCES rows_test.c LIBRARIES tenon_loader)
