#!/usr/bin/env bash
# Short forms of the kill and flip campaigns.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

test_kill_campaign() {
    STRIDE=3 "$source_root/scripts/kill-campaign" llcl 20
}

test_flip_campaign() {
    "$source_root/scripts/flip-campaign" llcl 15 1 --prp >out
    has out 'went back'
    UNSUMMED=1 "$source_root/scripts/flip-campaign" llcl 30 >out
    has out 'went back'
}

run_tests
