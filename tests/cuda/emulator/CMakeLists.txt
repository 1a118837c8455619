# The stand-in libcuda.so.1. It also builds by itself, for `./dev cuda-emu`, and needs only a toolkit's cuda.h.
cmake_minimum_required(VERSION 3.21)
if(NOT PROJECT_NAME)
    project(cuda_emulator LANGUAGES C)
    set(emulator_folder ${PROJECT_BINARY_DIR})
else()
    set(emulator_folder ${PROJECT_BINARY_DIR}/tests/cuda-emu)
endif()

find_program(CUDA_EMULATOR_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
file(REAL_PATH ${CUDA_EMULATOR_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH toolkit_bin)
find_path(CUDA_EMULATOR_INCLUDE cuda.h HINTS ${toolkit_bin}/.. ${CUDA_EMULATOR_TOOLKIT}
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(NOT CUDA_EMULATOR_INCLUDE)
    message(STATUS "No cuda.h: the stand-in CUDA driver is not built")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(cuda_emulator SHARED ${sources})
target_include_directories(cuda_emulator PRIVATE .)
target_include_directories(cuda_emulator SYSTEM PUBLIC ${CUDA_EMULATOR_INCLUDE})
target_compile_definitions(cuda_emulator PRIVATE _GNU_SOURCE)
target_link_libraries(cuda_emulator PRIVATE m pthread ${CMAKE_DL_LIBS})
set_target_properties(cuda_emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_STANDARD 11 C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${emulator_folder})

# Every kernel under test runs through it, so it is optimised for this machine even where the rest is sanitized.
target_compile_options(cuda_emulator PRIVATE -O2 -g1 -march=native -fopenmp-simd -fno-sanitize=all -fno-math-errno
                       -fno-trapping-math -frounding-math -ffp-contract=off -fno-strict-aliasing)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(cuda_emulator PRIVATE -mprefer-vector-width=512)
endif()
target_link_options(cuda_emulator PRIVATE -fno-sanitize=all LINKER:-Bsymbolic LINKER:-z,nodelete)
