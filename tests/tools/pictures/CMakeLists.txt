pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libpng libjpeg)

set(common ${PROJECT_SOURCE_DIR}/tools/common)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/pictures/*.c)
add_library(test_pictures STATIC ${sources} ${common}/failure.c ${common}/pool.c)
target_include_directories(test_pictures PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(test_pictures PUBLIC tenon_sdk PkgConfig::JANSSON PkgConfig::PICTURES)

tenon_add_test(pictures SOURCES picture_test.c LIBRARIES test_pictures)
