# Bash completion for kstatctl and kstatd. Commands, options and their choices are read from the
# program's own help, so this file names none of them. It needs nothing from bash-completion.

# _kstat_read_help PROGRAM [COMMAND]: fills the caller's commands, options, values and operands.
_kstat_read_help() {
    local line in_commands=
    local option='^  ((-[[:alpha:]]), )?(--[-[:alnum:]]+)( ([^ ]+))?'
    commands=() options=() operands=
    while IFS= read -r line; do
        if [[ $line == Usage:* ]]; then
            operands=${line#*'[OPTIONS]'}
        elif [[ $line != ' '* ]]; then
            [[ $line == Commands: ]] && in_commands=1 || in_commands=
        elif [[ $line =~ $option ]]; then
            options+=("${BASH_REMATCH[3]}")
            values[${BASH_REMATCH[3]}]=${BASH_REMATCH[5]}
            values[${BASH_REMATCH[2]:--}]=${BASH_REMATCH[5]}
        elif [[ $in_commands && $line =~ ^\ \ ([^ ]+) ]]; then
            commands+=("${BASH_REMATCH[1]}")
        fi
    done < <("$@" --help 2>/dev/null)
    values[-]=
}

# _kstat_offer COMPGEN_OPTION...: of the caller's current word.
_kstat_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# _kstat_offer_value NAME: as help spells it, FILE or table|json|csv.
_kstat_offer_value() {
    # For paths, readline's own completion knows best how to quote.
    case $1 in
    *FILE* | *PATH*) compopt -o default 2>/dev/null ;;
    *DIR*) compopt -o dirnames 2>/dev/null ;;
    USER) _kstat_offer -u ;;
    GROUP) _kstat_offer -g ;;
    [[:lower:][:digit:]]*) _kstat_offer -W "${1//|/ }" ;;
    esac
}

# Bash splits --since=03:12 at the = and the :. Fills the caller's words with whole ones, up to the
# cursor.
_kstat_join_words() {
    local word glued=
    words=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if [[ ($glued || $word == [=:]) && ${#words[@]} -gt 0 ]]; then
            words[-1]+=$word
        else
            words+=("$word")
        fi
        [[ $word == [=:] ]] && glued=1 || glued=
    done
}

_kstat() {
    local program=${1/#\~\//$HOME/} current=$2
    local word command='' awaited='' only_operands='' given=0 operands
    local -a words commands options
    local -A values=()
    COMPREPLY=()
    _kstat_join_words
    _kstat_read_help "$program"

    for word in "${words[@]:0:${#words[@]}-1}"; do
        if [[ $awaited ]]; then
            awaited=
        elif [[ ! $only_operands && $word == -- ]]; then
            only_operands=1
        elif [[ ! $only_operands && $word == -* ]]; then
            awaited=${values[$word]:-}
        elif [[ $command ]]; then
            given=$((given + 1))
            [[ $operands != *PROGRAM* ]] || only_operands=1
        elif [[ $word != help ]]; then
            [[ " ${commands[*]} " == *" $word "* ]] || return 0
            command=$word
            _kstat_read_help "$program" "$command"
        fi
    done

    word=${words[-1]}
    if [[ $awaited ]]; then
        _kstat_offer_value "$awaited"
    elif [[ ! $only_operands && $word == --*=* ]]; then
        _kstat_offer_value "${values[${word%%=*}]:-}"
    elif [[ ! $only_operands && $word == -* ]]; then
        _kstat_offer -W "${options[*]}"
    elif ((${#commands[@]})); then
        _kstat_offer -W "${commands[*]}"
    elif [[ $operands == *PROGRAM* && $given == 0 && $word != */* ]]; then
        _kstat_offer -c
    elif [[ $operands ]]; then
        _kstat_offer_value PATH
    else
        _kstat_offer -W "${options[*]}"
    fi
    return 0
}

complete -F _kstat kstatctl kstatd
