# Each architecture is its names (dialects and text), its forward pass, and the parser of its replies.
function(add_bundled_arch name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    tenon_add_arch(${name} SERVES ${ARGN} SOURCES ${sources})
    install(TARGETS arch-${name} DESTINATION lib/tenon)
endfunction()

add_bundled_arch(llama llama mistral mixtral)
add_bundled_arch(qwen3 qwen3 qwen3moe qwen3_moe)
add_bundled_arch(qwen35moe qwen35 qwen35moe qwen3_5 qwen3_5_text qwen3_5_moe qwen3_5_moe_text)
add_bundled_arch(gemma4 gemma4 gemma4_text gemma4-assistant gemma4_assistant gemma4_mtp)
add_bundled_arch(gptoss gpt-oss gptoss gpt_oss)

add_custom_target(bundled_plugins)
add_dependencies(bundled_plugins backend-cpu arch-llama arch-qwen3 arch-qwen35moe arch-gemma4 arch-gptoss)
