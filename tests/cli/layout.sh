#!/usr/bin/env bash
# The layers of src, of which only the first knows the operating system.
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

# Prints "includer included" for each of the project's own includes.
includes() { (cd "$source_root/src" && grep -roE '^#include "[a-z]+/[^"]*' -- * | sed 's/:#include "/ /'); }

test_a_folder_includes_only_those_above_it_in_the_manual() {
    grep -oE '^\| .src/[a-z]+' "$source_root/docs/architecture.md" | cut -d / -f 2 >folders
    same "$(includes | sed 's|/[^ ]*||g' |
        awk 'NR == FNR { rank[$1] = NR; next } !rank[$1] || rank[$1] < rank[$2]' folders -)" ''
}

test_no_headers_include_each_other_in_a_circle() {
    includes | tsort >/dev/null
}

# A module is a .c file with its header.
test_no_modules_include_each_other_in_a_circle() {
    includes | sed -E 's/\.[ch]\b//g' | tsort >/dev/null
}

test_only_what_computes_includes_an_engine() {
    same "$(includes | grep -E '^(store|peers|daemon)/.* (engine|gpu)/' || true)" ''
}

run_tests
