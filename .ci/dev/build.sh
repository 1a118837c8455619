# shellcheck shell=sh
# Part of ./dev: building and packing.

# build_product [--all]: without it, only the GPU backends that this machine has a driver for.
build_product() {
    need_build_tools
    nvccs=
    vulkan=OFF
    shader_tools=
    if [ $# -gt 0 ]; then
        find_toolkits
    elif has_library libcuda.so.1 && [ -e /dev/nvidiactl ]; then
        nvccs=auto
    fi
    if [ $# -gt 0 ] || { has_library libvulkan.so.1 && [ -d /dev/dri ]; }; then
        need_vulkan_tools
        find_shader_tools
        vulkan=ON
    fi
    build "$root/build" TENON_BUILD_TESTS=OFF "TENON_CUDA_COMPILERS=$nvccs" "TENON_VULKAN=$vulkan" \
        "TENON_VULKAN_TOOLS=$shader_tools"
}

# configure FOLDER NAME=VALUE...: runs CMake unless the folder already has these settings.
configure() {
    folder=$1
    shift
    cache=$folder/CMakeCache.txt
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$project" "$cache" || rm -f "$cache" # the checkout has moved
    current=true
    [ -f "$cache" ] && [ -f "$folder/cmake_install.cmake" ] || current=false
    for setting; do
        grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "$cache" || current=false
        shift
        set -- "$@" "-D$setting"
    done
    $current || CMAKE_GENERATOR=Ninja cmake -S "$project" -B "$folder" --no-warn-unused-cli "$@" </dev/null >/dev/null
}

# Shows the build's output, with its steps on one line of a terminal. The last line is the build's status.
show_build() {
    erase=
    [ ! -t 2 ] || [ "${TERM:-dumb}" = dumb ] || erase=$(printf '\r\033[K')
    status=1
    while IFS= read -r line; do
        case $line in
        'status '*) status=${line#status } ;;
        *'Re-checking globbed directories'* | 'ninja: no work to do.' | *'] Built target '*) ;;
        '['*'] '*) if [ -n "$erase" ]; then printf '%s%.78s' "$erase" "$line"; else printf '%s\n' "$line"; fi ;;
        *) printf '%s%s\n' "$erase" "$line" ;;
        esac
    done
    printf %s "$erase"
    return "$status"
}

# build FOLDER NAME=VALUE...
build() {
    install_missing
    mkdir -p "$1"
    (
        exec 9<"$1"
        flock 9 # two at once would spoil each other's files
        configure "$@"
        { cmake --build "$1" --target "$target" -j "$jobs" </dev/null 2>&1 && echo "status 0"; } | show_build >&2
    )
}

need_packagers() {
    need dpkg-dev command -v dpkg-shlibdeps
    need file command -v file
}

package() {
    need_packagers
    build_product --all
    rm -rf "$root/build/packages"
    cpack --config "$root/build/CPackConfig.cmake" -B "$root/build/packages" >&2
    rm -r "$root/build/packages/_CPack_Packages"
    ls "$root/build/packages/"*
}
