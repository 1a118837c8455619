# Shared by the suites that run whole models. They choose whether to link libtenon.so or its objects.
add_library(test_host OBJECT host.c models.c references.c remotes.c replies.c)
target_link_libraries(test_host PUBLIC test_support)

set(folder ${PROJECT_BINARY_DIR}/tests/host/plugins)
tenon_add_arch(bigram SERVES bigram SOURCES plugins/bigram.c OUTPUT_DIRECTORY ${folder})

# In a folder of its own, since it stands in for the CPU too.
tenon_add_backend(remote SERVES remote cpu PRIORITY 1000 SOURCES plugins/remote.c
                  OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/host/remote)
