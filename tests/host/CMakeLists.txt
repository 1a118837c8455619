# Shared by the suites that run whole models. They choose whether to link libtenon.so or its objects.
add_library(test_host OBJECT host.c)
target_link_libraries(test_host PUBLIC test_support)

set(folder ${PROJECT_BINARY_DIR}/tests/host/plugins)
tenon_add_backend(remote SERVES remote SOURCES plugins/remote.c OUTPUT_DIRECTORY ${folder})
tenon_add_arch(bigram SERVES bigram SOURCES plugins/bigram.c OUTPUT_DIRECTORY ${folder})
