add_executable(grammar-walker walker.c)
target_link_libraries(grammar-walker PRIVATE tenon_core)
target_include_directories(grammar-walker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(grammar-walker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

tenon_add_script(schemas ${CMAKE_CURRENT_SOURCE_DIR})
