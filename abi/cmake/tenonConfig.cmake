# find_package(tenon) gives hosts the target tenon::tenon, and plugins tenon_add_arch() and tenon_add_backend().
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/tenonTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TenonPlugin.cmake)

get_filename_component(tenon_prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
if(NOT TARGET tenon_sdk)
    tenon_define_sdk(${tenon_prefix}/include ${tenon_prefix}/share/tenon)
    set_target_properties(tenon_sdk PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Where the installed libtenon.so looks for plugins.
set(TENON_PLUGIN_INSTALL_DIRECTORY ${tenon_prefix}/lib/tenon)
