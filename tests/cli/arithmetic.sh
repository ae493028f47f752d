#!/usr/bin/env bash
# The number types: their choice, and every command without doubles.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# card none|slow|fast COMMAND...: with such doubles, and a kernel cache that no other card has filled.
card() { FAULT_DOUBLES=$1 XDG_CACHE_HOME=$PWD/cache-$1 faulty "" "${@:2}"; }

arithmetic() { jq -r 'select(.arithmetic) | .arithmetic' out | sort -u | paste -sd ' '; }

test_every_command_runs_on_a_device_without_doubles() {
    local fused=(--engine fused --no-validate)
    expect 0 card none llcl 21701 "${fused[@]}"
    has err 'fused engine without doubles'
    has out 'M21701 is prime'

    expect 0 llcl 21713 --prp --proof-power 4 --engine gmp --dir reference
    expect 0 card none llcl add 21713 --prp
    expect 0 card none llcl run --once --proof-power 4 "${fused[@]}"
    same "$(tail -n 1 results.txt | jq -c '[.res64, .proof]')" \
        "$(jq -c '[.res64, .proof]' reference/results.txt)"
    expect 0 card none llcl verify proof/*.proof --engine fused

    expect 0 card none llcl bench 26981 --engine fused --iters 1000 --json
    same "$(arithmetic) $(jq -r .res64 out)" 'fp32+2p 639153e7facf9d28'
    expect 0 card none llcl selftest
    same "$(grep -c '^ok .*without doubles' out) $(grep -c '^ok' out)" '2 2'
}

test_the_measured_rates_decide() {
    local bench=(llcl bench 26981 --iters 1000 --json)
    expect 0 card fast "${bench[@]}"
    same "$(arithmetic)" fp64
    expect 0 card slow "${bench[@]}"
    same "$(arithmetic) $(jq -r .res64 out)" 'fp32+2p 639153e7facf9d28'
    expect 0 card slow "${bench[@]}" --fp64
    same "$(arithmetic)" fp64
    expect 0 card slow "${bench[@]}" --fft 1024
    same "$(arithmetic) $(cat err)" 'fp32+2p '
    expect 0 card slow llcl bench 26981 --iters 10 --fft 1536
    has out 'fused  *1.5K .* fp32.2p$'
    has err 'without doubles 1K words are enough'

    # The rates are kept, and measured again if their record is damaged.
    cp cache-slow/llcl/rates-* cache-fast/llcl
    expect 0 card fast "${bench[@]}"
    same "$(arithmetic)" fp32+2p
    echo damaged | tee cache-fast/llcl/rates-* >/dev/null
    expect 0 card fast "${bench[@]}"
    same "$(arithmetic)" fp64
    sed -i 's/e-[0-9]*;$//' cache-slow/llcl/rates-*
    expect 0 card slow "${bench[@]}"
    same "$(arithmetic)" fp32+2p
}

test_each_type_resumes_the_other() {
    local test=(llcl 21701 --engine fused --no-validate --json)
    echo 'fp64 = false;' >llcl.conf
    expect 0 "${test[@]}" --config llcl.conf --iters 5000
    same "$(arithmetic)" fp32+2p
    expect 0 "${test[@]}" --config llcl.conf --iters 10000 --fp64
    same "$(arithmetic)" fp64
    expect 0 "${test[@]}" --no-fp64
    has err 'from iteration 10000.*without doubles'
    same "$(results status)" P
}

test_clfft_needs_doubles() {
    expect 2 llcl 21701 --engine clfft --no-fp64
    has err 'clfft engine needs double precision'
}

test_a_queue_refuses_settings_that_no_job_could_use() {
    expect 0 llcl add 21701
    expect 2 llcl run --engine clfft --no-fp64
    expect 3 card none llcl run --fp64
    has err 'has no double precision'
    has worktodo.txt 21701
}

test_wrong_ways_to_turn_doubles_off_are_explained() {
    expect 2 llcl 21701 --fp64=false
    has err 'fp64 takes no value'
    expect 2 llcl 21701 --fp32
    has err 'did you mean --no-fp64'
    for name in no-fp64 no_fp64; do
        echo "$name = true;" >llcl.conf
        expect 2 llcl 21701 --config llcl.conf
        has err 'write fp64 = false;'
    done
}

test_verify_ignores_a_short_length() {
    expect 0 llcl 26981 --prp --proof-power 4 --engine gmp
    echo 'fft = 1024;' >llcl.conf
    expect 0 llcl verify proof/*.proof --engine fused --config llcl.conf
}

test_fault_campaign() {
    EXPONENTS=32003 "$source_root/scripts/fault-campaign" llcl \
        "$LLCL_BUILD/tests/libfaulty_opencl.so" 22 1 2 --no-fp64
}

run_tests
