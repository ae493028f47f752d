#!/usr/bin/env bash
# The commands, their output and their statuses, on sound hardware.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

test_spellings_of_an_exponent() {
    for text in M1279 m1279 1279 1,279 '2^1279-1'; do
        expect 0 llcl "$text"
        has out 'M1279 is prime'
        tail -n 1 out | has - '^M\( 1279 \)P, offset = [1-9][0-9]*, n = 0K, llcl v[0-9.]+$'
    done
    same "$(results status)" P
}

test_known_primes_and_their_neighbours() {
    for p in 2 3 5 7 13 17 19 31 61 89 107 127 521 607 1279 2203 2281 3217 4253 4423 9689 9941 \
        11213 19937; do
        expect 0 llcl $p
        has out "^M\\( $p \\)P"
    done
    for p in 11 23 29 37 67 97 109 131 523 613 1283 2207 2287 3221 4259 4441 9697 9949 11239; do
        expect 0 llcl $p
        has out "^M\\( $p \\)C"
    done
    has results.txt '"exponent": 11, .*"res64": "00000000000006C8"'
    has results.txt '"exponent": 523, .*"res64": "42154E4AB2F76FAF"'
}

test_whole_tests_on_the_fused_engine() {
    for p in 21701 23209 44497 86243 44501 86249; do
        expect 0 llcl $p --engine fused --no-validate
    done
    same "$(results status)" "P P P P C C"
    has results.txt 40755C45A05FA7C0
    has out '^M\( 86249 \)C, 0x422c56c4f9e3f2e3, offset = [0-9]+, n = 4K, llcl v'
    same "$(results '"error-code"' | tr -d '0 ')" ""
    # A prime keeps the state that its end can be redone from.
    test -s llcl-44497/ll-0000044463.ckpt
}

test_composite_exponent() {
    expect 0 llcl 1234567
    has out 'factor 2\^127-1 = 170141183460469231731687303715884105727'
    test ! -e results.txt
}

test_bad_usage() {
    for text in 0 1 -7 2147483648 4294967311 1200000041 99999999999999999999 12,34 M 1.5 ''; do
        expect 2 llcl "$text"
        test -s err -a ! -s out
    done
    for option in '--engine fast' '--fft 0' '--fft 99G' '--iters x' '--shift 521' '-c 5y' --nonsense; do
        # shellcheck disable=SC2086
        expect 2 llcl 521 $option
    done
    expect 2 llcl
    expect 3 llcl 521 --device 99
    test ! -e results.txt
}

test_help_and_version() {
    for command in '' run add status crosscheck import verify bench tune devices selftest; do
        expect 0 llcl $command --help
        has out '^Usage'
        llcl help $command | cmp - out
        expect 0 llcl $command --version
        has out '^llcl [0-9]'
    done
}

test_shifts_with_a_restart_midway() {
    for shift in 0 1 9972 1234; do
        expect 0 llcl 9973 --fresh --shift $shift --iters 5000 --engine fused
        expect 0 llcl 9973
        has err 'resuming M9973 from iteration 5000'
    done
    same "$(results res64 | tr ' ' '\n' | uniq -c | xargs)" "4 18157DB4BC99E72A"
    same "$(results '"shift-count"')" "0 4987 4986 617"
}

test_any_engine_resumes_any_other() {
    expect 0 llcl 10007 --engine clfft --iters 500 --no-validate
    expect 0 llcl 10007 --engine fused --fft 2K --iters 5000 --no-validate
    has out 0x2c71580bab930534
    expect 0 llcl 10007 --engine gmp --iters 9500
    test ! -e results.txt
    expect 0 llcl 10007 --engine clfft --validate
    has err 'from iteration 9500: clfft'
    same "$(results res64)" 2CC5456D685892E3
}

test_an_earlier_iteration_leaves_the_checkpoints_alone() {
    expect 0 llcl 10007 --iters 9000
    expect 0 llcl 10007 --iters 5000
    has out 0x2c71580bab930534
    same "$(echo llcl-10007/*.ckpt)" llcl-10007/ll-0000009000.ckpt
}

