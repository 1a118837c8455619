# A plain program, so that it also tells the truth under an emulator. Every source in this folder is part of it.
file(GLOB harness_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(test-cpu-kernels ${harness_sources})
target_include_directories(test-cpu-kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test-cpu-kernels PRIVATE cpu_kernels)
set_target_properties(test-cpu-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
