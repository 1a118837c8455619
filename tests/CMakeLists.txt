pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC tenon_sdk PkgConfig::CRITERION PkgConfig::JANSSON)
target_compile_definitions(test_support PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" BUILD_ROOT="${PROJECT_BINARY_DIR}")

add_custom_target(threaded_tests)

# tenon_add_test(NAME [THREADED] SOURCES file... LIBRARIES target... NEEDS target...): the Criterion program test-NAME.
# A THREADED one is also run under ThreadSanitizer.
function(tenon_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "THREADED" "" "SOURCES;LIBRARIES;NEEDS")
    add_executable(test-${name} ${test_SOURCES})
    target_link_libraries(test-${name} PRIVATE ${test_LIBRARIES} test_support)
    target_link_options(test-${name} PRIVATE LINKER:--wrap=tenon_allocate LINKER:--wrap=tenon_reallocate
                        LINKER:--undefined=fail_allocation LINKER:--undefined=__lsan_default_suppressions)
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    if(test_NEEDS)
        add_dependencies(test-${name} ${test_NEEDS})
    endif()
    add_test(NAME ${name} COMMAND test-${name})
    # Leaks are reported after a case has passed, which Criterion does not hold against it.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR: LeakSanitizer")
    if(TENON_SANITIZE STREQUAL "thread")
        target_link_libraries(test-${name} PRIVATE races_runner)
    endif()
    if(test_THREADED)
        add_dependencies(threaded_tests test-${name})
        set_tests_properties(${name} PROPERTIES LABELS threads)
    endif()
endfunction()

# A case that cannot run here, and says so.
function(tenon_skip_test name reason)
    add_test(NAME ${name} COMMAND echo "ok - ${name} # SKIP ${reason}")
endfunction()

# tenon_add_script(NAME SCRIPT [VARIABLE=VALUE...]): pytest drives the built command as a user would. Without pytest,
# ctest lists it as disabled.
find_program(PYTEST NAMES pytest-3 pytest)
function(tenon_add_script name script)
    add_test(NAME ${name} COMMAND ${PYTEST} -q ${script})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "TENON_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1;${ARGN}")
    if(NOT PYTEST)
        set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
endfunction()

# The same for a script that builds tenon again or packs it, and so runs only with `ctest -C packages`.
function(tenon_add_package_script name script)
    add_test(NAME ${name} CONFIGURATIONS packages COMMAND ${PYTEST} -q ${script})
    set_tests_properties(${name} PROPERTIES LABELS packages
                         ENVIRONMENT "TENON_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1;${ARGN}")
endfunction()

# The tests are laid out like the source, and each folder with a CMakeLists.txt is a suite.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
