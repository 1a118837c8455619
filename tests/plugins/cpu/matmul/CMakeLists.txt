tenon_add_test(cpu-matmul SOURCES matmul_test.c trial.c ../kernels/matmul_inputs.c LIBRARIES cpu_kernels)

# AVX2 has kernels of its own, which a better processor would otherwise leave out.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    add_test(NAME cpu-matmul-avx2 COMMAND test-cpu-matmul)
    set_tests_properties(cpu-matmul-avx2 PROPERTIES ENVIRONMENT TENON_CPU_ISA=avx2)
endif()
