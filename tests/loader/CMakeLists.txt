# Shared by the suites that need a source but no model, here and under core/.
add_library(test_loader OBJECT sources.c)
target_link_libraries(test_loader PUBLIC tenon_loader test_support)

tenon_add_test(json SOURCES json_read_test.c LIBRARIES tenon_loader)
