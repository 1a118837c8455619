# Everything but the entry is a static library, so that tests and benchmarks can reach the kernels.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/plugin.c)

# Only these files may use AVX2, and only a processor that has it ever calls into them.
file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mf16c")
elseif(avx2_sources)
    list(REMOVE_ITEM sources ${avx2_sources})
endif()

add_library(cpu_kernels STATIC ${sources})
target_include_directories(cpu_kernels PUBLIC .)
target_link_libraries(cpu_kernels PUBLIC tenon_sdk)

# Without contraction, a product is fused with a sum only where a kernel says so.
target_compile_options(cpu_kernels PRIVATE -O3 -ffp-contract=off -fno-math-errno)

tenon_add_backend(cpu SERVES cpu SOURCES plugin.c)
target_link_libraries(backend-cpu PRIVATE cpu_kernels)
