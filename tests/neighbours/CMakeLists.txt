# Python cannot load a library that was built with sanitizers.
find_program(PYTEST NAMES pytest-3 pytest)
if(PYTEST AND NOT TENON_SANITIZE)
    add_test(NAME neighbours COMMAND ${PYTEST} -q -rs ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(neighbours PROPERTIES ENVIRONMENT "TENON_LIBRARY=$<TARGET_FILE:tenon>;PYTHONDONTWRITEBYTECODE=1")
endif()
