# Linked with the library's objects, so that it can time the parts of a step.
add_executable(bench-engine engine.c)
target_link_libraries(bench-engine PRIVATE tenon_core)
target_compile_definitions(bench-engine PRIVATE PLUGIN_FOLDER="${TENON_PLUGIN_OUTPUT_DIRECTORY}")
set_target_properties(bench-engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(bench-engine bundled_plugins)

add_executable(bench-ceilings ceilings.c)
target_link_libraries(bench-ceilings PRIVATE cpu_kernels)
set_target_properties(bench-ceilings PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
