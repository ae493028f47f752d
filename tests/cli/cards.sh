#!/usr/bin/env bash
# Choosing among cards, and fitting kernels to one.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# cards CARD...: as tests/faults/mock_icd.c names them.
cards() { export MOCK_GPU=$* OCL_ICD_VENDORS=$LLCL_BUILD/tests/libmock_icd.so XDG_CACHE_HOME=$PWD/cache; }

devices() { llcl devices --json | jq -r "select(.type == \"device\") | $1" | paste -sd ,; }

test_the_default_is_the_fastest() {
    cards acm-g10/40 gfx906/1 sm_86/8
    same "$(devices .default)" false,true,false
    expect 3 llcl 1398269
    has err 'on gfx906'
    # Cards of one kind are not timed, so these need not work.
    cards sm_89 sm_89
    same "$(devices .default)" true,false
}

test_all_takes_each_card_once_and_no_very_slow_one() {
    cards acm-g10@1/100 gfx1030@2/6 gfx906@2/1 sm_86@3/2
    expect 0 llcl run --once --device all
    has err 'leaving out device 0 \(acm-g10\), which is about [0-9]+ times slower than device 2'
    has err 'leaving out device 1 \(gfx1030\), which is the same card as device 2'
    same "$(grep -c 'leaving out' err)" 2
    expect 0 llcl run --once --device 0,2
    lacks err 'leaving out'
}

test_each_family_is_told_apart() {
    cards sm_61 gfx803 gfx942 gfx1100 pvc no-fp64
    same "$(devices .family)" 'NVIDIA,AMD GCN,AMD CDNA 2 or later,AMD RDNA,Intel,unknown'
}

test_an_amd_card_gets_its_pci_domain() {
    cards gfx90a@5 gfx90a@6 gfx90a@7
    export LLCL_SYSROOT=$PWD
    for card in 0000:05:00.0/0x8086 0002:05:00.0/0x1002 000{1,2}:06:00.0/0x1002; do
        mkdir -p "sys/bus/pci/devices/${card%/*}" && echo "${card#*/}" >"$_/vendor"
    done
    same "$(devices .pci)" 0002:05:00.0,null,0000:07:00.0
}

test_rusticl_is_told_how_to_show_its_cards() {
    cards
    MOCK_PLATFORM=rusticl expect 0 llcl devices
    has out 'set RUSTICL_ENABLE'
}

test_kernels_that_do_not_build_are_replaced() {
    expect 0 llcl 19949 --prp --proof-power 3 --engine gmp
    # A tile in halves is the next plan.
    export FAULT_REFUSE=-DCOLUMNS_PARTS=1 FAULT_DOUBLES=fast
    expect 0 faulty "" llcl verify proof/*.proof --engine fused --fp64
    has err 'do not build'
    expect 0 faulty "" llcl bench 19949 --iters 100 --engine fused --fp64 --validate
    has err 'do not build'
    lacks err 'going back'
}

test_a_job_tunes_once_and_can_be_stopped_meanwhile() {
    local job=(llcl 216091 --engine fused --tune)
    export XDG_CACHE_HOME=$PWD/cache
    "${job[@]}" 2>err &
    await grep -q ': [0-9.]* us/iter' err
    stop TERM $! 143
    has err 'timing a few plans for up to 120 s'
    expect 0 "${job[@]}" --iters 100000
    lacks err timing
    has err 'from iteration [1-9]'
}

run_tests
