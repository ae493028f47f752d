# shellcheck shell=bash
# The harness, with what the tests of a running daemon share.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

run=(llcl run --engine gmp -x 100)

# start OPTION...: a daemon in the background, once it takes requests.
start() {
    "${run[@]}" "$@" >screen 2>log &
    daemon=$!
    await has llcl.log "is running, as process $daemon,"
}

end_daemon() { expect 0 llcl stop "$@" && wait "$daemon"; }
make_hook() { printf '#!/bin/sh\ncat >>events\n%s\n' "${1:-}" >hook && chmod +x hook; }
events() { jq -r .type events | paste -sd ' '; }
is_saved() { compgen -G "llcl-$1/*.ckpt" >/dev/null; }
has_no_jobs() { ! pgrep -P "$daemon"; }
