find_program(PYTEST NAMES pytest-3 pytest)
add_test(NAME bench COMMAND ${PYTEST} -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bench PROPERTIES ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;TENON=$<TARGET_FILE:tenon_cli>"
                     DISABLED $<NOT:$<BOOL:${PYTEST}>>)

# A short sample, on a recurrent model: the second turn computes fewer than a hundred of its tokens.
add_test(NAME bench-engine COMMAND bench-engine ${PROJECT_SOURCE_DIR}/tests/models/qwen35/model.gguf 300)
set_tests_properties(bench-engine PROPERTIES PASS_REGULAR_EXPRESSION "\\| 2 \\| 3[0-9][0-9] \\| [0-9][0-9] \\|.*JSON schema")

add_test(NAME bench-ceilings COMMAND bench-ceilings 1 1)
set_tests_properties(bench-ceilings PROPERTIES PASS_REGULAR_EXPRESSION "\"read_gb_per_s\": [0-9.]+, \"int8_g_per_s\": [0-9]+}")
