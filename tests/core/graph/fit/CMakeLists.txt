add_executable(bench-memory ${PROJECT_SOURCE_DIR}/bench/memory.c)
target_include_directories(bench-memory PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-memory PRIVATE tenon)
add_dependencies(bench-memory bundled_plugins)
set_target_properties(bench-memory PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

tenon_add_test(planner SOURCES fitting_test.c placing_test.c refusals_test.c header_writer.c large_model.c plans.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)

tenon_add_test(planner-companions SOURCES companions_test.c gemma_31b.c header_writer.c plans.c
               LIBRARIES test_host tenon_core NEEDS bundled_plugins backend-remote)
target_link_options(test-planner-companions PRIVATE LINKER:--wrap=damage_screen)
