file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/loader/probe/[^/]*$")
add_library(tenon_loader STATIC ${sources})
target_include_directories(tenon_loader PUBLIC .)
target_link_libraries(tenon_loader PUBLIC tenon_sdk PkgConfig::JANSSON)

# The program that tries a GPU before the library trusts it. It lies among the plugins.
add_executable(tenon-probe probe/main.c probe/trial.c)
target_link_libraries(tenon-probe PRIVATE tenon_loader)
set_target_properties(tenon-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TENON_PLUGIN_OUTPUT_DIRECTORY}
                      INSTALL_RPATH "$ORIGIN/..")
install(TARGETS tenon-probe DESTINATION lib/tenon)
