#!/usr/bin/env bash
# Seeing and steering a daemon: its log, its hook, `status`, and the controls.
# shellcheck disable=SC2016 source=tests/cli/daemon_harness.sh
. "$(dirname "$0")/daemon_harness.sh"

test_controls_need_a_daemon() {
    echo 'user = ann;' >llcl.conf
    for command in stop pause resume 'skip 521' reload; do
        # shellcheck disable=SC2086
        expect 4 llcl $command
        has err 'is not running'
    done
    expect 2 llcl skip
    expect 2 llcl stop now
}

test_pause_resume_skip_and_stop() {
    printf '%s\n' 'Test=216091 # mine' '# note' 132049 >worktodo.txt
    start
    await has screen 'M216091 Iteration'
    expect 0 llcl pause
    has_no_jobs
    is_saved 216091
    expect 0 llcl status
    has out 'Worker 0 .*: paused'
    expect 0 llcl resume
    await has log 'resuming M216091 from iteration [1-9]'
    expect 2 llcl skip 521
    expect 0 llcl skip M216091
    same "$(paste -sd '|' worktodo.txt)" '# note|132049|Test=216091 # mine'
    await has screen 'M132049 Iteration'
    end_daemon --json
    same "$(jq -r .command out)" stop
    is_saved 132049
    expect 4 llcl pause
    lacks llcl.log 'error:'
}

test_stop_after_job() {
    expect 0 llcl add 23209 521
    start
    await has log 'starting M23209'
    end_daemon --after-job
    same "$(results exponent) $(<worktodo.txt)" '23209 Test=521'
}

test_skip_of_a_last_job_without_a_line() {
    expect 0 llcl add 216091
    start
    await has log 'starting M216091'
    llcl stop --after-job &
    await has log 'asked to stop once'
    : >worktodo.txt
    expect 0 llcl skip 216091
    has out 'its line has gone'
    wait "$daemon" $!
    lacks llcl.log 'same command|error:'
}

test_pause_of_a_job_that_cannot_save() {
    make_hook
    expect 0 llcl add 216091
    start --hook ./hook
    await has log 'starting M216091'
    local job
    job=$(pgrep -P "$daemon")
    kill -STOP "$job"
    { await has log 'asked to pause' && kill -KILL "$job"; } &
    expect 4 llcl pause
    wait $!
    has err 'paused, but M216091 ended without saving'
    await has events '"error".*"exponent": ?216091'
    end_daemon
}

test_a_log_that_cannot_be_written() {
    mkdir llcl.log
    expect 0 "${run[@]}" --once
    has err 'llcl.log is a folder.*without a log'
}

test_reload() {
    mkdir work && ln -s work/llcl.log .
    echo 'user = "ann";' >my.conf
    start --dir work --config my.conf
    echo 'user = bob;' >my.conf
    expect 2 llcl reload --dir work
    has err 'the old settings stay: .*my.conf:1'
    expect 0 llcl add --dir work 521
    await test -s work/results.txt
    echo 'user = "bob"; device = "cpu,cpu";' >my.conf
    expect 0 llcl reload --dir work
    expect 0 llcl add --dir work 607
    await has work/results.txt 607
    expect 0 llcl status --dir work
    has out '^Worker 1'
    end_daemon --dir work
    same "$(cd work && results user)" 'ann bob'
}

test_only_writers_and_only_this_daemon() {
    touch .request-2-1-0-0.llcl
    start
    install "$(command -v llcl)" program
    chmod 555 .
    if ((EUID == 0)); then
        ASAN_OPTIONS=detect_leaks=0 expect 4 setpriv --reuid nobody --regid nogroup --clear-groups ./program stop
    else
        ./program stop 2>>log && fail 'it obeyed'
    fi
    chmod 755 .
    expect 0 llcl status --check
    end_daemon
    same "$(find . -name '.request*')" ''
}

test_the_log_and_the_past() {
    yes '2027-01-01T00:00:00+00:00 old' | head -c 2100000 >llcl.log || true
    printf '%s\n' 521 $'Test=\e[2J' 9973 >worktodo.txt
    expect 0 "${run[@]}" --once --json
    test -s llcl.log.1
    same "$(grep -cE '^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}[+-][0-9:]{5} [[:print:]]+$' llcl.log)" "$(wc -l <llcl.log)"
    has llcl.log '\[worker 0\] M\( 9973 \)C, 0x18157db4bc99e72a'
    same "$(grep -c 'M9973 Iteration' llcl.log)" 1
    expect 0 llcl status --json
    same "$(jq -sc 'map(select(.type == "day")) | [(map(.iterations) | add), (map(.results) | add)]' out)" '[10490,2]'
    expect 0 llcl status
    has out '^  20..-.*T.* worktodo.txt:2: '
}

test_the_hook_hears_of_each_event() {
    local user='$(touch bad); "x"'
    make_hook 'exit 7'
    printf '%s\n' nonsense 523 521 >worktodo.txt
    expect 0 "${run[@]}" --once --hook ./hook --user "$user"
    same "$(events)" 'error result result prime queue-empty'
    same "$(jq -r 'select(.type == "prime") | "\(.number) \(.result.user)"' events)" "M521 $user"
    has llcl.log 'error: .*the hook .* with status 7'
    test ! -e bad
    rm events
    expect 0 llcl 607 --hook hook
    same "$(events)" 'result prime'
    expect 0 llcl 1279 --hook missing
    has err 'the hook .*missing is not there'
}

test_a_slow_hook_holds_nothing_up() {
    make_hook 'echo $$ >>hooks; exec sleep 100'
    expect 0 llcl add 523 9973
    start --hook ./hook
    await has log 'waiting for more'
    end_daemon
    await awk 'END { exit NR != 3 }' hooks
    xargs kill <hooks
    has_results 2
}

test_status_follows_a_finished_folder_that_is_used_again() {
    expect 0 llcl 9973
    touch -d yesterday llcl-9973
    expect 0 llcl status
    test -s .census.llcl
    expect 0 llcl 9973 --prp --iters 100
    expect 0 llcl status
    has out '^Stopped: M9973 PRP'
}

test_sensors() {
    mkdir vendors && echo "$LLCL_BUILD/tests/libmock_icd.so" >vendors/mock.icd
    export OCL_ICD_VENDORS=$PWD/vendors LLCL_SYSROOT=$PWD MOCK_GPU=sm_89
    run=(llcl run --device 0) && start
    LD_LIBRARY_PATH=$LLCL_BUILD/tests expect 0 llcl status
    has out "^Worker 0's card: 71 C, 310 W, 1980 MHz"
    local chip
    chip=sys/bus/pci/devices/$(llcl devices --json | jq -r 'select(.index == 0).pci')/hwmon/hwmon3
    mkdir -p "$chip" && echo 64000 >"$chip/temp1_input" && echo 187000000 >"$chip/power1_average"
    expect 0 llcl status --json
    same "$(jq -c 'select(.type == "sensors") | [.celsius, .watts, .megahertz]' out)" '[64,187,null]'
    end_daemon
}

run_tests
