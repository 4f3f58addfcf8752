# Pair's hook for bash 3.2 and later: it tells Pair which commands you run, and how they end.
if [[ $- == *i* && -z ${__pair_spool-} ]]; then

__pair_spool=@DATA@/spool
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
__pair_scratch=$__pair_spool/line.$(($$ % 16))
# Neovim's own terminal is told by marks, and reads the output itself.
__pair_marks=
[[ -n ${NVIM-} && ${PAIR_TERMINAL-} == "nvim${TMUX-}${TMUX_PANE-}" ]] && __pair_marks=1
# From 4.4 on, the prompt escape \# tells a typed command from PROMPT_COMMAND, completion and key bindings.
__pair_counter=
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && __pair_counter='\#'
# These expand to nothing in a shell that inherits an exported PROMPT_COMMAND.
__pair_head='${__pair_spool:+__pair_end "$_"} '
__pair_tail='${__pair_spool:+__pair_arm} || __pair_install'
__pair_command= __pair_cwd= __pair_began= __pair_daemon= __pair_armed= __pair_count= __pair_fired= __pair_watch=
__pair_entry= __pair_before= __pair_newest= __pair_next=0 __pair_known= __pair_parts= __pair_prompt= __pair_joined=

# Whether a daemon reads the spool. It keeps the lease dated ahead, so a frozen one soon counts as none.
__pair_live() {
    [[ $__pair_spool/lease -nt $__pair_spool/commands ]] || return 1
    builtin kill -0 "$__pair_daemon" && return
    IFS= builtin read -r __pair_daemon <"$__pair_spool/lease" && builtin kill -0 "$__pair_daemon"
}

# KIND EXIT
__pair_write() {
    local now=${EPOCHREALTIME-$SECONDS}
    builtin printf '\035%s\037%s\037%s\037%s\037%s\037%s\037%s\037%s\037%s\n' "$1" "$$" "$2" "$__pair_began" "$now" \
        "${TMUX-}" "${TMUX_PANE-}" "${__pair_cwd//$'\n'/$'\036'}" "${__pair_command//$'\n'/$'\036'}" \
        >>"$__pair_spool/commands"
}

