include(cmake/TenonPlugin.cmake)
tenon_define_sdk(${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})

# Hosts in this tree see links to the host headers alone, so they cannot reach for a plugin header.
set(host_include ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${host_include}/tenon)
file(GLOB host_headers CONFIGURE_DEPENDS include/tenon/*.h)
foreach(header IN LISTS host_headers)
    cmake_path(GET header FILENAME name)
    file(CREATE_LINK ${header} ${host_include}/tenon/${name} SYMBOLIC)
endforeach()

# find_package(tenon): the library, and the SDK as source, with the functions that build plugins from it.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(tenonConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(packaging/tenon.pc.in tenon.pc @ONLY)
install(DIRECTORY include/tenon DESTINATION include COMPONENT dev)
install(DIRECTORY sdk DESTINATION share/tenon COMPONENT dev)
install(DIRECTORY cmake/ DESTINATION lib/cmake/tenon COMPONENT dev)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tenonConfigVersion.cmake DESTINATION lib/cmake/tenon COMPONENT dev)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tenon.pc DESTINATION lib/pkgconfig COMPONENT dev)
install(EXPORT tenon NAMESPACE tenon:: FILE tenonTargets.cmake DESTINATION lib/cmake/tenon COMPONENT dev)
