#!/usr/bin/env bash
# The queue, with files, folders and output as people keep them.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

run=(llcl run --engine gmp)

test_a_writer_that_stays_open() {
    "${run[@]}" 2>log &
    exec 3>>worktodo.txt 4>worktodo.add
    echo 521 >&3
    await has_results 1
    await lacks worktodo.txt '[0-9]'
    # Each line comes in two parts, the first of which is a job too.
    printf 127 >&3 && printf Test=3 >&4
    await has log 'waiting: .*writing the last line'
    echo 9 >&3
    await has_results 2
    exec 3>&-
    printf '1\n607\n' >&4
    await has_results 4
    exec 4>&-
    await test ! -s worktodo.txt -a ! -e worktodo.add
    stop TERM $! 0
    same "$(jq .exponent results.txt | sort -n | xargs)" "31 521 607 1279"
}

test_a_writer_that_does_not_append() {
    "${run[@]}" 2>log &
    local daemon=$!
    exec 3>worktodo.txt
    echo 521 >&3 && echo 607 >worktodo.add
    llcl add 127 2>added 3>&- &
    await has log 'waiting: .*has worktodo.txt open for writing'
    await has added waiting
    echo 'Test=1279 # as long as those two' >&3
    exec 3>&-
    wait $!
    await has_results 4
    stop TERM $daemon 0
    same "$(jq .exponent results.txt | sort -n | xargs)" "127 521 607 1279"
}

test_a_busy_writer_that_takes_no_lock() {
    local count=0
    printf '%s\n' 3 5 7 11 13 17 19 23 29 31 >worktodo.txt
    "${run[@]}" 2>log &
    until has_results 10 2>/dev/null; do
        for _ in {1..200}; do echo "# $((++count))" >>worktodo.txt; done
        kill -0 $!
    done
    await lacks worktodo.txt '^[^#]'
    stop TERM $! 0
    seq -f '# %.0f' $count | cmp - worktodo.txt
}

# So a bind mount holds too.
test_the_work_file_stays_the_same_file() {
    echo 521 >worktodo.txt && chmod 660 worktodo.txt && ln worktodo.txt link
    expect 0 llcl add 607 'Test=127 # für'
    expect 0 "${run[@]}" --once
    test worktodo.txt -ef link -a ! -s link
    same "$(stat -c %a worktodo.txt) $(results exponent)" "660 521 607 127"
}

test_a_work_file_that_cannot_be_changed() {
    { echo 521 && seq -f '# %.0f' 20000; } | tee before >worktodo.txt
    (ulimit -f 100 && expect 4 "${run[@]}" --once)
    has err 'cannot change worktodo.txt: .*too large'
    cmp before worktodo.txt
    expect 0 "${run[@]}" --once
    has_results 1
    lacks worktodo.txt '^521'
}

test_users_share_a_folder() {
    umask 077
    mkdir -m 777 shared
    expect 0 llcl add --dir shared 521
    expect 0 llcl 607 --dir shared --prp --proof-power 2 --iters 300
    expect 0 as_user llcl add --dir shared PRP=607
    expect 0 as_user llcl run --once --engine gmp --dir shared
    test -s shared/proof/607-2.proof -a ! -s shared/worktodo.txt

    # An editor has left the file read-only, or to another user.
    echo 127 >shared/worktodo.txt && chmod 444 shared/worktodo.txt
    expect 0 as_user llcl add --dir shared 89
    expect 0 as_user llcl run --once --engine gmp --dir shared
    same "$(wc -l <shared/results.txt) $(stat -c '%a %s' shared/worktodo.txt)" "4 444 0"
}

test_additions_that_llcl_may_not_write() {
    mkdir -m 777 shared
    echo 521 >shared/worktodo.add.taken && echo 607 >shared/worktodo.add && chmod 444 shared/*
    expect 0 llcl status --dir shared
    has out 'worktodo.add: 1 line waiting'
    expect 0 as_user llcl run --once --engine gmp --dir shared
    same "$(jq .exponent shared/results.txt | xargs) $(echo shared/worktodo*)" "521 607 shared/worktodo.txt"

    # Only root can make the file another user's.
    ((EUID == 0)) || return 0
    echo 127 >shared/worktodo.add && chmod +t shared
    expect 4 as_user llcl run --once --engine gmp --dir shared
    has err 'worktodo.add is not queued, since .* neither empty nor remove'
    lacks err 'left to run'
    same "$(wc -l <shared/results.txt) $(cat shared/worktodo*)" "2 127"
}

test_links_that_lead_nowhere() {
    "${run[@]}" 2>log &
    await has log waiting
    ln -s share/queue worktodo.txt
    await has log 'waiting: worktodo.txt is a link to share/queue, which is not there'
    expect 4 llcl status
    mkdir share && echo 521 >share/queue
    await has_results 1
    stop TERM $! 0
    rm -r share results.txt llcl-521
    expect 4 "${run[@]}" --once
    expect 4 llcl add 521
    rm worktodo.txt
    for name in llcl.conf llcl-607 llcl-607/proof results.txt proof; do
        mkdir -p "$(dirname $name)" && ln -s gone $name
        expect 4 llcl 607 --prp --proof-power 2
        has err "$name is a link to gone"
        rm $name
    done
    expect 0 llcl 607 --prp
    has_results 1
    test -s proof/607-2.proof
}

test_a_removed_folder_is_made_again() {
    mkdir work && echo 44501 >work/worktodo.txt
    (cd work && exec "${run[@]}" -x 1000) >first 2>log &
    await has first Iteration
    mv work gone && rm -r gone
    await has work/results.txt 40755C45A05FA7C0
    expect 4 "${run[@]}" --dir work
    echo 521 >work/worktodo.txt
    await has work/results.txt '"exponent": 521'
    stop TERM $! 0
}

test_a_moved_folder_is_followed() {
    expect 4 "${run[@]}" --once --dir work
    has err 'work folder work: No such'
    test ! -e work
    echo 'M( 521 )P, n = 1K' >theirs
    "${run[@]}" --dir work -x 1000 --against theirs >first 2>log &
    await has log waiting
    expect 0 llcl add --dir work 44501 521
    await has first Iteration
    mv work moved
    await has log 'against .*theirs: 1 agreed'
    await test ! -s moved/worktodo.txt
    stop TERM $! 0
    has log 'has moved to .*/moved'
    test ! -e work
    same "$(jq .exponent moved/results.txt | xargs)" "44501 521"
}