__pair_mark_start() {
    local text=$__pair_command$'\037'$__pair_cwd
    text=${text//%/%25} text=${text//;/%3B} text=${text//$'\n'/%0A} text=${text//$'\t'/%09}
    text=${text/$'\037'/;cwd_url=}
    builtin printf '\033]133;C;cmdline_url=%s\a' "${text//[[:cntrl:]]/}" >/dev/tty
}

# Reads the newest history entry and its number. It goes by way of a file, because $(...) would fork.
__pair_history() {
    __pair_entry= __pair_newest=
    [[ -f $__pair_scratch ]] || return
    HISTTIMEFORMAT="$$:" builtin history 1 >>"$__pair_scratch"
    IFS= builtin read -r -d '' -n 4100 __pair_entry <"$__pair_scratch"
    : >|"$__pair_scratch"
    [[ $__pair_entry == *" $$:"* || $__pair_entry == *"*$$:"* ]] || __pair_entry=
    __pair_newest=${__pair_entry%%[* ]"$$:"*}
    __pair_newest=${__pair_newest//[^0-9]/}
}

# Whether the simple command $2 is a part of the command line $1. $3 is a pattern for what may stand before it.
__pair_within() {
    [[ $1 == "$2" ]] && return
    [[ $1 == "$__pair_known" && $__pair_parts == $3$'\n'"$2"$'\n'* ]] && return
    local line=";${1//$'\n'/;};" part=${2//[[:space:]]/}
    [[ ${line//[[:space:]]/} == $3[\;\&\|\(\{]"$part"[\;\&\|\)\#]* ]] && return
    local word=${1%% *}
    [[ $word && $word != *[^[:alnum:]_.-]* && ${BASH_VERSINFO[0]} -ge 4 && ${BASH_ALIASES[$word]-} ]] &&
        [[ ${BASH_ALIASES[$word]}${1#"$word"} == "$2"* ]]
}

# A command line begins, with the simple command $1 if that is known.
__pair_start() {
    __pair_armed= __pair_watch= __pair_command= __pair_newest=
    [[ $__pair_marks ]] || __pair_live || return
    __pair_history
    local line=${__pair_entry#*"$$:"}
    line=${line%$'\n'}
    if [[ $__pair_entry != "${__pair_before:-$__pair_entry}" || $__pair_newest == "$__pair_next" ]]; then
        __pair_watch=learn __pair_known=$line __pair_parts=$'\n'$1$'\n'
    elif [[ $1 ]] && __pair_within "$line" "$1" ''; then
        # The history did not change: this is a repeat, or something private that begins alike.
        __pair_watch=check
    elif [[ $1 || $line != \(* || -z $__pair_counter ]]; then
        line=
    fi
    # Without the counter, this may have been an empty line.
    [[ $1$line$__pair_counter ]] || return
    [[ $line == ' '* ]] && line= __pair_known= __pair_parts= __pair_watch=
    __pair_begin "$line" "$2"
}

# COMMAND CWD. An empty command is one that is not recorded.
__pair_begin() {
    __pair_command=${1:0:4000} __pair_cwd=$2 __pair_began=${EPOCHREALTIME-$SECONDS}
    if [[ $__pair_marks ]]; then
        __pair_mark_start
    elif [[ $1 ]]; then
        __pair_write start ''
    else
        __pair_write skip ''
    fi
}

__pair_finish() {
    if [[ $__pair_marks ]]; then
        builtin printf '\033]133;D;%s\a' "$1" >/dev/tty
    elif [[ $__pair_command ]] && __pair_live; then
        __pair_write end "$1"
    fi
    __pair_command= __pair_watch=
}

# The DEBUG trap. It runs before every simple command, so it returns early when it can.
__pair_debug() {
    local status=$?
    __pair_fired=1
    [[ $__pair_armed$__pair_watch ]] || return $status
    [[ $BASH_COMMAND == *__pair_* || $BASH_SUBSHELL != 0 || ${COMP_LINE+x}${READLINE_LINE+x} ]] && return $status
    {
        if [[ $__pair_counter && ${__pair_counter@P} != "$__pair_count" ]]; then
            # Lines that were pasted together run with no prompt between them.
            [[ $__pair_armed ]] || __pair_finish $status
            __pair_count=${__pair_counter@P}
            __pair_start "$BASH_COMMAND" "$PWD"
            __pair_next=0 __pair_before=$__pair_entry
            [[ $__pair_joined || ${PROMPT_COMMAND-} == *__pair_end* ]] || __pair_arrange around
        elif [[ $__pair_armed ]]; then
            [[ $__pair_counter ]] || __pair_start "$BASH_COMMAND" "$PWD"
        elif [[ $__pair_watch == learn ]]; then
            ((${#__pair_parts} > 4000)) || __pair_parts+=$BASH_COMMAND$'\n'
        elif [[ ${#FUNCNAME[@]} == 1 ]] && ! __pair_within "$__pair_command" "$BASH_COMMAND" '*'; then
            __pair_watch=
            __pair_begin '' "$PWD"
        fi || :
    } 2>/dev/null
    return $status
}

# First in PROMPT_COMMAND.
__pair_end() {
    local status=$?
    {
        # bash runs no DEBUG trap for ( ... ), and none of ours once the user has set another.
        if [[ $__pair_armed ]] && [[ -z $__pair_counter || ${__pair_counter@P} != "$__pair_count" ]]; then
            __pair_start '' "$__pair_cwd" || :
            __pair_began=
        fi
        __pair_armed=
        [[ $__pair_command$__pair_marks ]] && __pair_finish $status || :
    } 2>/dev/null
    return $status
}

# Last in PROMPT_COMMAND. It fails when the hook has to be installed, or installed again.
__pair_arm() {
    [[ $__pair_joined ]] && return
    __pair_armed=1 __pair_watch= __pair_next=${HISTCMD-0} __pair_before= __pair_cwd=$PWD
    [[ $__pair_counter ]] && __pair_count=${__pair_counter@P}
    # Before 5.1, HISTCMD is always 1 here.
    [[ $__pair_next == 1 ]] && __pair_next=0
    # The entry read last is still the newest, unless something like `history -n` has run.
    if [[ $__pair_newest && $__pair_next == $((__pair_newest + 1)) ]]; then
        __pair_before=$__pair_entry
    elif [[ $__pair_marks ]] || __pair_live; then
        __pair_history
        __pair_before=${__pair_entry:-none}
    fi
    [[ $__pair_fired && ${PROMPT_COMMAND[*]-} == "$__pair_prompt" ]] || return 1
    __pair_fired=
} 2>/dev/null

# Under bash-preexec, which owns the DEBUG trap and hands over each command.
__pair_preexec() {
    __pair_command=
    [[ $__pair_marks ]] || __pair_live || return 0
    if [[ $1 == ' '* ]]; then __pair_begin '' "$PWD"; else __pair_begin "$1" "$PWD"; fi
    return 0
} 2>/dev/null

# Takes our two entries out of PROMPT_COMMAND, and puts them back around the rest if $1 is set.
__pair_arrange() {
    local index last=0 entry
    for index in ${PROMPT_COMMAND[@]+"${!PROMPT_COMMAND[@]}"}; do
        entry=${PROMPT_COMMAND[index]}
        entry=${entry//"$__pair_head&& : \"\$_\""$'\n'/}
        entry=${entry//$'\n'"$__pair_tail"/$'\n:'}
        __pair_assign "$index" "${entry%$'\n:'}"
        # Before 5.1, bash runs only the first element.
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && last=$index
    done
    if [[ $1 ]]; then
        __pair_assign 0 "$__pair_head&& : \"\$_\""$'\n'"${PROMPT_COMMAND-}"
        __pair_assign "$last" "${PROMPT_COMMAND[last]}"$'\n'"$__pair_tail"
    fi
    __pair_prompt=${PROMPT_COMMAND[*]-}
}

# A subscript would turn a string into an array, which cannot be exported.
__pair_assign() {
    if [[ $1 == 0 ]]; then PROMPT_COMMAND=$2; else PROMPT_COMMAND[$1]=$2; fi
}

# Runs at the first prompt, when the rc files have set their own trap, and again if they are changed.
__pair_install() {
    if [[ ${PROMPT_COMMAND[999]-} == "$__pair_tail" ]]; then
        builtin unset 'PROMPT_COMMAND[999]'
        if [[ ${!PROMPT_COMMAND[*]} == 0 ]]; then
            set -- "$PROMPT_COMMAND" "${PROMPT_COMMAND@a}"
            builtin unset PROMPT_COMMAND
            PROMPT_COMMAND=$1
            [[ $2 != *x* ]] || builtin export PROMPT_COMMAND
        fi
    fi
    if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
        __pair_joined=1 __pair_armed=
        precmd_functions+=(__pair_end)
        preexec_functions+=(__pair_preexec)
        __pair_arrange ''
        return 0
    fi
    __pair_arrange around
    [[ $__pair_fired ]] && return 0
    local theirs
    theirs=$(builtin trap -p DEBUG)
    builtin eval "set -- $theirs"
    theirs=${3-}
    # Theirs sees the $? and $_ that it would have seen alone.
    [[ $theirs == *__pair_debug* ]] || builtin trap -- '__pair_debug "$_" && : "$_"'$'\n'"${theirs:-: \"\$_\"}" DEBUG
    return 0
}
# Only a traced function can see and replace the DEBUG trap.
declare -ft __pair_install

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    # Until the first prompt. Out here it outlives a later PROMPT_COMMAND=... in the rc file.
    PROMPT_COMMAND[0]=${PROMPT_COMMAND-}
    PROMPT_COMMAND[999]=$__pair_tail
else
    __pair_arrange around
fi
# After `exec bash`, the command of the shell that had this process id is over.
{ [[ $__pair_marks ]] || ! __pair_live || __pair_write skip ''; } 2>/dev/null

fi
