#!/usr/bin/env bash
# The kernels, in the shapes that GPUs get, under a simulator that sees races and stray accesses.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# Oclgrind cannot run what LLVM leaves behind when it inlines a function that returns a struct.
simulate() {
    LLCL_TEST_DEVICE=0 OCLGRIND_BUILD_OPTIONS="-DSTRICT_ATOMICS -Dalways_inline=noinline" expect 0 \
        oclgrind --data-races --check-api --log findings "$LLCL_BUILD/tests/engine_test" -p "$1"
    has out "^ok 1 $1"
    cat findings
    test ! -s findings
}

test_fused() { simulate /small/gpu; }
test_fused_with_odd_radices_in_two_buffers() { simulate /small/halved-odd; }
test_fused_without_doubles() { simulate /small/no-fp64; }
test_fused_with_tiles_in_parts() { simulate /small/tiles-in-parts; }
test_clfft() { simulate /small/clfft; }

run_tests
