if(NOT TARGET tenon-conformance)
    include(program.cmake)
endif()

# A processor that lacks an instruction set would run a lower one, so the program is told which to expect.
foreach(isa portable avx2 avxvnni avx512 neon dotprod i8mm)
    add_test(NAME conformance-cpu-${isa}
             COMMAND tenon-conformance $<TARGET_FILE:backend-cpu> cpu --described "${isa} kernels")
    set_tests_properties(conformance-cpu-${isa} PROPERTIES ENVIRONMENT TENON_CPU_ISA=${isa} SKIP_RETURN_CODE 77)
endforeach()

# The CPU backend with bugs planted in it, each of which the suite must find.
tenon_add_backend(planted SERVES cpu SOURCES planted/bugs.c ${PROJECT_SOURCE_DIR}/plugins/cpu/plugin.c
                  OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(backend-planted PRIVATE cpu_kernels)
target_link_options(backend-planted PRIVATE LINKER:--wrap=program_run,--wrap=state_export_unit,--wrap=state_import_unit)

function(expect_finding bug cases finding)
    add_test(NAME conformance-finds-${bug} COMMAND tenon-conformance $<TARGET_FILE:backend-planted> --only ${cases})
    set_tests_properties(conformance-finds-${bug} PROPERTIES ENVIRONMENT PLANTED_BUG=${bug}
                         PASS_REGULAR_EXPRESSION "${finding}.* passed, [1-9][0-9]* failed")
endfunction()

expect_finding(narrow-window "window 33" ", not ")
expect_finding(no-epsilon rms_norm ", not ")
expect_finding(changed-import silu "changed an import")
expect_finding(stray-write softcap "outside")
expect_finding(silent-id stray "no failure")
expect_finding(thread-count scale "threads")
expect_finding(private-layout "delta_rule of" "in the plain layout")
expect_finding(lopsided-import forked "give back what was imported")
expect_finding(spoilt-slot "causal_conv of" "not to write")
