#!/usr/bin/env bash
# A verdict names its number, and a saved state serves only its own inputs.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

aid=00112233445566778899AABBCCDDEEFF other_aid=FFEEDDCCBBAA99887766554433221100
right=81FDA3E5F3D030EF md5=a262b6cffa03662880aca28206f635ff
cofactor='PRP=1,2,10007,-1,"240169"'

run_line() {
    echo "$1" >worktodo.txt
    expect 0 llcl run --once --engine gmp "${@:2}"
}

# begin_line LINE OPTION...: the job's work to a little past iteration 3000, where it is stopped
# while it waits for a full pipe.
begin_line() {
    echo "$1" >worktodo.txt
    rm -f pipe && mkfifo pipe
    llcl run --once --engine gmp -x 5 "${@:2}" 1<>pipe &
    await grep -q ^0000003000 llcl-10007/{prp,cert}-residues.txt
    stop TERM $! 0
}

write_cert() { { printf '%b' "\\x$1" && head -c 1250 /dev/zero; } >M10007.cert; }

test_a_cofactors_verdict_names_the_cofactor() {
    run_line 'PRP=1,2,1063,-1,"1485761479"' -x 1000
    has out 'M1063/1485761479 PRP Iteration 1000 '
    has out 'M\( 1063 \)/1485761479 P,'
    lacks out 'M\( 1063 \)P|M1063 is'
    run_line 'PRP=1,2,29,-1,"233,1103"' --json -x 20
    same "$(jq -r .number out | uniq)" M29/233/1103
    same "$(jq -c 'select(.type == "result") | [.number, .prime, ."probable-prime"]' out)" '["M29/233/1103",false,true]'
    echo "$cofactor" >worktodo.txt
    expect 0 llcl status
    has out 'PRIME: M1063/1485761479 \(probable\), M29/233/1103 \(probable\)'
    has out 'line 1: M10007/240169 PRP'
    expect 0 llcl 1063 --prp
    has out '^M1063 is not prime'
    same "$(results status)" "P P C"
}

test_an_imported_cofactor_test_waits_for_its_factors() {
    expect 0 llcl import "$data/prime95/cofP/p0028759.002"
    expect 2 llcl 28759 --prp
    has err 'does not name the factors'
    run_line 'PRP=1,2,28759,-1,"226160777"'
    same "$(jq -c '[.status, ."imported-iteration", ."shift-count"]' results.txt)" '["P",10000,27658]'
}

test_an_import_at_iteration_0_must_be_the_start() {
    for start in 5:2 4:0; do
        { printf '%b' "\\x${start%:*}" && head -c 67 /dev/zero; } >residue
        { echo 'OWL LL 13 N=1*2^523-1 k=0 time=1' && gzip <residue | tail -c 8 | head -c 4 && cat residue; } >save
        expect "${start#*:}" llcl import save
    done
}

test_other_inputs_set_work_aside_until_it_returns() {
    local line="PRP=$aid,1,2,10007,-1"
    begin_line "$line" --proof-power 4
    for other in "PRP=$other_aid,1,2,10007,-1" "$line,99,0,3,4" "$line,\"240169\""; do
        run_line "$other"
        has err 'starting M10007'
    done
    run_line "$line"
    has err 'resuming M10007 PRP from iteration [3-9]'
    same "$(tail -n 1 results.txt | jq -r '"\(.res64) \(.proof.md5) \(.aid)"')" "$right $md5 $aid"
}

test_a_plain_test_leaves_a_cofactors_work() {
    begin_line "$cofactor"
    expect 0 llcl 10007 --prp
    has err 'set aside'
    run_line "$cofactor"
    has err 'resuming M10007/240169 PRP'
    same "$(results '"residue-type"')" "1 5"
}

test_a_test_by_hand_gains_an_assignment() {
    expect 0 llcl 10007 --iters 5000
    run_line "Test=$aid,10007"
    has err 'resuming M10007 from iteration 5000'
}

test_a_cert_belongs_to_its_start_value() {
    local line="Cert=$aid,1,2,10007,-1,9000"
    write_cert 03 && run_line "$line"
    rm -r llcl-10007
    write_cert 05 && begin_line "$line"
    write_cert 03 && run_line "$line"
    has err 'starting M10007 Cert'
    same "$(jq -r '."sha3-hash"' results.txt | uniq -c | awk '{ print $1 }')" 2

    # A start value that comes while a finished line waits is another job's.
    write_cert 05 && echo "$line" >worktodo.txt && touch worktodo.txt.lck
    llcl run --once --engine gmp 2>log &
    await has log 'waiting: .*lck'
    write_cert 07 && rm worktodo.txt.lck
    wait $!
    has log 'resuming M10007 Cert'
    test -s M10007.cert -a ! -s worktodo.txt
}

test_each_result_keeps_its_proof() {
    for line in PRP=10007 "$cofactor" PRP=10007; do run_line "$line" --proof-power 4; done
    same "$(md5sum proof/* | cut -c -32 | sort)" "$(jq -r .proof.md5 results.txt | sort -u)"
    same "$(echo proof/* | wc -w)" 2
}

test_a_proof_that_is_due_outlives_the_next_job() {
    touch proof
    expect 4 llcl 10007 --prp --proof-power 4
    rm proof
    expect 0 llcl 10007 --prp --fresh --iters 10
    same "$(md5sum <proof/10007-4.proof) $(results proof.md5)" "$md5  - $md5"
}

test_fresh_keeps_the_proofs_residues_and_counts_them() {
    expect 0 llcl 10007 --prp --proof-power 4 --iters 9000
    expect 0 llcl 10007 --prp --proof-power 4 --iters 10 --fresh --proof-disk 40K
    has err lowered
    same "$(find llcl-10007/proof.earlier-1 -name '*.residue' | wc -l)" 14
}

run_tests
