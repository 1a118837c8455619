# Everything but the entry is a static library, so that tests and benchmarks can reach the kernels.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/plugin.c)

# Only the files named *_SET.c may use an instruction set, and only a processor that has it ever calls into them.
function(compile_for set processors)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS *_${set}.c)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(${processors})$")
        set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS "${ARGN}")
    else()
        list(REMOVE_ITEM sources ${files})
        set(sources ${sources} PARENT_SCOPE)
    endif()
endfunction()

set(x86 "x86_64|AMD64|amd64")
set(avx2 -mavx2 -mfma -mf16c)
compile_for(avx2 ${x86} ${avx2})
compile_for(avxvnni ${x86} ${avx2} -mavxvnni)
compile_for(avx512 ${x86} ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)

set(arm "aarch64|arm64")
compile_for(neon ${arm})
compile_for(dotprod ${arm} -march=armv8.2-a+dotprod)
compile_for(i8mm ${arm} -march=armv8.2-a+dotprod+i8mm)

add_library(cpu_kernels STATIC ${sources})
target_include_directories(cpu_kernels PUBLIC .)
target_link_libraries(cpu_kernels PUBLIC tenon_sdk)

# Without contraction, a product is fused with a sum only where a kernel says so.
target_compile_options(cpu_kernels PRIVATE -O3 -ffp-contract=off -fno-math-errno)

tenon_add_backend(cpu SERVES cpu SOURCES plugin.c)
target_link_libraries(backend-cpu PRIVATE cpu_kernels)
