# Declared in every build, so that the linter knows them.
add_library(races_runner OBJECT EXCLUDE_FROM_ALL runner.c)
target_link_libraries(races_runner PUBLIC PkgConfig::CRITERION)
add_executable(planted-races EXCLUDE_FROM_ALL planted_test.c)
target_link_libraries(planted-races PRIVATE races_runner Threads::Threads)

if(TENON_SANITIZE STREQUAL "thread")
    add_dependencies(threaded_tests planted-races)
    add_test(NAME planted-races COMMAND sh -c "test $(\"$0\" 2>/dev/null | grep -c '^not ok') = 2"
                                        $<TARGET_FILE:planted-races>)
    set_tests_properties(planted-races PROPERTIES LABELS threads)
endif()
