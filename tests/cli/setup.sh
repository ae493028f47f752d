#!/usr/bin/env bash
# Each fault of set-up ends in a running test, or in a sentence that says what to do.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

pocl=$(cat /etc/OpenCL/vendors/pocl.icd)

# machine ICD_LINE...: one with only these drivers, and no hardware until a test adds some.
machine() {
    local number=0
    mkdir -p vendors root/dev/dri root/sys/bus/pci/devices
    for line; do echo "$line" >vendors/$number.icd && number=$((number + 1)); done
    export OCL_ICD_VENDORS=$PWD/vendors LLCL_SYSROOT=$PWD/root OCL_ICD_PLATFORM_SORT=none
}

add_card() {
    local card=root/sys/bus/pci/devices/0000:65:00.0
    mkdir -p $card && echo 0x030200 >$card/class && echo "$1" >$card/vendor
}

mock=$LLCL_BUILD/tests/libmock_icd.so

test_no_driver() {
    machine
    expect 0 llcl devices
    has out 'no OpenCL driver is registered'
    expect 0 llcl 1398269 --iters 10
    has err 'runs on the CPU: no OpenCL driver'
}

test_a_gpu_without_its_driver_stops_a_long_test() {
    machine "$pocl"
    add_card 0x1002
    for command in 1398269 'run --once' selftest; do
        # shellcheck disable=SC2086
        expect 3 llcl $command
        has err 'AMD GPU at 0000:65:00.0; install ROCm.*--device cpu'
        same "$(wc -l <err)" 1
    done
    expect 0 llcl 21701
    expect 0 llcl run --once --device cpu
    # A server's display is no GPU.
    add_card 0x1a03
    expect 0 llcl run --once
}

test_a_broken_driver() {
    machine libmissing.so.1 "$pocl"
    expect 0 llcl devices
    has out '0.icd names a driver that cannot be loaded .*libmissing.so.1'
    has out 'usable, and the default'
    add_card 0x10de
    expect 3 llcl 1398269
    has err 'cannot be loaded'
}

test_an_empty_platform_hides_nothing() {
    machine "$mock" "$pocl"
    export MOCK_GPU=
    expect 0 llcl devices
    has out '"Mock" shows no device'
    expect 0 llcl bench 26981 --engine fused --iters 1000
    has out 639153e7facf9d28
}

test_no_permission_names_the_group() {
    machine "$pocl"
    for node in kfd dri/renderD128; do
        install -m 0 /dev/null root/dev/$node
        ((EUID != 0)) || { chgrp video root/dev/$node && chmod 660 root/dev/$node; }
        expect 3 as_user llcl 1398269
        has err "no permission to use .*/dev/$node; .*group.* video"
        rm -f root/dev/$node
    done
}

test_no_double_precision() {
    machine "$mock" "$pocl"
    export MOCK_GPU=no-fp64
    expect 0 llcl devices
    has out 'usable, and the default'
    has out 'no double precision, which only the clfft engine needs'
    expect 3 llcl 1398269 --fp64
    has err 'no-fp64 has no double precision, which --fp64 .*needs'
    expect 3 llcl 1398269 --engine clfft
    has err 'no double precision, which the clfft engine needs'
    expect 0 llcl 1398269 --device cpu --engine gmp --iters 10
}

test_all_leaves_out_a_card_that_lacks_the_doubles_asked_for() {
    machine "$mock" "$pocl"
    export MOCK_GPU=no-fp64 FAULT_DOUBLES=fast
    expect 0 llcl add 9973
    expect 3 faulty "" llcl run --once --fp64 --device 0,1
    has err 'no-fp64 has no double precision'
    expect 0 faulty "" llcl run --once --fp64 --device all
    same "$(results res64)" 18157DB4BC99E72A
}

test_too_little_memory() {
    machine "$mock"
    MOCK_GPU=tiny expect 3 llcl 1398269
    has err 'too little memory'
    export MOCK_GPU=small
    expect 0 llcl devices
    has out 'holds exponents up to about [0-9]+ million'
    expect 3 llcl 147000011
    has err 'needs [0-9]+ MiB of device memory'
}

# PoCL stands in for NVIDIA's library.
test_an_unregistered_driver_is_used() {
    machine
    unset OCL_ICD_VENDORS
    export OPENCL_VENDOR_PATH=$PWD/vendors LD_LIBRARY_PATH=$PWD/lib/arch
    expect 3 llcl bench 26981 --engine fused
    library=$(PATH=$PATH:/sbin ldconfig -p | awk '$1 ~ /^libpocl\.so/ { path = $NF } END { print path }')
    # It looks for its own files beside its library.
    mkdir -p lib/arch
    ln -s "$library" lib/arch/libnvidia-opencl.so.1
    ln -s "${library%/*}/pocl" lib/arch/pocl
    ln -s /usr/share share
    for engine in fused clfft; do
        expect 0 llcl bench 26981 --engine $engine --iters 1000
        has out 639153e7facf9d28
    done
}

test_a_compilers_chatter_stays_out() {
    FAULT_CHATTER=1 expect 0 faulty "" llcl 19937 --engine clfft --iters 10
    lacks err warning
}

test_a_large_number_in_the_settings_does_not_wrap() {
    printf '%s\n' '# a lone " and 4294968296' 'user = "4294968296";' 'proof-disk = "60G";' >llcl.conf
    expect 0 llcl 521
    same "$(results user)" 4294968296
    echo 'report = 4294968296;' >>llcl.conf
    expect 2 llcl 607
    has err 'llcl.conf:4: bad value for report.*4294968296'
    echo 'proof-disk = 60000000000;' >llcl.conf
    expect 2 llcl 607
    has err '"60000000000" is not a size'
}

test_suggestions() {
    expect 2 llcl stauts
    has err 'did you mean llcl status\?'
    expect 2 llcl 521 --engin gmp
    has err 'did you mean --engine\?'
    echo 'chekpoint = 5;' >llcl.conf
    expect 2 llcl 521
    has err 'did you mean checkpoint\?'
}

run_tests
