#!/usr/bin/env bash
# What `meson install` gives. scripts/check-installs tries the other ways.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

install_here() {
    chmod 755 .
    meson install -C "$LLCL_BUILD" --no-rebuild --quiet --destdir "$PWD/stage"
}

installed() { find "$PWD/stage" -path "*/$1" -type f | grep .; }

test_the_program_needs_no_checkout() {
    install_here
    "$source_root/scripts/check-program" "$(installed bin/llcl)"
    for file in man1/llcl.1 examples/llcl.conf examples/llcl.slurm sysusers.d/llcl.conf docs/queue.md; do
        installed $file
    done
}

test_the_unit_is_valid() {
    install_here
    sed "s,^Exec\(Start\|Reload\)=\",&$PWD/stage," "$(installed system/llcl.service)" >llcl.service
    expect 0 systemd-analyze verify --man=no llcl.service
    lacks err llcl
}

test_bash_completion() {
    # shellcheck source=conf/llcl.bash
    . "$source_root/conf/llcl.bash"
    complete_line() {
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        trap - ERR
        _llcl llcl
        echo "${COMPREPLY[*]}"
    }
    same "$(complete_line llcl s)" "status stop skip selftest"
    same "$(complete_line llcl run --o)" --once
    same "$(complete_line llcl 521 --o)" ""
    same "$(complete_line llcl 521 --engine c)" clfft
}

# With stand-ins for the completion system's own functions.
test_zsh_completion() {
    complete_line() {
        zsh -fc '_describe() { print -l -- ${(P)2} }; file=$1; shift; words=("$@") CURRENT=$# PREFIX=$@[-1]
            () { . $file }' zsh "$source_root/conf/llcl.zsh" "$@" >out
    }
    complete_line llcl ''
    has out '^crosscheck:Compare'
    complete_line llcl run -
    has out '^--once:Exit'
}

run_tests
