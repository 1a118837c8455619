tenon_add_test(cpu-team THREADED SOURCES team_test.c LIBRARIES cpu_kernels)
target_link_options(test-cpu-team PRIVATE LINKER:--wrap=pthread_create)

# Graphs are built with the conformance suite's builder. Tools that read the compile commands should see it once.
set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)
add_library(graph_builder STATIC ${conformance}/graph.c ${conformance}/scenario.c ${conformance}/batch.c
            ${conformance}/cases/layers.c)
target_include_directories(graph_builder PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(graph_builder PRIVATE cpu_kernels)
set_target_properties(graph_builder PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

tenon_add_test(cpu-backend SOURCES backend_test.c ${PROJECT_SOURCE_DIR}/plugins/cpu/plugin.c
               LIBRARIES graph_builder cpu_kernels)
