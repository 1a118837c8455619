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
