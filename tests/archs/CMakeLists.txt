tenon_add_test(archs SOURCES logits.c types.c LIBRARIES test_host tenon NEEDS bundled_plugins)
