# shellcheck shell=bash
# Completion for bash. Commands and options come from `llcl --help`.

_llcl() {
    local word=${COMP_WORDS[COMP_CWORD]} commands command='' choices each
    commands=$("$1" --help | sed -n 's/^  llcl \([a-z][a-z]*\).*/\1/p')
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $'\n'$commands$'\n' != *$'\n'$each$'\n'* ]] || command=${command:-$each}
    done
    if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --engine ]]; then
        choices='auto fused clfft gmp'
    elif [[ $word == -* ]]; then
        choices=$("$1" ${command:+"$command"} --help | sed -n 's/^  ... \(--[a-z-]*\).*/\1/p')
    elif ((COMP_CWORD == 1)); then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _llcl llcl
