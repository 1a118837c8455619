tenon_add_test(sampler SOURCES sampler_test.c tokenizer/sources.c LIBRARIES tenon_core)
