# shellcheck shell=bash
# What the scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
max_exponent=$(sed -n 's/^#define MAX_EXPONENT \([0-9]*\)U/\1/p' "$root/src/math/exponent.h")

usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
    exit 2
}

# The largest prime that llcl takes and that is at most N.
prime_up_to() {
    local n=$(($1 < max_exponent ? $1 : max_exponent))
    until [[ $(factor "$n") == "$n: $n" ]]; do n=$((n - 1)); done
    echo "$n"
}

# Prints "length fused-bits clfft-bits no-fp64-bits" for each row of the table of safe bits per word.
length_table() {
    sed -n '/^{/{s/[{},]//g;p}' "$root/src/engine/safe_bits.inc"
}

# The most bits in a word without doubles, however many are safe.
export most_word_bits=32

# in_parallel JOBS FUNCTION: calls it with the words of each line of standard input, and fails if
# any call does.
in_parallel() {
    local words running=0 status=0
    while read -ra words; do
        if ((running++ >= $1)); then wait -n || status=1; fi
        "$2" "${words[@]}" </dev/null &
    done
    for ((running = running > $1 ? $1 : running; running > 0; running--)); do wait -n || status=1; done
    return $status
}

# Makes $scratch, which is removed when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# build FOLDER TARGET [MESON_SETUP_OPTION...]: silent unless it fails.
build() {
    local output
    [[ -e $1/build.ninja ]] || echo "Building in $1" >&2
    output=$({ [[ -e $1/build.ninja ]] || meson setup "$1" "$root" "${@:3}"; } 2>&1 &&
        ninja -C "$1" "$2" 2>&1) || { echo "$output" >&2 && return 1; }
}
