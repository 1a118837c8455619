# A plain program, so that it also tells the truth under an emulator. Every source in this folder is part of it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test-cpu-kernels ${sources})
target_include_directories(test-cpu-kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test-cpu-kernels PRIVATE cpu_kernels)
set_target_properties(test-cpu-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME cpu-kernels COMMAND test-cpu-kernels)
set_tests_properties(cpu-kernels PROPERTIES SKIP_RETURN_CODE 77)
