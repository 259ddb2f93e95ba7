# shellcheck shell=bash
# Completion for heapsql. Commands, flags and their values are read from the program's help.

_heapsql_commands() {
    "$1" help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z][^ ]*\).*/\1/p'
}

# Prints the reports that the help text $1 of batch lists.
_heapsql_reports() {
    sed -nE 's/.*REPORT is (.*) or ([a-z]+),.*/\1 \2/p' <<<"$1" | tr -d ',[:upper:]'
}

# Prints the words that can follow $3, given the help text $1 and the number $2 of operands so far.
_heapsql_choices() {
    local flags
    flags=$(sed -n '/^Flags:/,/^$/p' <<<"$1")
    if [[ $3 == -* ]] && flags=$(grep -E -- " $3(, -[-a-zA-Z]+)* [^ ]" <<<"$flags"); then
        # The help of a flag with few values opens with them: "a, b or c". A lone word is in "N|peak".
        sed -nE -e 's/.* [A-Z]+\|([a-z]+) .*/\1/p' \
            -e 's/.*[^ ]  +(([a-z0-9-]+, )*[a-z0-9-]+) or ([a-z0-9-]+)([,;:].*| \(.*)?$/\1 \3/p' <<<"$flags" |
            tr -d ,
    elif (($2 == 0)); then
        sed -nE '1s/.* \[FLAGS\] [[{(]?(([a-z0-9_-]+\|)+[a-z0-9_-]+).*/\1/p' <<<"$1" | tr '|' ' '
    fi
}

_heapsql() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 commands command='' operands=0 word help words
    local takes_trace=''
    commands=$(_heapsql_commands "$program")
    # Bash splits --flag=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]]; then
            command=$word operands=0
        elif [[ $word != -* ]]; then
            operands=$((operands + 1))
        fi
    done
    help=$("$program" help ${command:+"$command"} 2>/dev/null)

    if [[ $current == -* ]]; then
        words=$(sed -nE '/^Flags:/,/^$/s/^ {2,6}(-., )*(--[^ ]+).*/\2/p' <<<"$help")
    elif [[ $operands == 0 && $previous != -* && $command == help ]]; then
        words=$commands
    elif [[ $operands == 0 && $previous != -* && ${command:-batch} == batch ]]; then
        # A trace can stand where a command or a batch's report can.
        words=$commands takes_trace=yes
        [[ -z $command ]] || words=$(_heapsql_reports "$help")
        compopt -o filenames 2>/dev/null
    else
        words=$(_heapsql_choices "$help" "$operands" "$previous")
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$words" -- "$current"
        [[ -z $takes_trace ]] || compgen -f -- "$current"
    )
}

complete -o default -F _heapsql heapsql
