# shellcheck shell=bash
# A file of tests sources this, defines functions named test_*, and ends with run_tests.
# Each runs in an empty folder, and fails at the first command that fails. The output is TAP.

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
data=$source_root/tests/data
export source_root data PATH=$LLCL_BUILD:$PATH

# expect STATUS COMMAND...: runs it with its output in the files `out` and `err`.
expect() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}

fail() {
    echo "$1"
    return 1
}

# has FILE PATTERN, lacks FILE PATTERN
has() { grep -Eq -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { ! grep -Eq -- "$2" "$1" || fail "$1 has: $2"; }

same() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }

# Waits up to a minute for a command to succeed.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || fail "never true: $*" || return
        sleep 0.02
    done
}

# stop SIGNAL PID STATUS: signals a background job and checks how it ends.
stop() {
    local status=0
    kill -s "$1" "$2"
    wait "$2" || status=$?
    same "$status" "$3"
}

# The values of a key in results.txt, on one line.
results() { jq -r ".$1" results.txt | paste -sd ' '; }
has_results() { wc -l results.txt | grep -q "^$1 "; }

# faulty "KIND SQUARING SEED" COMMAND...: see tests/faults/faulty_opencl.c.
faulty() { FAULT=$1 FAULT_LOG=fault LD_PRELOAD=$LLCL_BUILD/tests/libfaulty_opencl.so "${@:2}"; }

# as_user PROGRAM ARGUMENT...: never as root, which may do anything, and in a folder open to all.
as_user() {
    ((EUID == 0)) || { "$@"; return; }
    chmod 777 . && install "$(command -v "$1")" program
    setpriv --reuid nobody --regid nogroup --clear-groups env -u POCL_CACHE_DIR -u LSAN_OPTIONS \
        ASAN_OPTIONS=detect_leaks=0 XDG_CACHE_HOME="$PWD/.cache" ./program "${@:2}"
}

# LeakSanitizer cannot work under a tracer.
traced() { ASAN_OPTIONS=detect_leaks=0 strace -o trace "$@"; }

run_tests() {
    local name number=0 folder
    for name in $(compgen -A function "test_${ONLY:-}"); do
        folder=$(mktemp -d)
        (
            set -eEu -o pipefail
            trap 'echo "failed at line $LINENO"' ERR
            trap 'jobs -p | xargs -r kill -KILL' EXIT
            cd "$folder"
            export XDG_CONFIG_HOME=$folder/.config
            "$name"
        ) &>"$folder.log"
        # Testing the subshell itself would switch its `set -e` off.
        # shellcheck disable=SC2181
        if (($? == 0)); then
            echo "ok $((++number)) $name"
        else
            echo "not ok $((++number)) $name"
            tail -n 20 "$folder.log" "$folder"/{out,err} 2>/dev/null | sed "s/^/$name: /" >&2
        fi
        rm -rf "$folder" "$folder.log"
    done
    echo "1..$number"
}
