#!/usr/bin/env bash
# Whole tests, against CUDALucas's own results and screen log.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

cudalucas=$data/cudalucas

test_cudalucas_results_and_screen() {
    expect 2 llcl crosscheck "$cudalucas/results.txt"
    has out 'M86249: nothing to compare'
    expect 0 llcl crosscheck --compute "$cudalucas"/{results.txt,screen-132049.txt}
    same "$(grep -c ': match: ' out)" 5
    has out 'M86249: match: .*the result; the shifts differ'
    test ! -e results.txt

    # The residues are now in llcl's logs.
    sed s/0xe7376c59/0xe7376c58/ "$cudalucas/screen-132049.txt" >screen
    expect 1 llcl crosscheck screen
    has out 'MISMATCH: .* iteration 110000, where screen:46 has 0xe7376c58.*last agreement .* 100000'
    sed s/0x422c/0x422d/ "$cudalucas/results.txt" | sed 's/$/\r/' | iconv -t UTF-16 >changed
    expect 1 llcl crosscheck changed --json
    same "$(jq -r .verdict out | xargs)" "match match mismatch match"
}

run_tests
