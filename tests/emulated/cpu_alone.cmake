# The CPU backend and its two checkers, which need only the C library, so that a bare cross compiler builds them. They
# are plain programs: Criterion's workers would start afresh outside the emulator. Nothing here may be skipped.
include(abi/cmake/TenonPlugin.cmake)
tenon_define_sdk(${PROJECT_SOURCE_DIR}/abi/include ${PROJECT_SOURCE_DIR}/abi)
add_subdirectory(plugins/cpu)
include(tests/conformance/program.cmake)
include(tests/plugins/cpu/kernels/program.cmake)
enable_testing()

# check_set(SET CASES COMMAND...): the command runs a program on a processor whose best set that is. Emulation is slow,
# so a set that brings only matrix products is checked on the cases with "matmul" in their names.
function(check_set set cases)
    add_test(NAME ${set}-kernels COMMAND ${ARGN} $<TARGET_FILE:test-cpu-kernels> --set ${set} "${cases}")
    add_test(NAME ${set}-conformance COMMAND ${ARGN} $<TARGET_FILE:tenon-conformance> $<TARGET_FILE:backend-cpu> cpu
                                             --described "${set} kernels" --only "${cases}")
endfunction()

if(TENON_EMULATED STREQUAL "aarch64")
    # Each processor lacks the next set, so an instruction in the wrong file traps.
    set(qemu qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu)
    check_set(neon "" ${qemu} cortex-a53)
    check_set(dotprod matmul ${qemu} neoverse-n1)
    check_set(i8mm matmul ${qemu} max,pauth=off)
else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS plugins/cpu/*_avxvnni.c)
    set_property(SOURCE ${sources} plugins/cpu/isa.c TARGET_DIRECTORY cpu_kernels APPEND PROPERTY COMPILE_OPTIONS
                 -mno-avxvnni -include ${CMAKE_CURRENT_LIST_DIR}/avxvnni_stand_in.h)
    check_set(avxvnni matmul ${CMAKE_COMMAND} -E env TENON_CPU_ISA=avxvnni)
endif()
