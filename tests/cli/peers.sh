#!/usr/bin/env bash
# Cross-checks against other programs, and their checkpoints.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

cudalucas=$data/cudalucas

test_other_logs_and_results() {
    expect 0 llcl crosscheck --compute "$data"/peers/{logs.txt,results.json.txt} --json
    same "$(jq -r '"\(.exponent) \(.worktype) \(.verdict) \(.agreed)"' out | paste -sd ,)" \
        "521 LL match 1,607 LL match 1,10007 LL match 4,10007 PRP match 5"
    expect 0 llcl crosscheck --compute "$data"/peers/{1,p}* --json
    same "$(jq -r .agreed out | xargs)" "3 2"
}

test_own_results_and_shifts() {
    expect 0 llcl 10007 --shift 1234
    rm -r llcl-10007
    expect 2 llcl crosscheck results.txt
    head -n 1 "$data/peers/results.json.txt" >>results.txt
    expect 0 llcl crosscheck results.txt
    has out 'match: 1 residue.*the shifts are the same'
}

test_a_running_test_reports_a_divergence() {
    expect 0 llcl 10007 --against "$data/peers/logs.txt"
    has err '[1-3] agreed and 0 differed'
    sed '1s/0x..../0x0000/' "$data/peers/logs.txt" >log
    expect 1 llcl 10007 --fresh --against log --iters 2500
    has err 'MISMATCH in M10007: .* iteration 1000, where log:1 '
    expect 2 llcl 9973 --against log
}

test_cudalucas_checkpoint_imports_and_ends_prime() {
    cp "$cudalucas/c132049" .
    expect 0 llcl 132049 --engine gmp --iters 10
    has err 'llcl import'
    expect 2 llcl import c132049
    expect 0 llcl import c132049 --fresh
    cmp c132049 "$cudalucas/c132049"
    expect 0 llcl 132049 --engine gmp
    has out 'M132049 is prime'
    expect 2 llcl crosscheck c132049 "$cudalucas/screen-132049.txt"
    has out 'nothing to compare: llcl imported'
    echo 'M( 132049 )P, offset = 5, n = 8K, CUDALucas v2.06' >theirs
    expect 0 llcl crosscheck theirs
    has out 'consistent: .*no independent check'
}

test_each_programs_checkpoint() {
    for file in 10007-000005000.ll p0010007 p10007; do
        expect 0 llcl import --fresh "$data/peers/$file"
        expect 0 llcl 10007 --user $file
        has err 'from iteration 5000'
    done
    for file in 10007-000005000.prp p0010007.bu; do
        expect 0 llcl import --fresh "$data/peers/$file"
        expect 0 llcl 10007 --prp
    done
    same "$(results res64 | tr ' ' '\n' | uniq | xargs)" "2CC5456D685892E3 81FDA3E5F3D030EF"
    same "$(results '"shift-count"')" "0 617 617 0 2468"
}

test_damaged_checkpoints_are_refused() {
    for file in "$data"/peers/{1,p}* "$cudalucas/c132049"; do
        cp "$file" . && file=${file##*/}
        printf x | dd of="$file" bs=1 seek=900 conv=notrunc
        expect 2 llcl import "$file"
        has err 'checksum'
        truncate -s 1000 "$file"
        expect 2 llcl import "$file"
    done
    # With a right checksum: 3, whose symbol is +1.
    { printf '\3' && head -c 1251 /dev/zero; } >residue
    { echo 'OWL LL 13 N=1*2^10007-1 k=5000 time=1' && gzip <residue | tail -c 8 | head -c 4 && cat residue; } >wrong.ll
    expect 2 llcl import wrong.ll
    has err 'Jacobi'
    test -z "$(find . -name '*.ckpt')"
}

run_tests
