#!/usr/bin/env bash
# Only src/os knows the operating system, and it knows nothing of the rest.
# shellcheck source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# The lines that match in all sources but those of one system, such as src/os/posix.
portable_lines() {
    find "$source_root/src" -type f ! -path "$source_root/src/os/*/*" -exec grep -HnE "$1" {} + || true
}

test_no_system_header_outside_os() {
    local headers='unistd|fcntl|signal|poll|dirent|dlfcn|grp|pwd|pthread|sched|spawn|strings|termios'
    same "$(portable_lines "include [<\"](($headers|glib-unix|windows)\\.h|(sys|linux|systemd|os/[a-z]+)/)")" ''
}

# These come in through the headers of standard C and of GLib.
test_no_system_call_outside_os() {
    local calls='realpath|fileno|fdopen|getline|setenv|kill|unlink|access|strsep|strn?dup|strnlen|memmem|memrchr'
    same "$(portable_lines "\\b($calls)\\(|\\bSIG[A-Z]{3,4}\\b|\\b(pid|mode|off|ssize)_t\\b|struct stat\\b")" ''
}

test_os_includes_no_other_folder() {
    same "$(grep -rn '#include "' "$source_root/src/os" | grep -v '"os/' || true)" ''
}

run_tests