test_a_result_needs_no_checkpoint() {
    expect 0 llcl 521 --iters 100
    mkdir -p llcl-521/ll-queued
    echo 521 >worktodo.txt
    expect 0 "${run[@]}" --once
    has err 'the result is in results.txt only'
    has_results 1
}

# odd LACK COMMAND...: see tests/faults/odd_files.c.
odd() { ODD_FILES=$1 LD_PRELOAD=$LLCL_BUILD/tests/libodd_files.so "${@:2}"; }

test_file_systems_that_lack_a_call() {
    for lack in locks leases links sync sizes moves; do
        printf '%s\n' 521 PRP=607 >worktodo.add
        odd $lack expect 0 "${run[@]}" --once --proof-power 2
        expect 0 llcl verify proof/607-2.proof
        same "$(results status) $(cat worktodo.*)" "P P "
        rm -r proof results.txt llcl-*
    done
}

test_without_locks_a_second_daemon_is_still_refused() {
    export ODD_FILES=locks LD_PRELOAD=$LLCL_BUILD/tests/libodd_files.so
    "${run[@]}" 2>log &
    await has log waiting
    expect 4 "${run[@]}"
    expect 0 llcl status
    has out 'is running'
    stop KILL $! 137
    expect 0 "${run[@]}" --once
}

test_pipes_and_devices() {
    expect 2 llcl 521 --config <(yes '#')
    has err 'over the limit'
    expect 0 llcl crosscheck --compute <(echo 'M( 521 )P, n = 1K')
    mkfifo worktodo.txt
    expect 4 "${run[@]}" --once
    has err 'worktodo.txt is a pipe'
    ln -s /dev/full results.txt
    expect 4 llcl 521
    has err 'the result is safe'
}

test_output_that_goes_nowhere() {
    llcl 9973 -x 500 -c 500 <&- >&- 2>&-
    expect 1 grep -r Iteration llcl-9973 results.txt
    printf '%s\n' 521 607 >worktodo.txt
    "${run[@]}" --once >/dev/full 2>err
    has err 'standard output takes no more'
    mkfifo pipe && exec 3<>pipe
    echo 4423 >worktodo.txt
    "${run[@]}" --once -x 1 >pipe 2>err
    same "$(results exponent) $(<worktodo.txt)" "9973 521 607 4423 "
}

test_a_slow_reader_is_no_hung_device() {
    llcl 4423 -x 1 --watchdog 0.3s 2>err | { sleep 1.5 && wc -l; } >out
    lacks err answered
    (($(<out) > 4420))
}

test_settings_and_program_change_under_the_daemon() {
    printf '%s\n' 'user = "Jos\xc3\xa9 \"J\"";' >llcl.conf
    install "$(command -v llcl)" program
    ./program run --engine gmp 2>log &
    await has log waiting
    echo 'user = ann;' >llcl.conf
    install /bin/false new && mv new program
    echo 521 >worktodo.txt
    await has_results 1
    stop TERM $! 0
    same "$(results user)" 'José "J"'
}

test_text_stays_as_it_is() {
    for name in Müller Łukasz テスト Ёж $'\xd9\x85\xdb\x8c\xe2\x80\x8c\xd8\xb1'; do
        echo "user = \"$name\";" >llcl.conf
        expect 0 llcl 127 --fresh
        same "$(tail -n 1 results.txt | jq -r .user)" "$name"
    done
    printf '# f\xfcr\nuser = "M\xfcller";\n' >llcl.conf
    expect 2 llcl 127
    has err 'llcl.conf:2: .*M\\xfcller" is not UTF-8'
    rm llcl.conf
    printf '# \x83\x65\x83\x58\x95\x5c\n# \xe3\x83\x86\n' | tee others >worktodo.txt
    printf '\xa0PRP=1,2,29,-1,\x93233\x94\n' >>worktodo.txt
    expect 0 "${run[@]}" --once
    cmp others worktodo.txt
}

test_no_file_commands_the_terminal() {
    printf '\x9b2JTest=1\n' >worktodo.txt
    printf '%s\n' '{"exponent": 5, "worktype": "\u001b[2J", "timestamp": "\u009b\nx"}' >results.txt
    expect 0 llcl status
    expect 4 llcl verify $'\e]0;x\a' && llcl status >>err && llcl status --json >>err
    LC_ALL=C lacks err $'[[:cntrl:]\x9b]'
}

test_encodings_meet_in_one_file() {
    printf '# mine\r\n' | iconv -t UTF-16 | tee results.txt >worktodo.txt
    echo 'a note' >>results.txt
    printf 'PRP=1,2,29,-1,\x93233\x94\n# f\xfcr\n' >worktodo.add
    expect 0 "${run[@]}" --once
    has err 'not UTF-8 are spelled out'
    echo Test=10007 >>worktodo.txt
    expect 0 "${run[@]}" --once
    same "$(iconv -f UTF-16 worktodo.txt)" $'# mine\r\n# f\\xfcr\r'
    same "$(grep -ao '^{.*' results.txt | jq .exponent | xargs)" "29 10007"
}

run_tests
