# shellcheck shell=sh
# Part of ./dev: finding and installing what is missing.

# need PACKAGE CHECK...: notes the Debian package unless the check succeeds.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 </dev/null || missing="$missing $package"
}

has_certificates() {
    ! command -v apt-get || [ -s /etc/ssl/certs/ca-certificates.crt ]
}

need_build_tools() {
    need build-essential command -v "${CC:-cc}"
    need cmake command -v cmake
    need ninja-build command -v ninja
    need pkg-config command -v pkg-config
    need libjansson-dev pkg-config --exists jansson
    need libpcre2-dev pkg-config --exists libpcre2-8
    need libutf8proc-dev pkg-config --exists libutf8proc
    need libcurl4-openssl-dev pkg-config --exists libcurl
    need libssl-dev pkg-config --exists libcrypto
    need libedit-dev pkg-config --exists libedit
    need libmicrohttpd-dev pkg-config --exists libmicrohttpd
    need libpng-dev pkg-config --exists libpng
    need libjpeg-dev pkg-config --exists libjpeg
    need ca-certificates has_certificates
}

need_test_tools() {
    need_build_tools
    need libcriterion-dev pkg-config --exists criterion
    need python3-pytest sh -c 'command -v pytest-3 || command -v pytest'
    need python3-jsonschema /usr/bin/python3 -c 'import jsonschema'
    need openssl command -v openssl
    need make command -v make
    need_vulkan_tools
    need mesa-vulkan-drivers sh -c 'ls /usr/share/vulkan/icd.d/lvp_icd*'
    need vulkan-validationlayers test -f /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
    need chromium-common test -f /usr/lib/chromium/vk_swiftshader_icd.json
    need libzstd1 has_library libzstd.so.1
    need liblz4-1 has_library liblz4.so.1
}

install_missing() {
    [ -n "$missing" ] || return 0
    echo "dev: missing:$missing" >&2
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if ! command -v apt-get >/dev/null || ! command -v "${sudo:-true}" >/dev/null; then
        echo "dev: cannot install without apt-get and root or sudo. Install these (Debian's names), then try again." >&2
        exit 1
    fi
    echo "dev: installing with ${sudo:+sudo }apt-get" >&2
    apt="$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3"
    $apt update </dev/null >&2 || echo "dev: going on with the package lists as they are" >&2
    # shellcheck disable=SC2086 # a list of words
    $apt install -y --no-install-recommends $missing </dev/null >/dev/null || exit
    missing=
}

# from_conda NAME PACKAGE...: installs into build/toolkits/NAME, if there is micromamba to do it.
from_conda() {
    prefix=$root/build/toolkits/$1
    shift
    [ ! -f "$prefix/complete" ] || return 0
    # It cannot download without them.
    if command -v micromamba >/dev/null && ! has_certificates >/dev/null; then install_missing; fi
    if command -v micromamba >/dev/null && micromamba create -y -q -p "$prefix" -c conda-forge "$@" </dev/null >&2; then
        touch "$prefix/complete"
    else
        echo "dev: going on without $1, which micromamba would install" >&2
        return 1
    fi
}

# from_pip NAME PACKAGES: installs into build/NAME, and sets venv to that.
from_pip() {
    venv=$root/build/$1
    need python3-venv python3 -c 'import ensurepip'
    install_missing
    [ "$(cat "$venv/versions" 2>/dev/null)" != "$root $2" ] || return 0
    echo "dev: installing $2 into build/$1" >&2
    # shellcheck disable=SC2086 # a list of words
    python3 -m venv --clear "$venv" >&2 && "$venv/bin/python" -m pip install --quiet $2 >&2 &&
        echo "$root $2" >"$venv/versions"
}

# Sets nvccs to the compilers of CUDA 12 and 13: the machine's own, and conda-forge's for what it lacks.
find_toolkits() {
    nvccs=$(command -v nvcc || command -v /usr/local/cuda/bin/nvcc || true)
    own=$("${nvccs:-true}" --version)
    case $(uname -m) in aarch64) platform=linux-aarch64 ;; *) platform=linux-64 ;; esac
    for version in 13.0 12.9; do
        case $own in *"release ${version%.*}."*) continue ;; esac
        from_conda "cuda-$version" "cuda-nvcc-tools=$version" "cuda-nvcc-dev_$platform=$version" \
            "cuda-cudart-dev_$platform=$version" || continue
        nvccs="${nvccs:+$nvccs;}$prefix/bin/nvcc"
        PATH=$PATH:$prefix/bin
    done
}

# Debian's glslc and headers predate cooperative matrices.
find_shader_tools() {
    shader_tools=
    if from_conda shaders shaderc libvulkan-headers; then shader_tools=$prefix; fi
}

has_library() {
    PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -q "$1"
}

need_vulkan_tools() {
    need glslc command -v glslc
    need libvulkan-dev pkg-config --exists vulkan
}
