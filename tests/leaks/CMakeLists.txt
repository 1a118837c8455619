# A suite that leaks must fail. It is declared in every build, so that the linter knows it.
if(TENON_SANITIZE MATCHES address)
    tenon_add_test(planted-leak SOURCES planted_test.c)
    set_tests_properties(planted-leak PROPERTIES WILL_FAIL TRUE)
else()
    add_library(planted_leak OBJECT EXCLUDE_FROM_ALL planted_test.c)
endif()
