# shellcheck shell=sh disable=SC2154 # ./dev sets root, and checkout.py sets tested
# Replaces the functions of ./dev that install and compile. A build folder is filled from the tested build.

install_missing() { :; }
from_conda() { false; }
from_pip() { false; }

build() {
    case $1 in
    "$root/build")
        mkdir -p "$1"
        cp -a "$tested/bin" "$tested/lib" "$tested/cmake_install.cmake" "$tested/CPackConfig.cmake" "$1"
        case $* in *TENON_VULKAN=ON*) find "$tested/tests" -path '*/gpu-plugins/*.so' -exec cp {} "$1/lib/tenon" \; ;; esac
        ;;
    "$root/build/test") # of its tests only one, or they would run themselves
        mkdir -p "$1/tests"
        ln -sfn "$tested/tests/bin" "$1/tests/bin"
        echo "add_test(bench-engine tests/bin/bench-engine \"$root/tests/models/llama/model.gguf\" 50)" \
            >"$1/CTestTestfile.cmake"
        ;;
    "$root/build/cuda-emu") ln -sfn "$tested/tests/cuda-emu" "$1" ;;
    *) echo "nothing stands in for $1" >&2 && return 1 ;;
    esac
}
