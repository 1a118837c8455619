# add_bench(NAME LIBRARY) builds NAME.c into bench-NAME.
function(add_bench name library)
    add_executable(bench-${name} ${name}.c)
    target_include_directories(bench-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(bench-${name} PRIVATE ${library})
    set_target_properties(bench-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

add_bench(ceilings cpu_kernels)
add_bench(memory tenon)
add_dependencies(bench-memory bundled_plugins)

# These time parts of the library, so they are linked with its objects.
add_bench(sampler tenon_core)
add_bench(grammar tenon_core)
add_bench(engine tenon_core)
target_compile_definitions(bench-engine PRIVATE PLUGIN_FOLDER="${TENON_PLUGIN_OUTPUT_DIRECTORY}")
add_dependencies(bench-engine bundled_plugins)

add_test(NAME bench-grammar COMMAND bench-grammar ${PROJECT_SOURCE_DIR}/tests/models/qwen3/model.gguf)
