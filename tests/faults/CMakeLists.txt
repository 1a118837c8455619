# The program exports its own malloc(), open() and so on, which libtenon.so, the plugins and their libraries then use.
if(NOT TENON_SANITIZE STREQUAL "thread")
    tenon_add_test(faults SOURCES journeys_test.c calls.c sweep.c LIBRARIES test_host tenon ${CMAKE_DL_LIBS})
    set_target_properties(test-faults PROPERTIES ENABLE_EXPORTS ON)
    set_tests_properties(faults PROPERTIES COST 80)
endif()
tenon_add_test(changing-files SOURCES changing_files_test.c LIBRARIES test_host tenon)
