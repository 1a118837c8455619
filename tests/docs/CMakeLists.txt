# Only so that the linter knows how the examples are compiled. The test builds them as an outsider would.
file(GLOB_RECURSE example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
add_library(example_sources OBJECT ${example_sources})
target_link_libraries(example_sources PRIVATE tenon_sdk)

if(TENON_BUILD_TOOLS)
    tenon_add_script(docs-examples ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py SANITIZE=${TENON_SANITIZE})
endif()
tenon_add_package_script(docs-manual ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)
