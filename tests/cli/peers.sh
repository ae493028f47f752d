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

verdicts() { jq -r '"\(.exponent // .type) \(.verdict // .lines) \(.agreed // "")"' out | xargs -d '\n'; }

test_prime95s_own_files() {
    expect 0 llcl crosscheck --compute --json "$data"/prime95/*/{results.txt,screen.log,results.json.txt,*.002}
    same "$(verdicts)" "20011 match 12 20021 match 12 20023 match 28 28759 match 14"
    # The residues are now in llcl's logs.
    for change in prp:A92E ll20023:3CEA cofP:8BB0 prpx2:710A; do
        sed "s/ ${change#*:}/ 0000/" "$data/prime95/${change%:*}/results.txt" >changed
        expect 1 llcl crosscheck changed
    done
    echo 'M20011/1681724441 is a probable prime! Wh8: 00000000,00000000' >claim
    expect 2 llcl crosscheck claim
    has out 'claim: 1 line not compared'
    expect 0 llcl verify "$data/prime95/prpx2/p0020021.proof"
    has out 'M20021 is not prime, with the residue 0x710af8559614bc30'
    expect 0 llcl verify "$data/prime95/cofP/p0028759.proof"
    has out 'a probable prime.*M28759/226160777'
}

test_prime95s_own_saves_and_proof() {
    for save in "$data"/prime95/{prp,ll20023}/*.002; do expect 0 llcl import "$save"; done
    expect 0 llcl 20011 --prp
    expect 0 llcl 20023
    same "$(results res64) $(results '"shift-count"')" "38B5B2B1245EA572 E8301114C5150190 18024 1099"
    expect 0 llcl 20011 --prp --fresh --proof-power 5
    cmp proof/20011-5.proof "$data/prime95/prp/p0020011.proof"
}

test_mlucass_own_files() {
    local stat=$data/mlucas/ll-end/p150001.stat
    expect 0 llcl import "$data/mlucas/ll-mid/p150001"
    expect 0 llcl 150001 --iters 30000 --engine gmp
    has out 0x4f95f6f9e423c6b6
    expect 0 llcl import --fresh "$data/mlucas/ll-end/p150001"
    expect 0 llcl 150001 --engine gmp
    same "$(results res64) $(results '"shift-count"')" "8F60DB157C9AC626 7786"
    expect 0 llcl crosscheck "$stat" "$data/mlucas/ll-end/results.txt" --json
    same "$(verdicts)" "150001 consistent 3"

    # A reload that repeats the right residue hides no wrong one.
    printf '%010d %s 0000000001 0000000000\n' 10000 6ddf05c01212fede >llcl-150001/ll-residues.txt
    sed '/Iter# = 10000 /s/6DDF/6DDE/' "$stat" >changed
    expect 1 llcl crosscheck changed
}

test_prplls_own_files() {
    head -n 9 "$data/prpll/gpuowl-0.log" >log
    expect 0 llcl crosscheck --compute log --engine gmp
    has out 'M1257787 PRP: match: 1 residue, up to iteration 400'
    for save in "$data"/prpll/1257787-*; do expect 0 llcl import --fresh "$save" --engine gmp; done
    expect 0 llcl 1257787 --iters 3501 --engine gmp
    has out 0xe1f31eb6328b1168
    expect 0 llcl 1257787 --iters 10000 --prp --engine gmp
    has out 0xb1a86f336b9ccf2f
}

test_a_guess_is_no_mismatch() {
    line() { echo "20250101 00:00:02 10007 $1 $2   25"; }
    line 2000 0123456789abcdef >log
    expect 2 llcl crosscheck --compute log
    has out 'log: 1 line not compared.* no reading agrees'
    { line 2000 98be371f76f901f4 && line 2000 37100966cf04ebb7 && echo 'step 7: 0x0123456789abcdef'; } >log
    expect 0 llcl crosscheck log --json
    same "$(verdicts)" "unread 1  10007 match 1 10007 match 1"
    # Once one line has settled which test it is, the others count.
    { line 1000 0123456789abcdef && line 2000 98be371f76f901f4; } >log
    expect 1 llcl crosscheck --compute log
    expect 1 llcl 10007 --fresh --against log --iters 2000
}

test_a_false_verdict_on_a_cofactor() {
    echo 'M10007/240169 is a probable prime! Wh8: 00000000,00000000' >claim
    expect 1 llcl crosscheck --compute claim
    has out 'calls M10007/240169 a probable prime and llcl does not'
}

test_opposite_verdicts_are_no_match() {
    result() { echo "{\"status\": \"$1\", \"exponent\": $2, \"worktype\": \"$3\", \"res64\": \"$4\"${5:+, $5}}"; }
    {
        echo 'M1063/1485761479 is not prime.  Type-5 RES64: E60E3BC81A3768F9. Wh8: 00000000,276,00000000'
        result C 1063 PRP-3 E60E3BC81A3768F9 '"residue-type": 1'
        result P 9973 PRP-3 36EA61AE9EBCDE07 '"residue-type": 5, "known-factors": ["299191"]'
        result P 9973 LL 18157DB4BC99E72A
        result C 521 LL 0000000000000000
        result P 10007 PRP-3 201D6742ED96091D '"residue-type": 4'
    } >theirs
    expect 1 llcl crosscheck --compute theirs --json
    same "$(jq -r '"\(.number) \(.verdict)"' out | paste -sd ,)" \
        "M521 mismatch,M1063/1485761479 mismatch,M1063 match,M9973 mismatch,M9973/299191 mismatch,M10007 mismatch"
    expect 1 llcl crosscheck theirs
    has out '^M1063/1485761479 PRP: MISMATCH.* calls M1063/1485761479 composite and llcl does not'
    expect 1 llcl 521 --fresh --against theirs
}

test_what_was_not_compared_is_counted() {
    expect 0 llcl 20023 -x 10000
    expect 0 llcl crosscheck "$data/prime95/ll20023/results.txt"
    has out 'match: 3 residues.*; 10 not compared, which --compute'
}

test_work_that_was_rolled_back_is_no_mismatch() {
    printf '20250101 00:00:02 10007 %s\n' 'OK 0 on-load: blockSize 200, 0000000000000003' \
        '600 0123456789abcdef 25' 'EE 800 0123456789abcdef 25' \
        'OK 0 on-load: blockSize 200, 0000000000000003' 'OK 10000 ca3456e64cc7a807 25' >log
    expect 0 llcl crosscheck --compute log
    has out 'match: 1 residue.*; 1 differed in work that the other run went back on'
    expect 1 llcl crosscheck <(head -n 2 log)
}

test_a_cross_check_leaves_an_assignment_its_proof() {
    expect 0 llcl crosscheck --compute "$data/prime95/prp/p0020011.002"
    echo PRP=20011 >worktodo.txt
    expect 0 llcl run --once --engine gmp --proof-power 5
    cmp proof/20011-5.proof "$data/prime95/prp/p0020011.proof"
}

test_results_on_the_screen_of_the_first_release() {
    printf '%s, offset = 5, n = 0K, llcl v0.1.0, PRP-3\n' 'M( 10007 )C, 0x'{6009cd164f320309,91eac3159251b86a,201d6742ed96091d} \
        $'*** M1063/1485761479 is a probable prime! ***\nM( 1063 )P' >log
    expect 0 llcl crosscheck --compute log
    has out '^M10007 PRP: match: 3 residues'
    has out '^M1063/1485761479 PRP: match'
    lacks out 'not compared'
}

test_llcls_own_output() {
    llcl 10007 --prp -x 5000 --json --dir other >log
    llcl 10007 --prp -x 5000 --fresh --dir other >>log
    expect 0 llcl crosscheck --compute log
    has out '^M10007 PRP: match: 4 residues'
    lacks out 'not compared'
}

# The residues are from Python's integers.
test_a_composite_exponent() {
    expect 0 llcl bench 77777 77778 --iters 20 --engine gmp --json
    same "$(jq -r .res64 out | xargs)" "1105298d4a801aa4 877e07a416a6dac8"
    expect 0 llcl 77777 --prp --iters 20 --engine gmp
    has out 0x60b0badd52461cf2
    echo '20250101 00:00:02 77777 OK 20 60b0badd52461cf2 25 ETA 00:01' >log
    expect 0 llcl crosscheck --compute log --engine gmp
    test ! -e llcl-77777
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
