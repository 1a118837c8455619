tenon_add_test(sampler
               SOURCES draw_test.c logprobs_test.c penalties_test.c settings_test.c shortlist_test.c rig.c
               LIBRARIES test_loader tenon_core)

add_executable(bench-sampler ${PROJECT_SOURCE_DIR}/bench/sampler.c)
target_include_directories(bench-sampler PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-sampler PRIVATE tenon_core)
set_target_properties(bench-sampler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
