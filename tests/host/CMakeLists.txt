# Shared by the suites that run whole models. They choose whether to link libtenon.so or its objects.
add_library(test_host OBJECT host.c)
target_link_libraries(test_host PUBLIC test_support)
