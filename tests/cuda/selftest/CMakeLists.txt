# Tests of the stand-in driver itself. It is never sanitized, so a sanitized build has nothing to add.
if(TENON_SANITIZE)
    return()
endif()
if(NOT TARGET cuda_emulator OR NOT CUDA_EMULATOR_NVCC)
    tenon_skip_test(cuda-emulator "there is no nvcc")
    return()
endif()

function(compile_kernels output source)
    add_custom_command(OUTPUT ${output} DEPENDS ${source} expressions.h
                       COMMAND ${CUDA_EMULATOR_NVCC} ${ARGN} -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
endfunction()

compile_kernels(sound.ptx sound.cu -ptx -arch=compute_90)
compile_kernels(planted.ptx planted.cu -ptx -arch=compute_90)
compile_kernels(images.fatbin images.cu -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
                -gencode arch=compute_80,code=compute_80 -gencode arch=compute_89,code=compute_89)
set(made sound.ptx planted.ptx images.fatbin)

find_path(CUTLASS_INCLUDE cute/atom/mma_traits_sm80.hpp HINTS ENV TENON_INSPECTORS PATH_SUFFIXES include)
find_program(CUTLASS_COMPILER NAMES c++ g++ clang++)
if(CUTLASS_INCLUDE AND CUTLASS_COMPILER)
    add_custom_command(OUTPUT layouts.txt DEPENDS cutlass_layouts.cpp
                       COMMAND ${CUTLASS_COMPILER} -std=c++17 -isystem ${CUTLASS_INCLUDE} -isystem ${CUDA_EMULATOR_INCLUDE}
                               -isystem ${CUDA_EMULATOR_INCLUDE}/cccl -o cutlass-layouts
                               ${CMAKE_CURRENT_SOURCE_DIR}/cutlass_layouts.cpp
                       COMMAND ./cutlass-layouts layouts.txt)
    list(APPEND made layouts.txt)
endif()
add_custom_target(cuda_emulator_inputs DEPENDS ${made})

tenon_add_test(cuda-emulator SOURCES rig.c instructions.c planted.c layouts.c rules.c LIBRARIES cuda_emulator m
               NEEDS cuda_emulator_inputs)
