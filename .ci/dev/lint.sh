# shellcheck shell=sh
# Part of ./dev: the linters and formatters.

# each PATTERN COMMAND...: runs the command on the project's files of that pattern, from the root.
each() (
    cd "$root"
    pattern=$1
    shift
    find . -maxdepth 1 -mindepth 1 -type d ! -name 'build*' ! -name '.*' ! -name shared -print0 |
        xargs -0 -I{} find {} -type f -name "$pattern" -print0 | xargs -0 -r "$@"
)

install_linters() {
    need clang-format command -v clang-format
    from_pip venv "$linters"
}

format() {
    install_linters
    for pattern in '*.[ch]' '*.cu' '*.cuh'; do
        each "$pattern" clang-format -i
    done
    each '*.py' "$venv/bin/ruff" format --quiet
}

check() {
    name=$1
    shift
    echo "dev: $name" >&2
    "$@" || failed="$failed $name;"
}

# The aarch64 kernels are in no x86-64 build, so they get their flags here.
tidy() {
    sources=$(each '*.c' printf '%s\n')
    arm='_(neon|dotprod|i8mm)\.c$'
    set -- clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
    status=0
    echo "$sources" | grep -vE "$arm" | xargs -P "$jobs" -I{} "$@" -p build/test {} || status=1
    for set in neon:armv8-a dotprod:armv8.2-a+dotprod i8mm:armv8.2-a+dotprod+i8mm; do
        echo "$sources" | grep "_${set%:*}\.c$" | xargs -P "$jobs" -I{} "$@" {} -- --target=aarch64-linux-gnu \
            "-march=${set#*:}" -isystem /usr/aarch64-linux-gnu/include -std=c11 -Iplugins/cpu -Iabi -Iabi/include ||
            status=1
    done
    return "$status"
}

lint() {
    need clang-tidy command -v clang-tidy
    need libc6-dev-arm64-cross test -f /usr/aarch64-linux-gnu/include/stdio.h
    need shellcheck command -v shellcheck
    build_tests # clang-tidy reads the compiled shaders
    install_linters
    cd "$root"
    failed=
    for pattern in '*.[ch]' '*.cu' '*.cuh'; do
        check clang-format each "$pattern" clang-format --dry-run --Werror
    done
    check "ruff format" each '*.py' "$venv/bin/ruff" format --quiet --check
    check "ruff check" each '*.py' "$venv/bin/ruff" check --quiet
    check mypy "$venv/bin/python" -m mypy
    # shellcheck disable=SC2046 # the project's own file names
    check shellcheck shellcheck --external-sources --check-sourced dev .ci/run bench/gpu-check $(each '*.sh' echo)
    check clang-tidy tidy
    echo "dev: ${failed:+failed:}${failed:-all checks passed}" >&2
    [ -z "$failed" ]
}
