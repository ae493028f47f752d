#!/usr/bin/env bash
# Work on its way in from another program's folder and out to AutoPrimeNet, and the disk that it takes.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

aid=00112233445566778899AABBCCDDEEFF
run=(llcl run --once --engine gmp)
proof_md5=a262b6cffa03662880aca28206f635ff # Of M10007 with power 4, as PRPLL makes it.

is_trimmed() { grep -aq '"trimmed":true' "llcl-$1"/*.ckpt; }
trimmed() { for p; do if is_trimmed "$p"; then echo "$p"; fi; done | xargs; }

prpll_folder() {
    mkdir theirs
    cp -r "$data/prpll/10007" theirs && cp "$data/peers/10007-000005000.prp" theirs/10007
}

test_results_are_told_sent_from_unsent() {
    cp "$data/autoprimenet/prime.ini" .
    expect 0 llcl add 9973
    has out 'to worktodo-0.txt'
    echo 523 >worktodo.txt
    cp "$data/prpll/gpuowl-0.log" .
    expect 0 "${run[@]}" -x 5000
    same "$(jq .exponent results-0.txt | xargs)" '9973 523'
    has err 'results? in results-0.txt (is|are) unsent: .*llcl autoprimenet'
    has gpuowl-0.log 'llcl .*: M9973 Iteration 5000'
    cmp gpuowl-0.log.earlier-1 "$data/prpll/gpuowl-0.log"
    head -n 1 results-0.txt | sed 's/$/\r/' >results_sent-0.txt
    expect 1 llcl status --check
    has out '1 result in results-0.txt is unsent'
    cp results-0.txt results_sent-0.txt
    expect 0 llcl 607
    expect 0 llcl status
    has out 'results-0.txt: 2 results, .*; none unsent'
    has out 'in results.txt is unsent: AutoPrimeNet does not read that file'
}

test_an_overdue_result_is_an_error() {
    expect 0 llcl 523
    sed -i 's/"timestamp": "..../"timestamp": "2020/' results.txt
    expect 0 "${run[@]}"
    lacks err unsent
    touch results_sent.txt
    expect 0 "${run[@]}"
    has llcl.log 'error: 1 result in results.txt is unsent'
}

test_the_edit_of_autoprimenet() {
    expect 2 llcl autoprimenet
    for version in One Two; do
        printf 'A_RESULT_PATTERN = 1\r\nRESULT_PATTERN = re.compile(r%s)\r\n' "'\"(?:$version|b)\"'" >autoprimenet.py
        chmod 750 autoprimenet.py && cp autoprimenet.py $version
        expect 0 llcl autoprimenet
        expect 0 llcl autoprimenet "$PWD/autoprimenet.py"
        has out already
        cmp autoprimenet.py <(sed 's/(?:/&llcl|/' $version)
        cmp autoprimenet.py.orig $version
    done
    cmp autoprimenet.py.orig.earlier-1 One
    test -x autoprimenet.py
    echo 'print(1)' >other.py
    expect 2 llcl autoprimenet other.py
    has err 'has no RESULT_PATTERN'
    expect 2 llcl autoprimenet "$(command -v true | sed 's|^true$|/bin/true|')"
    has err 'not a Python script'
}

test_a_prpll_folder_keeps_its_proof_and_its_lines() {
    prpll_folder
    printf '%s\n' "PRP=$aid,1,2,10007,-1,70,0" 'Factor=607,1,2' 'DoubleCheck=523,60,1' >theirs/worktodo-0.txt
    expect 0 llcl import theirs
    has err 'M10007 keeps its proof, with power 4'
    has err 'leaving the line "Factor'
    expect 0 "${run[@]}"
    same "$(results aid) $(results proof.md5) $(results '"imported-iteration"')" "$aid null $proof_md5 null 5000 null"
    expect 2 llcl import theirs
    test ! -s worktodo.txt
}

test_a_damaged_residue_lowers_or_loses_the_proof() {
    prpll_folder
    printf x | dd of=theirs/10007/proof/626 bs=1 seek=9 conv=notrunc status=none
    expect 0 llcl import theirs/10007/10007-000005000.prp --json
    same "$(jq '."proof-power"' out)" 3
    rm theirs/10007/proof/2502
    expect 0 llcl import theirs --fresh
    has err 'will have no proof.*2502'
}

test_the_folders_of_the_other_programs() {
    mkdir theirs
    cp "$data"/{cudalucas/c132049,mlucas/ll-mid/p150001,prime95/prp/p0020011.002,prime95/cofP/p0028759.002} theirs
    cp "$data/mlucas/ll-end/p150001" theirs/q150001
    head -c 999 theirs/c132049 >theirs/t132049
    expect 0 llcl import theirs
    has out 'M150001 at iteration 140000'
    has out 'M28759 PRP .* does not name the factors'
    has err "M20011 will have no proof.*this save is Prime95's"
    has err 'passing over theirs/t132049'
    same "$(xargs <worktodo.txt)" 'PRP=1,2,20011,-1 Test=132049 Test=150001'
    expect 2 llcl import "$data/prime95/ll20023"
    has err 'M20023, which is finished'
    mkdir more
    expect 2 llcl import more
    mv theirs/t132049 more
    echo "Cert=$aid,1,2,7,-1,2" >more/worktodo.txt && printf '\3' >more/M7.cert
    expect 2 llcl import more
    has err '1 of the tests'
    has worktodo.txt Cert=
    cmp M7.cert more/M7.cert
}

test_an_imported_assignment_gets_its_save() {
    mkdir theirs && cp "$data/cudalucas/c132049" theirs
    echo "DoubleCheck=$aid,132049,60,1" >theirs/worktodo.txt
    echo 'Test=523' >theirs/worktodo.add
    expect 0 llcl add 132049 "Test=$aid,523"
    expect 0 llcl import theirs
    same "$(xargs <worktodo.txt)" "Test=$aid,523 DoubleCheck=$aid,132049,60,1 Test=523"
    has err 'warning: worktodo.txt has .*523, the same test as Test=523'
}

test_a_job_beside_a_peers_save_says_so() {
    mkdir ll-1257787 && cp "$data"/prpll/1257787-*.ll ll-1257787
    cp "$data"/{cudalucas/c132049,mlucas/ll-mid/p150001} . && cp "$data/prime95/ll20023/p0020023.002" p0A20023
    for save in 132049:c132049 150001:p150001 20023:p0A20023 1257787:ll-1257787/; do
        expect 0 llcl "${save%:*}" --iters 1 --engine gmp
        has err "llcl import --fresh ./${save#*:}"
    done
    expect 0 llcl 523
    lacks err import
}

test_finished_tests_are_trimmed() {
    mkdir llcl-523 && cp "$data/version-1/prp-0000000523.ckpt" llcl-523
    cp -r llcl-523 stored
    expect 0 llcl add "Test=$aid,9973" 521 PRP=1,2,10007,-1 1061 1063
    expect 0 "${run[@]}" --keep-finished 1
    same "$(trimmed 9973 521 10007 1061 1063)" '9973 10007 1061'
    diff -r stored llcl-523
    (($(cat llcl-9973/*.ckpt | wc -c) < 9973 / 8))
    expect 0 llcl 10007 --prp
    has out 0x81fda3e5f3d030ef
    expect 0 llcl add "Test=$aid,9973"
    expect 0 "${run[@]}"
    has_results 5
    mv results.txt theirs.txt
    expect 0 llcl crosscheck theirs.txt
    has out '^M10007.*: match'
}

test_an_unsent_result_is_not_trimmed() {
    cp "$data/autoprimenet/prime.ini" .
    expect 0 llcl add 523 1061
    expect 0 "${run[@]}" --keep-finished 0
    same "$(trimmed 523 1061)" ''
    tail -n 1 results-0.txt >results_sent-0.txt
    expect 0 llcl 521 --keep-finished 0
    same "$(trimmed 523 1061 521)" 1061
}

test_proof_dir() {
    local prp=(llcl 10007 --prp --proof-power 4 --engine gmp)
    expect 0 "${prp[@]}" --iters 5000 --proof-dir "$PWD/other disk"
    same "$(find 'other disk' -name '*.residue' | wc -l) $(find llcl-10007 -name '*.residue' | wc -l)" '7 0'
    mv 'other disk' unmounted
    expect 4 "${prp[@]}"
    has err 'residues are in .*other disk.*, which is not there'
    mv unmounted 'other disk'
    expect 0 "${prp[@]}"
    same "$(md5sum <proof/10007-4.proof) $(ls 'other disk')" "$proof_md5  - "
    expect 4 "${run[@]}" --proof-dir results.txt
}

test_proof_dir_with_a_moved_or_copied_work_folder() {
    local prp=(llcl 10007 --prp --proof-power 4 --engine gmp)
    expect 0 "${prp[@]}" --iters 5000 --dir inside --proof-dir residues
    expect 0 "${prp[@]}" --iters 5000 --dir outside --proof-dir ../big
    mv inside moved && cp -a moved twin && cp -a outside copy
    expect 4 "${prp[@]}" --dir copy
    has err 'belong to the same test in .*/outside;'
    rm -r outside
    for dir in twin moved copy; do
        expect 0 "${prp[@]}" --dir $dir
        same "$(md5sum <$dir/proof/10007-4.proof)" "$proof_md5  -"
    done
    rmdir big moved/residues
}

test_proof_dir_goes_away_under_a_job() {
    expect 0 llcl add PRP=1,2,30011,-1
    "${run[@]}" --proof-power 6 --proof-dir disk 2>log &
    await compgen -G 'disk/*/*.residue'
    mv disk off
    wait $! && fail 'it went on'
    has log 'setting M30011 aside'
    mv -T off disk
    expect 0 "${run[@]}"
    same "$(results proof.power)" 6
}

run_tests
