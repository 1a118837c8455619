# Real libraries, each with one quirk. The tests copy those that they want into folders of their own.
set(fakes_folder ${PROJECT_BINARY_DIR}/tests/fakes)
set(fakes "")

# add_fake(KIND NAME SERVES name... [PRIORITY n] [LEAST_ABI n] [SOURCE name] [DEFINES macro...])
function(add_fake kind name)
    cmake_parse_arguments(PARSE_ARGV 2 fake "" "SOURCE" "DEFINES")
    if(NOT fake_SOURCE)
        set(fake_SOURCE ${kind})
    endif()
    tenon_add_plugin(${kind} fake-${name} ${fake_UNPARSED_ARGUMENTS} SOURCES fakes/${fake_SOURCE}.c VERSION 1.2
                     OUTPUT_DIRECTORY ${fakes_folder})
    target_compile_definitions(${kind}-fake-${name} PRIVATE ${fake_DEFINES})
    set(fakes ${fakes} ${kind}-fake-${name} PARENT_SCOPE)
endfunction()

add_fake(arch good SERVES quokka numbat)
add_fake(arch wombat SERVES wombat DEFINES TOKENIZER)
add_fake(arch newer SERVES quokka DEFINES TAIL=0)
add_fake(arch needy SERVES quokka DEFINES TAIL=1)
add_fake(arch short SERVES quokka DEFINES SHORT)
add_fake(arch silent SERVES quokka DEFINES NO_EXPORT)
add_fake(arch crashing SERVES quokka DEFINES CRASH)
add_fake(arch unlinked SERVES quokka)

add_fake(backend plain SERVES plain DEFINES FAMILY="plain" DEVICES=1)
add_fake(backend fast SERVES fast PRIORITY 10 DEFINES FAMILY="fast" DEVICES=2)
add_fake(backend older SERVES fast PRIORITY 5 DEFINES FAMILY="fast" DEVICES=3 OLDER)
add_fake(backend driverless SERVES gone PRIORITY 20 DEFINES FAMILY="gone" DEVICES=0)
add_fake(backend soft SERVES soft PRIORITY 30 DEFINES FAMILY="soft" DEVICES=1 FLAGS=TENON_DEVICE_BY_NAME)
add_fake(backend NEW SERVES gpu PRIORITY 200 SOURCE gpu DEFINES NAME="NEW" FAMILY="gpu" RANKS=9,1)
add_fake(backend OLD SERVES gpu PRIORITY 200 SOURCE gpu DEFINES NAME="OLD" FAMILY="gpu" RANKS=5,5)
add_fake(backend ANY SERVES other PRIORITY 100 SOURCE gpu DEFINES NAME="ANY" FAMILY="other" RANKS=99,99)

# A library with no manifest. With no search path, it is also the library that arch-fake-unlinked misses.
add_library(fake-library SHARED fakes/library.c)
target_link_libraries(fake-library PRIVATE tenon_sdk)
set_target_properties(fake-library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${fakes_folder})
target_link_libraries(arch-fake-unlinked PRIVATE -Wl,--no-as-needed fake-library)
set_target_properties(arch-fake-unlinked PROPERTIES SKIP_BUILD_RPATH ON)

tenon_add_test(plugins SOURCES arch_test.c devices_test.c fakes.c manifest_test.c probe_test.c search_test.c
               LIBRARIES tenon_loader NEEDS ${fakes} fake-library tenon-probe)
