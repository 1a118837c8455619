tenon_add_test(grammar
               SOURCES gbnf_test.c limits_test.c mask_test.c schema_test.c rig.c ../tokenizer/sources.c
               LIBRARIES tenon_core)

add_executable(grammar-walker walker.c)
target_link_libraries(grammar-walker PRIVATE tenon_core)
target_include_directories(grammar-walker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(grammar-walker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

find_program(PYTEST NAMES pytest-3 pytest)
add_test(NAME schemas COMMAND ${PYTEST} -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(schemas PROPERTIES DISABLED $<NOT:$<BOOL:${PYTEST}>>
                     ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;GRAMMAR_WALKER=$<TARGET_FILE:grammar-walker>")

add_executable(bench-grammar ${PROJECT_SOURCE_DIR}/bench/grammar.c)
target_link_libraries(bench-grammar PRIVATE tenon_core)
set_target_properties(bench-grammar PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME bench-grammar COMMAND bench-grammar ${PROJECT_SOURCE_DIR}/tests/models/qwen3/model.gguf)
