#!/usr/bin/env bash
# A short form of the kill campaign.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

test_kill_campaign() {
    "$source_root/scripts/kill-campaign" llcl 20
}

run_tests
