tenon_add_test(cpu-matmul SOURCES matmul_test.c trial.c inputs.c LIBRARIES cpu_kernels)
