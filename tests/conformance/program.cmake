# tenon-conformance is part of the SDK: it is built and installed whether or not the tests are.
file(GLOB conformance_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c ${CMAKE_CURRENT_LIST_DIR}/cases/*.c
     ${CMAKE_CURRENT_LIST_DIR}/reference/*.c)
add_executable(tenon-conformance ${conformance_sources})
target_include_directories(tenon-conformance PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tenon-conformance PRIVATE tenon_sdk)
install(TARGETS tenon-conformance DESTINATION bin COMPONENT dev)
