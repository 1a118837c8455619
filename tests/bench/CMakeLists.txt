if(TENON_BUILD_TOOLS)
    tenon_add_script(bench ${CMAKE_CURRENT_SOURCE_DIR})
endif()

# A short sample, on a recurrent model: the second turn computes fewer than a hundred of its tokens.
add_test(NAME bench-engine COMMAND bench-engine ${PROJECT_SOURCE_DIR}/tests/models/qwen35/model.gguf 300)
set_tests_properties(bench-engine PROPERTIES PASS_REGULAR_EXPRESSION "\\| 2 \\| 3[0-9][0-9] \\| [0-9][0-9] \\|.*JSON schema")

add_test(NAME bench-ceilings COMMAND bench-ceilings 1 1)
set_tests_properties(bench-ceilings PROPERTIES PASS_REGULAR_EXPRESSION "\"read_gb_per_s\": [0-9.]+, \"int8_g_per_s\": [0-9]+}")
