tenon_add_test(cpu-team SOURCES team_test.c LIBRARIES cpu_kernels)
target_link_options(test-cpu-team PRIVATE LINKER:--wrap=pthread_create)

# Graphs are built with the conformance suite's builder.
set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)
tenon_add_test(cpu-backend LIBRARIES cpu_kernels
               SOURCES backend_test.c ${PROJECT_SOURCE_DIR}/plugins/cpu/plugin.c ${conformance}/graph.c
                       ${conformance}/scenario.c ${conformance}/batch.c ${conformance}/cases/layers.c)
