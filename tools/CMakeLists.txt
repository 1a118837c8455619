# The command is an ordinary host: it sees the library through the host headers alone.
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libpng libjpeg)
pkg_check_modules(HTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)

# The page's files become lists of bytes.
file(GLOB page_files CONFIGURE_DEPENDS server/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file IN LISTS page_files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/page/${name}.inc CONTENT ${bytes})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tenon_cli ${sources})
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
target_include_directories(tenon_cli PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenon_cli PRIVATE tenon PkgConfig::JANSSON PkgConfig::CURL PkgConfig::CRYPTO PkgConfig::EDIT m)
target_link_libraries(tenon_cli PRIVATE PkgConfig::PICTURES PkgConfig::HTTPD Threads::Threads)
install(TARGETS tenon_cli DESTINATION bin)
