file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tenon_loader STATIC ${sources})
target_include_directories(tenon_loader PUBLIC .)
target_link_libraries(tenon_loader PUBLIC tenon_sdk PkgConfig::JANSSON)
