option(TENON_FUZZ "Link the fuzz targets with libFuzzer, which needs Clang; see ./dev fuzz" OFF)

# One program holds every target. Without libFuzzer it replays the seeds and the kept findings.
add_executable(tenon-fuzz grammar_targets.c harness.c heap_files.c model_targets.c text_targets.c)
target_include_directories(tenon-fuzz PRIVATE ..)
target_link_libraries(tenon-fuzz PRIVATE tenon_core)
target_compile_definitions(tenon-fuzz PRIVATE MODELS="${PROJECT_SOURCE_DIR}/tests/models"
                           PLUGINS="${TENON_PLUGIN_OUTPUT_DIRECTORY}")
target_link_options(tenon-fuzz PRIVATE LINKER:--wrap=tenon_map_file LINKER:--wrap=tenon_unmap_file
                    LINKER:--wrap=tenon_mapping_release)
set_target_properties(tenon-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(tenon-fuzz backend-cpu arch-llama arch-qwen3 arch-qwen35moe arch-gemma4 arch-gptoss)
if(TENON_FUZZ)
    target_sources(tenon-fuzz PRIVATE fuzzer.c mutators.c)
    target_link_options(tenon-fuzz PRIVATE -fsanitize=fuzzer -rdynamic)
    return()
endif()
target_sources(tenon-fuzz PRIVATE replay.c)

# Compiled here too, so that they cannot rot.
add_library(fuzz_mutators OBJECT fuzzer.c mutators.c)
target_include_directories(fuzz_mutators PRIVATE ..)
target_link_libraries(fuzz_mutators PRIVATE tenon_core)

tenon_add_script(fuzz-replay ${CMAKE_CURRENT_SOURCE_DIR}/test_replay.py)
