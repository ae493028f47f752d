#!/usr/bin/env bash
# Probable-prime tests, their proofs, and Cert work.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

right=81FDA3E5F3D030EF
md5=a262b6cffa03662880aca28206f635ff
aid=00112233445566778899AABBCCDDEEFF

test_result_and_proof_on_each_engine() {
    for engine in gmp fused clfft; do
        expect 0 llcl 10007 --prp --proof-power 4 --fresh --engine $engine --no-validate
        same "$(md5sum <proof/10007-4.proof)" "$md5  -"
        expect 0 llcl verify proof/10007-4.proof --engine $engine
        has out 'is valid: M10007 is not prime, with the residue 0x81fda3e5f3d030ef'
        rm -r proof
    done
    jq -es "length == 3 and all(.res64 == \"$right\" and .worktype == \"PRP-3\" and .\"residue-type\" == 1 and
        (.res2048 | length == 512 and endswith(\"$right\")) and .proof.md5 == \"$md5\" and
        .\"error-code\" == \"00000000\")" results.txt
    test ! -e llcl-10007/proof
}

test_a_probable_prime_names_its_confirmation() {
    for p in 3 5 521; do
        expect 0 llcl $p --prp
        has out "M$p is a probable prime! .llcl M$p. will confirm"
    done
    same "$(results res64 | tr -d 0)" "1 1 1"
    test ! -e proof
    expect 0 llcl 521
    same "$(results worktype)" "PRP-3 PRP-3 PRP-3 LL"
}

test_residue_types_and_cofactors() {
    for type in 1 2 3 4; do echo "PRPDC=N/A,1,2,10007,-1,70,0,3,$type"; done >worktodo.txt
    printf '%s\n' 'PRP=1,2,10007,-1,"240169"' 'PRP=1,2,1063,-1,99,0,3,5,"1485761479"' >>worktodo.txt
    expect 0 llcl run --once --proof-power 3
    same "$(results '"residue-type"')" "1 2 3 4 5 5"
    same "$(results res64 | cut -d ' ' -f 1-5)" "$right 6009CD164F320309 91EAC3159251B86A 201D6742ED96091D $right"
    same "$(results status) $(tail -n 1 results.txt | jq -c '."known-factors"')" 'C C C C C P ["1485761479"]'
    expect 0 llcl verify proof/1063-3.proof
    has out 'without its known factors is a probable prime'
}

test_cert() {
    echo "Cert=$aid,1,2,10007,-1,1000" >worktodo.txt
    expect 4 llcl run --once
    has err 'M10007.cert'
    { printf '\3' && head -c 1250 /dev/zero; } >M10007.cert
    expect 0 llcl run --once -c 300
    same "$(results '"sha3-hash"') $(results aid)" "0AC6EA32C1BAAA95A09045D9F48A07D06FCC7EB04D6EF21794E6A879860C450E $aid"
    test ! -s worktodo.txt -a ! -e M10007.cert
}

test_a_later_cert_keeps_its_start_value() {
    printf 'Cert=%s,1,2,10007,-1,%s\n' "$aid" 1000 "${aid//[1-9]/F}" 500 >worktodo.txt
    { printf '\3' && head -c 1250 /dev/zero; } >M10007.cert
    expect 0 llcl run --once
    same "$(wc -l <results.txt)" 2
    test ! -s worktodo.txt -a ! -e M10007.cert
}

test_a_changed_proof_is_rejected() {
    cp "$data/523-3.proof" proof
    printf x | dd of=proof bs=1 seek=200 conv=notrunc
    expect 1 llcl verify proof
    has out 'NOT valid'
    truncate -s -1 proof
    expect 1 llcl verify proof
    expect 2 llcl verify "$data/residues.tsv"
    expect 4 llcl verify missing
    expect 2 llcl verify /dev/zero
    has err 'not a PRP proof'
    expect 0 llcl verify <(cat "$data/523-3.proof")
}

test_a_damaged_residue_never_costs_the_result() {
    for case in 626:3 2502:1 5004:null; do
        expect 0 llcl 10007 --prp --proof-power 4 --fresh --iters 9000
        truncate -s 900 "$(printf 'llcl-10007/proof/%010d.residue' "${case%:*}")"
        expect 0 llcl 10007 --prp --proof-power 4
        same "$(tail -n 1 results.txt | jq -r '"\(.res64) \(.proof.power)"')" "$right ${case#*:}"
    done
    expect 0 llcl verify proof/10007-3.proof
    expect 0 llcl verify proof/10007-1.proof
}

test_a_proof_that_was_asked_for_takes_any_power() {
    expect 0 llcl 10007 --prp --proof-power 6 --iters 9000
    truncate -s 100 llcl-10007/proof/0000000626.residue
    expect 0 llcl 10007 --prp
    same "$(results proof.power)" 3
    expect 0 llcl verify proof/10007-3.proof
}

test_a_resumed_test_keeps_its_proof() {
    expect 0 llcl 10007 --prp --proof-power 4 --iters 5000
    expect 0 llcl 10007 --prp
    same "$(results proof.md5)" $md5
}

test_the_disk_budget_is_shared() {
    expect 0 llcl 10007 --prp --proof-power 6 --proof-disk 130K --iters 10
    has err 'power 6 needs 95.1.kB'
    expect 0 llcl 9973 --prp --proof-power 6 --proof-disk 130K
    has err 'lowered'
    same "$(results proof.power)" 4
}

test_a_full_disk_lowers_the_power() {
    expect 0 llcl 10007 --prp --proof-power 4 --iters 100
    expect 0 traced -e inject=fsync:error=ENOSPC:when=1..2 llcl 10007 --prp --proof-power 4
    has err 'No space.*lowering'
    same "$(results res64) $(results proof.power)" "$right 3"
}

test_a_stop_keeps_unchecked_work() {
    llcl 132049 --prp --engine gmp -x 1000000 2>err &
    await grep -aq '^\[1, -1, [1-9]' llcl-132049/lock
    stop TERM $! 143
    local reach
    reach=$(sed -n 's/.*stopped M132049 at iteration \([0-9]*\).*/\1/p' err)
    expect 0 llcl 132049 --prp --engine gmp --iters $((reach + 1))
    has err "resuming M132049 PRP from iteration $reach:"
    lacks err 'going back'
}

test_fault_campaign() {
    EXPONENTS=19949 "$source_root/scripts/fault-campaign" llcl \
        "$LLCL_BUILD/tests/libfaulty_opencl.so" 22 1 2 --prp --proof-power 4
}

run_tests
