set(plugin_folder lib/tenon)

# Among the tests, only those that ask for a GPU find its backend.
set(TENON_GPU_PLUGIN_OUTPUT_DIRECTORY ${TENON_PLUGIN_OUTPUT_DIRECTORY})
if(TENON_BUILD_TESTS)
    set(TENON_GPU_PLUGIN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/gpu-plugins)
endif()

add_subdirectory(cpu)
install(TARGETS backend-cpu DESTINATION ${plugin_folder})
add_subdirectory(cuda)
add_subdirectory(vulkan)
