cmake_minimum_required(VERSION 3.21)
project(gpt2 VERSION 1.0.0 LANGUAGES C)

find_package(tenon REQUIRED)
tenon_add_arch(gpt2 SERVES gpt2 SOURCES names.c layer_norm.c forward.c)

# A plugin needs only one of a lowering and a kernel. This shows the kernel at work.
option(GPT2_KERNEL_ONLY "Offer no lowering for layer normalisation" OFF)
if(GPT2_KERNEL_ONLY)
    target_compile_definitions(arch-gpt2 PRIVATE KERNEL_ONLY)
endif()

install(TARGETS arch-gpt2 DESTINATION ${TENON_PLUGIN_INSTALL_DIRECTORY})
