include(program.cmake)

foreach(set avx2 avxvnni avx512 neon dotprod i8mm)
    add_test(NAME cpu-kernels-${set} COMMAND test-cpu-kernels --set ${set})
    set_tests_properties(cpu-kernels-${set} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
