# Only so that the linter knows how the examples are compiled. The test builds them as an outsider would.
file(GLOB_RECURSE example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
add_library(example_sources OBJECT ${example_sources})
target_link_libraries(example_sources PRIVATE tenon_sdk)

find_program(PYTEST NAMES pytest-3 pytest)
if(PYTEST AND TARGET tenon_cli)
    add_test(NAME docs-examples COMMAND ${PYTEST} -q ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py)
    set_tests_properties(docs-examples PROPERTIES ENVIRONMENT
                         "TENON_BUILD=${PROJECT_BINARY_DIR};SANITIZE=${TENON_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
endif()
tenon_add_package_script(docs-manual ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)
