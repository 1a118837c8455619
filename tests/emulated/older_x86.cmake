# The release build on processors without AVX, with AVX and no AVX2, and with AVX2 and nothing later.
enable_testing()

set(processors Nehalem SandyBridge Haswell)
set(sets portable portable avx2)
foreach(processor set IN ZIP_LISTS processors sets)
    add_test(NAME ${processor}-models
             COMMAND ${CMAKE_CURRENT_LIST_DIR}/same_answers.sh $<TARGET_FILE:tenon_cli> ${processor} ${set})
endforeach()

add_test(NAME Nehalem-conformance COMMAND qemu-x86_64 -cpu Nehalem $<TARGET_FILE:tenon-conformance>
                                          $<TARGET_FILE:backend-cpu> cpu --described "portable kernels")
