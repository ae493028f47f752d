#!/usr/bin/env bash
# Tests end right, or not at all, on a device that fails.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

fused=(llcl 9973 --engine fused --no-validate -c 1000)
right=18157DB4BC99E72A

test_a_passing_fault_is_counted() {
    expect 0 faulty "zero-all 5000 1" "${fused[@]}"
    same "$(grep -c 'going back' err)" 1
    has err 'did not repeat.*hardware'
    same "$(results res64)" $right
    lacks results.txt '"error-code": "00000000"'
}

test_a_late_fault_loses_one_interval() {
    expect 0 faulty "zero-all 9900 1" "${fused[@]}"
    has err 'going back to iteration 9[0-9]{3}$'
}

test_a_short_length_grows_and_is_remembered() {
    for engine in fused clfft; do
        expect 0 llcl 23209 --fresh --engine $engine --fft 1K --no-validate --iters 1000
        has err 'with another plan'
        expect 0 llcl 23209 --engine $engine --fft 1K --no-validate --iters 1100
        has err 'resuming.* length 1.125K'
        lacks err 'going back'
        expect 0 llcl 23209 --engine fused --no-validate
        has out 'is prime'
    done
}

test_a_bad_plan_is_set_aside() {
    FAULT_REPEAT=-DWORDS=1024u expect 0 faulty "skip 3000 1" "${fused[@]}"
    has err 'with another plan'
    lacks err hardware
    same "$(results res64) $(results '"fft-length"')" "$right 1152"
}

test_a_device_that_keeps_failing() {
    expect 0 llcl 9973 --iters 1000
    for engine in fused clfft; do
        rm -f fault
        FAULT_REPEAT=-DWORDS expect 3 faulty "skip 1 1" llcl 9973 --engine $engine
        has err 'keeps failing'
    done
    test ! -e results.txt
    expect 0 llcl 9973
    has err 'from iteration 1000'
    same "$(results res64)" $right
}

test_a_lost_device_gets_a_new_process() {
    expect 0 faulty "lose 5000 1" "${fused[@]}"
    has err 'starting again as a new process'
    has err 'resuming M9973 from iteration [45]000'
    same "$(results res64) $(results '"error-code"')" "$right 00010000"
}

test_a_hung_device_meets_the_watchdog() {
    expect 0 "${fused[@]}" --iters 1
    expect 0 faulty "hang 5000 1" "${fused[@]}" --watchdog 3s
    has err 'has not answered.*new process'
    same "$(results res64) $(results '"error-code"')" "$right 00010000"
}

test_a_plan_that_does_not_start_is_no_error_of_the_test() {
    FAULT_REPEAT=-DWORDS=1024u expect 0 faulty "skip 0 1" "${fused[@]}"
    has err 'with another plan'
    same "$(results res64) $(results '"error-code"')" "$right 00000000"
}

test_a_device_lost_on_the_proof_costs_no_proof() {
    local test=(llcl 9973 --prp --proof-power 4 --no-validate)
    expect 0 "${test[@]}" --iters 9972
    expect 0 faulty "lose 300 1" "${test[@]}" --engine fused
    has err 'the proof failed.*new process'
    same "$(results proof.power) $(results '"error-code"')" "4 00000000"
}

test_one_thread_or_many() {
    for threads in 1 2 5; do
        POCL_MAX_PTHREAD_COUNT=$threads expect 0 llcl bench 26981 --engine fused --iters 1000
        has out 639153e7facf9d28
    done
}

test_fault_campaign() {
    EXPONENTS="19937 19949" "$source_root/scripts/fault-campaign" llcl \
        "$LLCL_BUILD/tests/libfaulty_opencl.so" 44 1 2
}

run_tests
