# The command is an ordinary host: it sees the library through the host headers alone.
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libpng libjpeg)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c common/*.c hub/*.c)
add_executable(tenon_cli ${sources})
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
target_include_directories(tenon_cli PRIVATE .)
target_link_libraries(tenon_cli PRIVATE tenon PkgConfig::JANSSON PkgConfig::CURL PkgConfig::CRYPTO PkgConfig::EDIT m)
target_link_libraries(tenon_cli PRIVATE PkgConfig::PICTURES)
install(TARGETS tenon_cli DESTINATION bin)
