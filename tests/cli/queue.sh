#!/usr/bin/env bash
# The daemon, and the commands around its queue.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

aid=00112233445566778899AABBCCDDEEFF
run=(llcl run --engine gmp)

both_have_speeds() { llcl status | grep -c '^Worker.* us/iter.* ends ' | grep -qx 2; }

test_bad_lines_are_told_once_and_stay() {
    printf '\xef\xbb\xbfTest=521\r\n# mine\r\nTest=1234567\r\n[Worker #1]\r\nFactor=607,1,2\r\ndoublecheck = %s,607' $aid >worktodo.txt
    expect 0 llcl run --once
    same "$(results exponent) $(results aid)" "521 607 null $aid"
    same "$(grep -c 'worktodo.txt:3: .*not prime' err) $(grep -c 'the line stays' err)" "1 2"
    cmp worktodo.txt <(printf '\xef\xbb\xbf# mine\r\nTest=1234567\r\n[Worker #1]\r\nFactor=607,1,2\r\n')
    lacks out '^[^[]'
}

test_add() {
    expect 0 llcl add M521 "DoubleCheck=$aid,607,70,1" 521
    has err 'in the queue already'
    expect 0 llcl add --prp 1279
    expect 2 llcl add 2203 1234567
    expect 2 llcl add $'2203\n2281'
    same "$(xargs <worktodo.txt)" "Test=521 DoubleCheck=$aid,607,70,1 PRP=1,2,1279,-1"
}

test_an_empty_queue_waits_and_a_second_daemon_is_refused() {
    "${run[@]}" 2>log &
    await has log 'worktodo.txt .*waiting'
    expect 4 "${run[@]}"
    has err 'already working'
    echo 521 >worktodo.add
    await has_results 1
    printf Test=607 >>worktodo.txt
    await has_results 2
    stop TERM $! 0
    test ! -e worktodo.add
}

test_a_new_assignment_starts_over() {
    for line in 521 521 "Test=$aid,521" "Test=$aid,521"; do
        expect 0 llcl add "$line"
        expect 0 "${run[@]}" --once
        test ! -s worktodo.txt
    done
    same "$(results aid)" "null null $aid"
}

test_a_held_lock_blocks_neither_results_nor_a_stop() {
    expect 0 llcl add 521 607
    touch worktodo.txt.lck
    "${run[@]}" 2>log &
    await has log 'waiting: .*worktodo.txt.lck'
    await has_results 2
    echo 1279 >>worktodo.txt
    await has_results 3
    stop TERM $! 0
    rm worktodo.txt.lck
    expect 0 "${run[@]}" --once
    same "$(results exponent)" "521 607 1279"
    test ! -s worktodo.txt
}

test_a_job_that_another_llcl_has_is_passed_over() {
    llcl 216091 --engine gmp &>other &
    await grep -aq '^\[0, -1, [1-9]' llcl-216091/lock
    expect 0 llcl add 216091 521
    expect 0 "${run[@]}" --once
    stop TERM $! 143
    same "$(grep -c 'passing over M216091' err) $(results exponent) $(<worktodo.txt)" "1 521 Test=216091"
}

test_a_line_gains_its_id_and_a_worker_is_restarted() {
    local pid
    expect 0 llcl add 86243
    "${run[@]}" --once -c 1000 -x 1000 --watchdog 1s >first 2>log &
    await has first 'Iteration 2000 '
    pid=$(pgrep -P $!)
    kill -STOP "$pid"
    echo "Test=$aid,86243,70,1" >new && mv new worktodo.txt
    wait $!
    has log '\[worker 0\] its process has hung'
    has log 'resuming M86243 from iteration [1-9]'
    same "$(results status) $(results aid)" "P $aid"
    test ! -s worktodo.txt
}

test_status_and_a_stop() {
    printf '%s\n' 1398269 1257787 2976221 nonsense >worktodo.txt
    "${run[@]}" --device cpu,cpu 2>log &
    await both_have_speeds
    expect 0 llcl status
    has out 'line 3: M2976221, ends about'
    has out 'line 4 is skipped'
    stop INT $! 0
    expect 0 llcl status --json
    jq -es 'map(select(.type == "test" and .iteration > 0 and (.running | not))) | length == 2' out
    same "$(jq 'select(.type == "daemon").running' out)" false
}

test_a_failing_device_is_left() {
    expect 0 llcl add 9973 9949 9941
    FAULT_REPEAT=-DWORDS FAULT_LOG=/nonexistent/log FAULT="skip 1 1" LD_PRELOAD=$LLCL_BUILD/tests/libfaulty_opencl.so \
        expect 3 llcl run --engine fused
    has err 'gets no more work'
    same "$(wc -l <worktodo.txt)" 3
}

test_autoprimenets_files() {
    echo "Test=$aid,1398269,70,1" >worktodo-0.txt
    echo 521 >worktodo-1.txt
    "${run[@]}" --device cpu,cpu -x 20 >log 2>&1 &
    await test -s results-1.txt
    await compgen -G 'llcl-1398269/1398269-*.ll'
    stop TERM $! 0
    same "$(cat llcl-1398269/*.ll | grep -cE '^OWL LL 13 N=1\*2\^1398269-1 k=[1-9][0-9]*0 time=[0-9.]+$')" 1
}

test_a_closed_pipe_stops_the_daemon() {
    echo 1398269 >worktodo.txt
    timeout 60 "${run[@]}" --once -x 5 2>err | head -n 1 || local status=$?
    same "${status:-0}" 141
    has err 'stopped M1398269'
}

test_limits() {
    { head -c 3000 /dev/zero | tr '\0' 7 && printf '\n521\n'; } >worktodo.txt
    expect 0 "${run[@]}" --once
    has err 'worktodo.txt:1: it is over the limit'
    has_results 1
    truncate -s 40M worktodo.txt
    expect 2 "${run[@]}"
    has err 'over the limit'
}

test_systemd_hears_from_the_daemon() {
    echo 521 >worktodo.txt
    NOTIFY_SOCKET=$PWD/socket expect 0 traced -s 99 -e trace=sendmsg "${run[@]}" --once
    for word in READY=1 WATCHDOG=1 STOPPING=1; do has trace $word; done
}

test_polite() {
    expect 0 llcl 26981 --polite --engine fused --iters 1000
    has err 'polite: .* 8 ms'
    has out 639153e7facf9d28
}

test_queue_campaign() {
    "$source_root/scripts/queue-campaign" llcl 40
}

run_tests
