# What was written against release 1.0 sees none of today's headers, nor the SDK.
set(frozen_folder ${PROJECT_BINARY_DIR}/tests/frozen)
foreach(kind arch backend)
    add_library(frozen-${kind} MODULE 1.0/${kind}.c)
    target_include_directories(frozen-${kind} PRIVATE 1.0/include)
    target_link_libraries(frozen-${kind} PRIVATE m)
    set_target_properties(frozen-${kind} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${frozen_folder})
endforeach()

add_executable(frozen-host 1.0/host.c)
target_include_directories(frozen-host PRIVATE 1.0/include)
target_link_libraries(frozen-host PRIVATE $<TARGET_FILE:tenon> m)
set_target_properties(frozen-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                      BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)
add_dependencies(frozen-host tenon frozen-arch frozen-backend)
add_test(NAME abi-1.0 COMMAND frozen-host ${frozen_folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)

if(NOT TENON_SANITIZE)
    tenon_add_script(abi-guard ${CMAKE_CURRENT_SOURCE_DIR}/test_guard.py)
endif()
