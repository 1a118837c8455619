tenon_add_test(archs SOURCES logits_test.c types_test.c LIBRARIES test_host tenon NEEDS bundled_plugins)
