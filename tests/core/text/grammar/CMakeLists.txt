tenon_add_test(grammar
               SOURCES gbnf_test.c limits_test.c mask_test.c schema/schema_test.c rig.c
               LIBRARIES test_loader tenon_core)

add_executable(bench-grammar ${PROJECT_SOURCE_DIR}/bench/grammar.c)
target_link_libraries(bench-grammar PRIVATE tenon_core)
set_target_properties(bench-grammar PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME bench-grammar COMMAND bench-grammar ${PROJECT_SOURCE_DIR}/tests/models/qwen3/model.gguf)
