#!/usr/bin/env bash
# What a daemon does only after some time: a line that has gone, a held lock, errors and stalls.
# shellcheck disable=SC2119 source=tests/cli/daemon_harness.sh
. "$(dirname "$0")/daemon_harness.sh"

test_a_skip_does_not_wait_for_the_lock() {
    printf '216091\n521' >worktodo.txt
    touch worktodo.txt.lck
    start
    expect 0 llcl skip 216091
    has out 'will move later: .*worktodo.txt.lck'
    await has_results 1
    expect 0 llcl pause
    rm worktodo.txt.lck
    end_daemon
    same "$(<worktodo.txt)" 216091
}

test_a_job_whose_line_has_gone_is_left() {
    echo 216091 >worktodo.txt
    start --line-grace 1s
    await has screen Iteration
    : >worktodo.txt && sleep 0.2 && echo 216091 >worktodo.txt && sleep 1
    lacks log 'has gone'
    echo 521 >worktodo.txt
    await has_results 1
    has log 'the line of M216091 has gone'
    is_saved 216091
    end_daemon
}

test_a_devices_error_and_the_daemons_end_are_heard() {
    make_hook
    expect 0 llcl add 9973
    faulty 'skip 500 1' expect 0 llcl run --once --engine fused --hook ./hook
    same "$(jq -r 'select(.type == "error") | "\(.worker) \(.exponent)"' events)" '0 9973'
    expect 0 llcl status
    has out '\[worker 0\] by iteration .* going back'
    expect 3 llcl run --device 99 --hook ./hook
    same "$(events)" 'error result queue-empty error'
}

test_check_and_a_stall() {
    expect 1 llcl status --check
    has out 'not running'
    make_hook
    expect 0 llcl add 'Cert=00112233445566778899AABBCCDDEEFF,1,2,523,-1,100' 216091
    start --hook ./hook --watchdog 0.5s
    await has screen Iteration
    expect 1 llcl status --check --json
    same "$(jq -r .message out)" 'worker 0 has given up on M523 for now'
    kill -STOP "$(pgrep -n -P $daemon llcl)"
    await has events '"stalled".*216091'
    : >worktodo.txt
    await llcl status --check
    ODD_FILES=room LD_PRELOAD=$LLCL_BUILD/tests/libodd_files.so expect 1 llcl status --check
    has out 'nearly full'
    echo 521 >worktodo-3.txt
    expect 1 llcl status --check
    has out 'worktodo-3.txt has no worker'
    await has log 'worktodo-3.txt has no worker'
    end_daemon
}

test_watch() {
    TERM=xterm script -qfc 'timeout 60 llcl status --watch' screen >/dev/null </dev/null &
    await has screen '0 jobs'
    expect 0 llcl add 521
    await has screen $'\e\\[H'
    await has screen '1 job'
    pkill -P $!
    wait $! || true
}

run_tests
