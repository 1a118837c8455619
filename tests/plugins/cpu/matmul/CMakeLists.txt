tenon_add_test(cpu-matmul SOURCES matmul_test.c trial.c ../kernels/matmul_inputs.c LIBRARIES cpu_kernels)
