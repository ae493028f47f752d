#compdef llcl
# Completion for zsh. Commands and options come from `llcl --help`.

local -a names flags
names=(${(f)"$($words[1] --help | sed -n 's/^  llcl \([a-z][a-z]*\).*  \([A-Z].*\)/\1:\2/p')"})
local command=${${words[2,CURRENT-1]}[(r)(${(j:|:)~${names%%:*}})]}

if [[ $words[CURRENT-1] == --engine ]]; then
    compadd auto fused clfft gmp
elif [[ $PREFIX == -* ]]; then
    flags=(${(f)"$($words[1] $command --help | sed -n 's/^  ... \(--[a-z-]*\).*  \(.*\)/\1:\2/p')"})
    _describe option flags
elif ((CURRENT == 2)); then
    _describe command names
else
    _files
fi
