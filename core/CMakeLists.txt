# A static library for unit tests to link, and the same objects as libtenon.so.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tenon_core STATIC ${sources})
target_include_directories(tenon_core PUBLIC .)
target_compile_definitions(tenon_core PRIVATE TENON_VERSION="${PROJECT_VERSION}")
target_link_libraries(tenon_core PUBLIC tenon_loader PkgConfig::PCRE2 PkgConfig::UTF8PROC)

# These loops have to become vector code, and must round alike on every processor.
file(GLOB arithmetic CONFIGURE_DEPENDS files/quantize/*.c lora/merge.c)
set_source_files_properties(${arithmetic} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-ffp-contract=off")

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/libtenon.map)
add_library(tenon SHARED $<TARGET_OBJECTS:tenon_core>)
add_library(tenon::tenon ALIAS tenon)
target_link_libraries(tenon PRIVATE tenon_loader PkgConfig::PCRE2 PkgConfig::UTF8PROC)
target_link_options(tenon PRIVATE LINKER:--version-script=${version_script} LINKER:--no-undefined)
target_include_directories(tenon INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(tenon PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${version_script})
add_dependencies(tenon tenon-probe)
install(TARGETS tenon EXPORT tenon LIBRARY DESTINATION lib NAMELINK_COMPONENT dev)