test_json_is_all_there_is_on_standard_output() {
    expect 0 llcl 26981 --engine fused --iters 1000 -x 100 --json
    same "$(jq -s length out)" 10
    jq -es '.[-1] | .exponent == 26981 and .iteration == 1000 and .res64 == "639153e7facf9d28" and
        ."us-per-iteration" > 0 and .roundoff > 0 and ."fft-length" > 0 and .engine == "fused" and
        (.device | length > 0)' out
    expect 0 llcl bench 26981 --iters 1000 --json
    same "$(jq -r .res64 out)" 639153e7facf9d28
    expect 0 llcl devices --json
    jq -es 'any(.usable and .default)' out
    # shellcheck disable=SC2016
    local name='a "b" \ $(c) é'
    expect 0 llcl 521 --json --user "$name"
    same "$(jq .prime out) $(results user)" "true $name"
}

test_an_unsupported_length_gets_the_next() {
    expect 0 llcl 19937 --fft 1000 --iters 10
    has err 'using 1K'
}

test_without_opencl() {
    mkdir no-vendors
    export OCL_ICD_VENDORS=$PWD/no-vendors
    expect 0 llcl 132049 --iters 100
    has err 'no GPU'
    has err 'gmp engine'
    expect 3 llcl 132049 --engine fused
    expect 3 llcl selftest
}

test_a_tuned_plan_is_used() {
    shape() { llcl bench 19937 --engine fused --iters 10 --json | jq -r .shape; }
    local usual
    usual=$(shape)
    mkdir -p cache/llcl && cp -s "$XDG_CACHE_HOME"/llcl/* cache/llcl
    export XDG_CACHE_HOME=$PWD/cache
    # The usual plan is made slow, so that another must win.
    FAULT_SLOW_FIRST=1 expect 0 faulty "" llcl tune 19937 --json
    same "$(shape)" "$(jq -r 'select(.type == "tuned").shape' out)"
    [[ $(shape) != "$usual" ]]
    echo damaged >"$(echo cache/llcl/tuned-*)"
    same "$(shape)" "$usual"
}

test_selftest() {
    expect 0 llcl selftest --engine fused
    has out 'computes correctly'
    FAULT_REPEAT=-DWORDS expect 1 faulty "zero 5 1" llcl selftest --engine fused
    has out 'COMPUTES WRONGLY'
}

test_only_a_terminal_gets_the_bar() {
    expect 0 llcl 21701
    lacks err $'\r'
    TERM=xterm expect 0 script -qec 'stty cols 80; llcl 21701 --fresh' /dev/null </dev/null
    has out '\[[# ]+\] +[0-9.]+% .* left .* ends '
}

test_settings() {
    printf 'engine = "gmp";\nreport = 5000;\nuser = "me";\n' >llcl.conf
    expect 0 llcl 10007 --user you
    has out 'Iteration 5000 .*0x2c71580bab930534'
    same "$(results user)" you
    for line in 'engine = ;' 'engin = "gmp";' 'engine = "fast";' 'keep = 1.5;' 'iters = 5;'; do
        printf '# a comment\n%s\n' "$line" >llcl.conf
        expect 2 llcl 521
        has err 'llcl.conf:2: '
    done
    expect 4 llcl 521 --config missing.conf
    # The sample is right as it stands, and with every line switched on.
    expect 0 llcl 521 --config "$source_root/conf/llcl.conf"
    sed -E 's/^#([a-z])/\1/' "$source_root/conf/llcl.conf" >llcl.conf
    expect 0 llcl 607
    has results.txt '"computer": "my_computer"'
}

test_settings_as_windows_saves_them() {
    for encoding in UTF-8 UTF-16LE UTF-16BE; do
        printf '\xef\xbb\xbfUser = "José";\r\n# no final newline' | iconv -f UTF-8 -t $encoding >llcl.conf
        expect 0 llcl 521 --fresh
    done
    same "$(results user | tr ' ' '\n' | uniq)" José
}

run_tests
