# tenon_add_arch(NAME SERVES name... SOURCES file... [VERSION v] [LEAST_ABI n] [OUTPUT_DIRECTORY dir])
# tenon_add_backend(NAME SERVES family... SOURCES file... [PRIORITY n] [DETAILS key=value...] [the same options])
#
# Each makes the target and the file arch-NAME.so or backend-NAME.so, with its manifest, the SDK compiled in, and
# one exported symbol. <tenon/plugin/plugin.h> explains the manifest.

# The static library tenon_sdk, from the sources in SDK_PARENT/sdk.
function(tenon_define_sdk include_directory sdk_parent)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${sdk_parent}/sdk/*.c)
    add_library(tenon_sdk STATIC ${sources})
    target_include_directories(tenon_sdk PUBLIC ${include_directory} ${sdk_parent})
    set_source_files_properties(${sdk_parent}/sdk/types/plain.c ${sdk_parent}/sdk/types/finite.c
                                PROPERTIES COMPILE_OPTIONS -O3) # for vector code
    target_compile_features(tenon_sdk PUBLIC c_std_11)
    target_compile_definitions(tenon_sdk PRIVATE _GNU_SOURCE)
    target_link_libraries(tenon_sdk PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(tenon_sdk PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()

function(tenon_add_plugin kind name)
    cmake_parse_arguments(PARSE_ARGV 2 plugin "" "VERSION;LEAST_ABI;PRIORITY;OUTPUT_DIRECTORY" "SERVES;SOURCES;DETAILS")
    if(plugin_UNPARSED_ARGUMENTS OR NOT plugin_SERVES OR NOT plugin_SOURCES)
        message(FATAL_ERROR "usage: tenon_add_${kind}(${name} SERVES name... SOURCES file...)")
    endif()
    if(NOT DEFINED plugin_VERSION)
        set(plugin_VERSION ${PROJECT_VERSION})
    endif()
    if(NOT DEFINED plugin_LEAST_ABI)
        set(plugin_LEAST_ABI TENON_ABI_REVISION)
    endif()
    if(NOT DEFINED plugin_PRIORITY)
        set(plugin_PRIORITY 0)
    endif()
    if(NOT DEFINED plugin_OUTPUT_DIRECTORY)
        set(plugin_OUTPUT_DIRECTORY ${TENON_PLUGIN_OUTPUT_DIRECTORY})
    endif()
    list(JOIN plugin_SERVES "," serves)
    list(TRANSFORM plugin_DETAILS APPEND "\\n")
    list(JOIN plugin_DETAILS "" details)

    set(target ${kind}-${name})
    set(manifest ${CMAKE_CURRENT_BINARY_DIR}/${target}-manifest.c)
    set(version_script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/manifest.c.in ${manifest} @ONLY)

    add_library(${target} MODULE ${plugin_SOURCES} ${manifest})
    target_link_libraries(${target} PRIVATE tenon_sdk)
    target_link_options(${target} PRIVATE LINKER:--version-script=${version_script} LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden LINK_DEPENDS ${version_script}
                          LIBRARY_OUTPUT_DIRECTORY "${plugin_OUTPUT_DIRECTORY}")
endfunction()

function(tenon_add_arch name)
    tenon_add_plugin(arch ${name} ${ARGN})
endfunction()

function(tenon_add_backend name)
    tenon_add_plugin(backend ${name} ${ARGN})
endfunction()
