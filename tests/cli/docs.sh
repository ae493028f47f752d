#!/usr/bin/env bash
# The manual says what the program does.
# shellcheck disable=SC2016 source=tests/cli/harness.sh
. "$(dirname "$0")/harness.sh"

# In a ```console block, a line that starts with "$ " is run, and each line after it must be part of
# its output, with "..." for any text. A page's examples share a folder, which has the test data.
run_examples() {
    local line
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            bash -c "${line#'$ '}" </dev/null &>out || fail "failed: $line"
        else
            has out "$(sed -E 's/[][().*+?^$|{}\\]/\\&/g; s/(\\\.){3}/.*/g' <<<"$line")"
        fi
    done < <(sed -n '/^```console$/,/^```$/{/^```/!p}' "$1")
}

test_examples() {
    same "$(grep -l '^```console$' "$source_root"/docs/{commands,queue,moving,prp}.md | wc -l)" 4
    for page in "$source_root"/{README,docs/*}.md; do
        mkdir "${page##*/}"
        cp -r "$data/cudalucas" "${page##*/}"
        cd "${page##*/}"
        run_examples "$page"
        cd ..
    done
}

test_every_command_and_option_is_described() {
    local commands
    commands=$(llcl --help | sed -n 's/^  llcl \([a-z][a-z]*\).*/\1/p')
    sed 's/\\-/-/g' "$source_root/docs/llcl.1" >page
    for command in '' $commands; do
        for word in "$command" $(llcl ${command:+"$command"} --help | sed -n 's/^  ... \(--[a-z0-9-]*\).*/\1/p'); do
            has "$source_root/docs/commands.md" "[\` ]$word\\b"
            has page "$word\\b"
        done
    done
}

test_links_lead_somewhere() {
    for page in "$source_root"/{README,docs/*}.md; do
        while read -r link; do
            test -e "${page%/*}/$link" || fail "$page: $link"
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page" || true)
    done
}

run_tests
