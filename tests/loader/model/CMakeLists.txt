tenon_add_test(sources LIBRARIES test_loader
               SOURCES api_test.c damage_test.c folder_test.c gguf_test.c json_file_test.c shards_test.c samples.c)
tenon_add_test(rows THREADED SOURCES rows_test.c LIBRARIES tenon_loader)
