# The conformance suite on emulated and software GPUs. Compiling every shader in software takes minutes, so most of
# Vulkan's runs are samples unless ctest is given -C thorough.
set(plugins ${PROJECT_BINARY_DIR}/tests/gpu-plugins)

# conform(NAME BACKEND [THOROUGH] ENVIRONMENT variable=value... OPTIONS option...)
function(conform name backend)
    cmake_parse_arguments(PARSE_ARGV 2 run "THOROUGH" "" "ENVIRONMENT;OPTIONS")
    if(run_THOROUGH)
        set(when CONFIGURATIONS thorough)
    endif()
    add_test(NAME conformance-${name} ${when} COMMAND tenon-conformance ${plugins}/backend-${backend}.so ${run_OPTIONS})
    set_tests_properties(conformance-${name} PROPERTIES COST 100 FAIL_REGULAR_EXPRESSION "cuda-emu:;Validation (Error|Warning)"
                         ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR};${run_ENVIRONMENT}")
endfunction()

function(conform_cuda toolkit sm)
    if(NOT TARGET backend-cuda${toolkit} OR NOT TARGET cuda_emulator)
        tenon_skip_test(conformance-cuda${toolkit}-sm${sm} "there is no CUDA ${toolkit}")
        return()
    endif()
    conform(cuda${toolkit}-sm${sm} cuda${toolkit} ${ARGN}
            ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/cuda-emu CUDA_EMU_SM=${sm} CUDA_EMU_MULTIPROCESSORS=16)
endfunction()

conform_cuda(13 80)
if(NOT TENON_CUDA_TARGETS)
    conform_cuda(12 61)
    conform_cuda(12 75)
    conform_cuda(12 80 THOROUGH)
    conform_cuda(12 90 THOROUGH)
    conform_cuda(13 75 THOROUGH)
    conform_cuda(13 90)
endif()

set(icd lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json)
find_file(LAVAPIPE ${icd} PATHS /usr/share/vulkan/icd.d NO_DEFAULT_PATH)
find_file(NEWER_LAVAPIPE ${icd} PATHS ENV TENON_INSPECTORS PATH_SUFFIXES share/vulkan/icd.d NO_DEFAULT_PATH)
find_file(SWIFTSHADER vk_swiftshader_icd.json PATHS /usr/lib/chromium NO_DEFAULT_PATH)
set(validated VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)

# conform_vulkan(NAME DRIVER DESCRIBED SAMPLE option... ENVIRONMENT variable=value...)
function(conform_vulkan name driver described)
    cmake_parse_arguments(PARSE_ARGV 3 run "" "" "SAMPLE;ENVIRONMENT")
    if(NOT TARGET backend-vulkan OR NOT driver)
        tenon_skip_test(conformance-${name} "the backend or its software device is missing")
        return()
    endif()
    set(environment ENVIRONMENT VK_ICD_FILENAMES=${driver} ${run_ENVIRONMENT})
    conform(${name}-sample vulkan ${environment} OPTIONS --described ${described} ${run_SAMPLE})
    conform(${name} vulkan THOROUGH ${environment} OPTIONS --described ${described})
endfunction()

# The drivers leak, so under the sanitizers only the models' tests use Vulkan, and without the leak check.
if(TENON_SANITIZE)
    return()
endif()
conform_vulkan(vulkan-8 ${LAVAPIPE} "subgroups of 8" SAMPLE --only Q4_K
               ENVIRONMENT ${validated} LP_NATIVE_VECTOR_WIDTH=256)
conform_vulkan(vulkan-4 ${LAVAPIPE} "subgroups of 4" SAMPLE --only "three transformer"
               ENVIRONMENT ${validated} LP_NATIVE_VECTOR_WIDTH=128)
conform_vulkan(vulkan-16 ${LAVAPIPE} "subgroups of 16" SAMPLE --only "three transformer"
               ENVIRONMENT ${validated} LP_NATIVE_VECTOR_WIDTH=512)
conform_vulkan(vulkan-swiftshader ${SWIFTSHADER} SwiftShader SAMPLE --only Q4_0 ENVIRONMENT ${validated})

# Debian's validation layers predate cooperative matrices.
if(TARGET backend-vulkan)
    get_target_property(definitions backend-vulkan COMPILE_DEFINITIONS)
endif()
if("HAS_COOPERATIVE_SHADER" IN_LIST definitions)
    conform_vulkan(vulkan-matrices ${NEWER_LAVAPIPE} "cooperative matrices" SAMPLE --only "matmul of a prompt"
                   ENVIRONMENT TENON_VULKAN_MATRICES=1)
else()
    tenon_skip_test(conformance-vulkan-matrices "this glslc has no cooperative matrices")
endif()
