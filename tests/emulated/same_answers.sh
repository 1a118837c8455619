#!/bin/sh
# same_answers.sh TENON PROCESSOR SET: on that emulated processor, tenon picks that set's kernels, and every test model
# answers as it does natively with them.
set -eu

tenon=$1
processor=$2
set=$3

emulated() {
    qemu-x86_64 -cpu "$processor,check=off" "$tenon" "$@"
}

emulated devices | grep "$set kernels"
for model in "$(dirname "$0")"/../models/*/model.gguf; do
    echo "$model"
    set -- run "$model" "Once upon a time" --raw --temp 0 -n 8 -t 2
    wanted=$(TENON_CPU_ISA=$set "$tenon" "$@")
    got=$(emulated "$@")
    if [ "$got" != "$wanted" ]; then
        echo "the answer is \"$got\", not \"$wanted\""
        exit 1
    fi
done
