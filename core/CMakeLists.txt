# Everything behind the exported functions, as a static library that unit tests link too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS engine/*.c files/*.c graph/*.c state/*.c text/*.c)
add_library(tenon_core STATIC ${sources})
target_include_directories(tenon_core PUBLIC .)
target_link_libraries(tenon_core PUBLIC tenon_loader PkgConfig::PCRE2 PkgConfig::UTF8PROC)
