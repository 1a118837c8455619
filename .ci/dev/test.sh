# shellcheck shell=sh
# Part of ./dev: the tests, the emulator and the fuzzers.

# Three builds, and one list of tests for them all.
build_emulated() {
    if [ "$(uname -m)" != x86_64 ]; then
        echo "dev: the emulated checks run on x86-64" >&2
        exit 1
    fi
    need_build_tools
    need python3 command -v python3
    need qemu-user command -v qemu-aarch64
    need gcc-aarch64-linux-gnu command -v aarch64-linux-gnu-gcc
    need libc6-dev-arm64-cross test -f /usr/aarch64-linux-gnu/include/stdio.h
    build "$1/aarch64" TENON_WERROR=ON TENON_EMULATED=aarch64 "CMAKE_TOOLCHAIN_FILE=$root/tests/emulated/aarch64.cmake"
    build "$1/avxvnni" TENON_WERROR=ON TENON_EMULATED=avxvnni
    build "$1/x86-64" TENON_WERROR=ON TENON_EMULATED=x86-64
    echo 'subdirs(aarch64 avxvnni x86-64)' >"$1/CTestTestfile.cmake"
}

build_tests() {
    need_test_tools
    find_toolkits
    find_shader_tools
    if from_conda inspectors cuda-cuobjdump=13.0 cuda-nvdisasm=13.0 cutlass mesa-lavapipe; then
        export PATH="$PATH:$prefix/bin" TENON_INSPECTORS="$prefix"
    fi
    if from_conda peers 'ollama=0.24.*=cpu*'; then PATH=$PATH:$prefix/bin; fi
    PATH=$PATH:/usr/sbin
    need haproxy command -v haproxy
    need chromium command -v chromium
    need abigail-tools command -v abidiff
    need gcc-aarch64-linux-gnu command -v aarch64-linux-gnu-gcc
    need gcc-x86-64-linux-gnu command -v x86_64-linux-gnu-gcc
    clients_pytest=
    if from_pip clients "$clients"; then clients_pytest=$venv/bin/pytest; fi
    build "$root/build/test" TENON_BUILD_TESTS=ON TENON_WERROR=ON "TENON_CUDA_COMPILERS=$nvccs" \
        "TENON_VULKAN_TOOLS=$shader_tools" "TENON_CLIENTS_PYTEST=$clients_pytest"
}

build_for_coverage() {
    need_test_tools
    need gcovr command -v gcovr
    build "$1" TENON_BUILD_TESTS=ON TENON_COVERAGE=ON TENON_CUDA_COMPILERS= TENON_VULKAN=OFF
    find "$1" -name '*.gcda' -delete
    export GCOV_ERROR_FILE=/dev/null # one test limits the size of files, and then reads the command's messages
}

need_package_checkers() {
    need_packagers
    for package in git zsh fish; do need "$package" command -v "$package"; done
    need man-db command -v man
    need python3-venv python3 -c 'import ensurepip'
}

# build_sanitized FOLDER SANITIZERS: they see only the host's side of a GPU backend, which one target shows.
build_sanitized() {
    need_test_tools
    build "$1" TENON_BUILD_TESTS=ON TENON_WERROR=ON "TENON_SANITIZE=$2" TENON_CUDA_TARGETS=80
}

run_tests() {
    kind="test"
    launcher="env"
    case ${1-} in --sanitize | --races | --coverage | --packages | --emulated) kind=${1#--} && shift ;; esac
    folder=$root/build/$kind
    case $kind in
    test) build_tests ;;
    packages)
        folder=$root/build/test
        need_package_checkers
        build_tests
        set -- -C packages -L packages "$@"
        ;;
    sanitize) build_sanitized "$folder" address,undefined ;;
    races)
        target=threaded_tests
        build_sanitized "$folder" thread
        # An older ThreadSanitizer cannot start where addresses have 32 random bits. A container may forbid setarch.
        if setarch -R true 2>/dev/null; then launcher="setarch -R"; fi
        set -- -L threads "$@"
        ;;
    coverage)
        build_for_coverage "$folder"
        set -- -E '^(docs-|abi-guard|conformance)' "$@"
        ;;
    emulated) build_emulated "$folder" ;;
    esac

    rm -f "$folder/results.xml"
    status=0
    # With "tap:-", Criterion would hide what the sanitizers report.
    CRITERION_OUTPUTS=tap:/dev/stdout $launcher ctest --test-dir "$folder" -j "$jobs" --timeout 900 \
        --output-on-failure --no-tests=error --output-junit results.xml --test-output-size-passed 100000000 \
        --test-output-size-failed 100000000 "$@" || status=1
    if [ "$kind" = coverage ]; then
        gcovr --root "$root" --filter "$root/core/" --filter "$root/loader/" -j "$jobs" --fail-under-line 90 \
            --print-summary --output "$folder/coverage.txt" "$folder/core" "$folder/loader" || status=1
    fi
    python3 "$root/tests/support/tally.py" "$folder/results.xml" && return "$status"
}

# cuda_emu DRIVER SM COMMAND...
cuda_emu() {
    folder=$root/build/cuda-emu
    need build-essential command -v "${CC:-cc}"
    need cmake command -v cmake
    need ninja-build command -v ninja
    for toolkit in "$root"/build/toolkits/cuda-*; do PATH=$PATH:$toolkit/bin; done
    project=$root/tests/cuda/emulator
    build "$folder"
    if [ ! -f "$folder/libcuda.so.1" ]; then
        echo "dev: the emulator needs a CUDA toolkit's cuda.h; put nvcc on the PATH" >&2
        rm -r "$folder"
        exit 1
    fi
    export CUDA_EMU_DRIVER="$1" CUDA_EMU_SM="$2" LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    shift 2
    exec "$@"
}

# fuzz [SECONDS] [TARGET...]: the inputs that it learns stay in build/fuzz/corpus for the next time.
fuzz() {
    folder=$root/build/fuzz
    seconds=300
    case ${1-} in [0-9]*) seconds=$1 && shift ;; esac
    [ $# -gt 0 ] || set -- gguf safetensors adapter importance manifest sequence tokenizer template grammar schema
    need_test_tools
    need clang command -v clang
    need libclang-rt-dev sh -c "ls \"\$(clang -print-runtime-dir)\"/libclang_rt.fuzzer*"
    target=tenon-fuzz
    # Clang leaves the sanitizers' symbols for the program to give its plugins, and lacks GCC's macro for ASan.
    CC=clang build "$folder" TENON_BUILD_TESTS=ON TENON_FUZZ=ON TENON_CUDA_COMPILERS= TENON_SANITIZE=address,undefined \
        "CMAKE_C_FLAGS=-fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__" CMAKE_C_STANDARD_LIBRARIES=-Wl,-z,undefs
    python3 -B "$root/tests/fuzz/seeds.py" "$folder/corpus"
    for name; do
        "$folder/tests/bin/tenon-fuzz" "--$name" "$folder/corpus/$name" "-dict=$folder/corpus/$name.dict" \
            "-max_total_time=$seconds" -timeout=60 -print_final_stats=1 "-artifact_prefix=$folder/$name-"
    done
}
