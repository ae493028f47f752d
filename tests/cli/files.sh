#!/usr/bin/env bash
# Work survives signals, damaged files and disks that fail.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

test_signals_save_and_stop() {
    local signal last=0 now
    for signal in INT TERM HUP; do
        llcl 1398269 --engine gmp -x 5 >out 2>err &
        await test -s out
        stop $signal $! $((128 + $(kill -l $signal)))
        ((last == 0)) || has err "resuming M1398269 from iteration $last:"
        now=$(sed -n 's/.*stopped M1398269 at iteration \([0-9]*\).*/\1/p' err)
        ((now >= $(tail -n 1 out | cut -d ' ' -f 3) && now > last))
        last=$now
        rm out
    done
}

test_a_signal_while_compiling() {
    expect 0 llcl 1398269 --engine gmp --iters 10
    XDG_CACHE_HOME=$PWD POCL_CACHE_DIR=$PWD llcl 1398269 --engine fused 2>err &
    await has err resuming
    stop TERM $! 143
    has err 'stopped M1398269 at iteration 10;'
}

test_one_process_to_an_exponent() {
    llcl 1398269 --engine gmp -x 5 >first 2>&1 &
    await has first Iteration
    expect 4 llcl 1398269 --engine gmp
    has err 'already testing'
    expect 0 llcl 521
    stop TERM $! 143
}

test_damaged_checkpoints_are_set_aside() {
    local newest=llcl-9973/ll-0000006000.ckpt
    expect 0 llcl 10007 --iters 6000
    for damage in "truncate -s 0" "truncate -s 800" "sed -i 2s/6000/6001/" "cp llcl-10007/ll-0000006000.ckpt"; do
        expect 0 llcl 9973 --fresh --iters 3000
        expect 0 llcl 9973 --iters 6000
        $damage $newest
        expect 0 llcl 9973
        has err "$newest.damaged-"
        has err 'resuming M9973 from iteration 3000'
        has out 0x18157db4bc99e72a
    done
    test -e $newest.damaged-1 -a -e $newest.damaged-4
}

# A PRP test, since a Jacobi check would save at moments of its own.
test_a_save_is_durable_before_an_old_one_goes() {
    expect 0 llcl 9973 --prp --iters 1000
    expect 0 llcl 9973 --prp --iters 2000
    expect 0 llcl 9973 --prp --iters 3000
    expect 0 traced -y -s 0 -e trace=write,fsync,rename,unlink llcl 9973 --prp --iters 4000 --keep 1
    grep -e prp-0000004000 -e 'llcl-9973>' -e 'unlink(' trace | cut -d '(' -f 1 | xargs |
        has - 'write fsync rename fsync unlink'
    (($(stat -c %s llcl-9973/prp-0000004000.ckpt) < 9973 / 8 + 1000))
}

test_a_full_disk_keeps_the_old_saves() {
    expect 0 llcl 86243 --iters 100
    expect 4 traced -e inject=fsync:error=ENOSPC llcl 86243 --iters 2000 -c 500
    has err 'warning: cannot save.*No space'
    same "$(ls llcl-86243)" $'ll-0000000100.ckpt\nll-residues.txt\nlock'
    expect 0 traced -e inject=fsync:error=ENOSPC:when=1..2 llcl 86243 --iters 5000 -c 500
    has err 'saving works again'
}

test_a_result_that_cannot_be_written_is_kept() {
    mkdir results.txt
    expect 4 llcl 9973
    has err 'the result is safe'
    rmdir results.txt
    expect 0 llcl 9973
    lacks err 'resuming|starting'
    expect 0 llcl 9973
    same "$(results res64)" 18157DB4BC99E72A
}

test_a_held_results_lock_is_waited_for() {
    touch results.txt.lck
    llcl 521 2>err &
    await has err 'waiting to record.*results.txt.lck'
    test ! -e results.txt
    rm results.txt.lck
    wait $!
    same "$(results status)" P
}

test_results_as_windows_saves_them() {
    printf 'an older line' | iconv -t UTF-16 >results.txt
    expect 0 llcl 521 --user José
    same "$(iconv -f UTF-16 results.txt | sed 1d | jq -r .user)" José
}

run_tests
