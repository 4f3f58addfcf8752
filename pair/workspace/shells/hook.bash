# Pair's hook for bash 3.2 and later: it tells Pair which commands you run, and how they end.
if [[ $- == *i* && -z ${__pair_spool-} ]]; then

__pair_spool=@DATA@/spool
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
__pair_file=$__pair_spool/commands __pair_lease=$__pair_spool/lease __pair_scratch=$__pair_spool/line.$(($$ % 16))
# Neovim's own terminal is told by marks, and reads the output itself.
__pair_marks=
[[ -n ${NVIM-} && ${PAIR_TERMINAL-} == "nvim${TMUX-}${TMUX_PANE-}" ]] && __pair_marks=1
# From 4.4 on, the prompt escape \# tells a typed command from PROMPT_COMMAND, completion and key bindings.
__pair_counter=
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && __pair_counter='\#'
# The calls expand to nothing in a shell that inherits an exported PROMPT_COMMAND.
# The && keeps a failure from the ERR trap. A definition follows it because that runs no DEBUG trap, and keeps $_.
__pair_head='${__pair_spool:+__pair_end "$_"} && __pair_nothing() ((1))'$'\n'
__pair_tail='${__pair_spool:+__pair_arm} || __pair_install'
__pair_command= __pair_cwd= __pair_began= __pair_daemon= __pair_count= __pair_fields=$'\037\037\037'
__pair_trapped= __pair_status=0 __pair_exit=0 __pair_prompt= __pair_joined=
# What the trap does with the next simple command: `start` a line, `learn` it as a part, `check` it, or nothing.
__pair_watch=
# The newest history entry, its number, the simple commands that it ran, and its text when they were learnt.
__pair_entry= __pair_newest= __pair_parts= __pair_known=
# As of the prompt: the newest entry, and the number of the next.
__pair_before= __pair_next=0
# Whether the next line may be handed over unread, and whether the running one was.
__pair_lean= __pair_handed=
# Handing over takes the spool, and the HISTCMD of 5.1. The label goes where the entry's time would.
__pair_may_hand= __pair_label=$'\035entry\037'$$$'\037'
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ -z $__pair_marks ]] && __pair_may_hand=1

# A call costs as much as several tests, and copies the function's body. So an ordinary command passes through only
# four small functions: __pair_debug, __pair_hand, __pair_end and __pair_arm.

# Whether anybody listens. The daemon keeps the lease dated ahead, so a frozen one soon counts as none.
__pair_live() {
    [[ $__pair_marks ]] || {
        [[ $__pair_lease -nt $__pair_file ]] && {
            [[ $__pair_daemon ]] && builtin kill -0 "$__pair_daemon" || __pair_find_daemon
        }
    }
}

__pair_find_daemon() {
    IFS= builtin read -r __pair_daemon <"$__pair_lease" && builtin kill -0 "$__pair_daemon" && return
    __pair_daemon=
    return 1
}

# KIND EXIT
__pair_write() {
    builtin printf '\035%s\037%s\037%s\037%s\037%s\037%s\n' "$1" $$ "$2" "$__pair_began" \
        "${EPOCHREALTIME-$SECONDS}" "$__pair_fields" >>"$__pair_file"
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
    IFS=$' \n' builtin read -r -d '' __pair_entry <"$__pair_scratch"
    >|"$__pair_scratch"
    __pair_entry=${__pair_entry:0:4100}
    [[ $__pair_entry == *[*\ ]$$:* ]] && __pair_newest=${__pair_entry%%[!0-9]*} || __pair_entry=
}

# Whether the simple command $2 is a part of the command line $1. $3 is a pattern for what may stand before it.
__pair_within() {
    [[ $1 == "$2" ]] && return
    [[ $__pair_parts == $3$'\n'"$2"$'\n'* ]] && return
    local line=";${1//$'\n'/;};" part=${2//[[:space:]]/}
    [[ ${line//[[:space:]]/} == $3[\;\&\|\(\{]"$part"[\;\&\|\)\#]* ]] && return
    local word=${1%% *}
    [[ $word && $word != *[^[:alnum:]_.-]* && ${BASH_VERSINFO[0]} -ge 4 && ${BASH_ALIASES[$word]-} ]] &&
        [[ ${BASH_ALIASES[$word]}${1#"$word"} == "$2"* ]]
}

# FIRST CWD. A command line begins. FIRST is its first simple command, if that is known.
__pair_start() {
    __pair_history
    __pair_command=${__pair_entry#*$$:}
    if [[ $__pair_next != 0 && $__pair_newest -ge $__pair_next ||
        $__pair_entry != "${__pair_before:-$__pair_entry}" ]]; then
        __pair_watch=learn __pair_known=$__pair_command __pair_parts=$'\n'$1$'\n'
    else
        __pair_repeat "$1" || return
    fi
    __pair_next=0 __pair_before=$__pair_entry
    __pair_begin "$2"
}

# The history did not change: this is the last command again, or a private one, which may even begin alike.
__pair_repeat() {
    if [[ $1 ]] && __pair_within "$__pair_command" "$1" ''; then
        __pair_watch=check
    elif [[ $1 || $__pair_command != \(* || -z $__pair_counter ]]; then
        __pair_command=
    fi
    # Without the counter, it may also have been an empty line.
    [[ $1$__pair_counter ]]
}

# CWD. Tells of __pair_command. An empty one is not recorded.
__pair_begin() {
    [[ $__pair_command == ' '* ]] && __pair_command= __pair_known= __pair_parts= __pair_watch=
    __pair_cwd=$1 __pair_began=${EPOCHREALTIME-$SECONDS}
    __pair_fields=${TMUX-}$'\037'${TMUX_PANE-}$'\037'$1$'\037'$__pair_command
    [[ $__pair_fields == *$'\n'* ]] && __pair_fields=${__pair_fields//$'\n'/$'\036'}
    if [[ $__pair_marks ]]; then
        __pair_mark_start
    elif [[ $__pair_command ]]; then
        __pair_write start ''
    else
        __pair_write skip ''
    fi
}

# EXIT
__pair_finish() {
    if [[ $__pair_marks ]]; then
        builtin printf '\033]133;D;%s\a' "$1" >/dev/tty
    elif __pair_live; then
        __pair_write end "$1"
    fi
    __pair_command= __pair_handed=
} 2>/dev/null

# The DEBUG trap, which runs before every simple command.
__pair_debug() {
    __pair_status=$? __pair_trapped=1
    [[ -z $__pair_watch || $BASH_COMMAND == *__pair_* ]] || { [[ $__pair_lean ]] && __pair_hand; } || __pair_step || :
}

__pair_restore() {
    return $__pair_status
}

# Starts a line without reading the history back, which costs more than all the rest: the newest entry goes to the
# spool as it is. That is this line if the history grew, or if the line begins as the last one did.
__pair_hand() {
    [[ $BASH_SUBSHELL${FUNCNAME[2]-}$__pair_handed$__pair_command == 0 && ${__pair_counter@P} != "$__pair_count" &&
        ${HISTCONTROL-} != *erasedups* && $__pair_lease -nt $__pair_file ]] || return
    if ((HISTCMD == __pair_next)); then
        __pair_watch=learn __pair_parts=$'\n'$BASH_COMMAND$'\n' __pair_known=
    else
        [[ $__pair_parts == $'\n'"$BASH_COMMAND"$'\n'* ]] && __pair_watch=check || return
    fi
    __pair_began=${EPOCHREALTIME-} __pair_fields=${TMUX-}$'\037'${TMUX_PANE-}$'\037'${PWD//$'\n'/$'\036'}$'\037'
    {
        builtin kill -0 "$__pair_daemon" && HISTTIMEFORMAT=$__pair_label builtin history 1 &&
            builtin printf '\035start\037%s\037\037\037\037%s\n' $$ "$__pair_fields"
    } 2>&- >>"$__pair_file" &&
        __pair_handed=1 __pair_lean= __pair_entry= __pair_before= __pair_count=${__pair_counter@P} \
            __pair_newest=$HISTCMD __pair_next=$((HISTCMD + 1))
}

__pair_step() {
    [[ ${FUNCNAME[2]-}${COMP_LINE+x}${READLINE_LINE+x} || $BASH_SUBSHELL != 0 ]] && return
    if [[ $__pair_counter && ${__pair_counter@P} != "$__pair_count" || $__pair_watch$__pair_counter == start ]]; then
        __pair_line 2>/dev/null
    elif [[ $__pair_watch == learn ]]; then
        ((${#__pair_parts} > 4000)) || __pair_parts+=$BASH_COMMAND$'\n'
    elif [[ $__pair_watch == check && $__pair_parts != *$'\n'"$BASH_COMMAND"$'\n'* ]]; then
        __pair_doubt 2>/dev/null
    fi
}

# The first simple command of a line that was not handed over.
__pair_line() {
    # Lines that were pasted together run with no prompt between them.
    [[ $__pair_command$__pair_handed ]] && __pair_finish $__pair_status
    [[ $__pair_counter ]] && __pair_count=${__pair_counter@P}
    __pair_watch= __pair_lean=
    if __pair_live; then
        __pair_start "$BASH_COMMAND" "$PWD"
    else
        __pair_newest=${HISTCMD-} __pair_entry= __pair_parts=
    fi
    [[ $__pair_joined || ${PROMPT_COMMAND-} == *__pair_end* ]] || __pair_arrange around
}

# What was taken for a repeat runs something that it was not seen to run before.
__pair_doubt() {
    [[ $__pair_entry ]] || __pair_history
    __pair_within "${__pair_entry#*$$:}" "$BASH_COMMAND" '*' && return
    __pair_command= __pair_handed= __pair_watch=
    __pair_live && __pair_begin "$PWD"
}

# First in PROMPT_COMMAND.
__pair_end() {
    __pair_exit=$?
    [[ $__pair_handed && $__pair_lease -nt $__pair_file ]] && {
        builtin kill -0 "$__pair_daemon" && builtin printf '\035end\037%s\037%s\037%s\037%s\037%s\n' \
            $$ $__pair_exit "$__pair_began" "${EPOCHREALTIME-}" "$__pair_fields"
    } 2>&- >>"$__pair_file" || __pair_end_otherwise || :
    __pair_watch= __pair_handed=
    return $__pair_exit
}

__pair_end_otherwise() {
    if [[ $__pair_watch == start ]]; then
        __pair_late
    elif [[ $__pair_handed && ${HISTCMD-} == "$__pair_next" ]]; then
        # A daemon that has taken over did not see the start.
        { __pair_live && HISTTIMEFORMAT=$__pair_label builtin history 1 >>"$__pair_file"; } 2>/dev/null
    fi
    [[ -z $__pair_handed$__pair_command$__pair_marks ]] || __pair_finish $__pair_exit
}

# No command was seen to start. But bash runs no DEBUG trap for ( ... ), and not ours once the user has set another.
__pair_late() {
    [[ $__pair_counter && ${__pair_counter@P} == "$__pair_count" ]] && return
    __pair_newest= __pair_lean=
    __pair_live && __pair_start '' "$__pair_cwd"
    __pair_began=
} 2>/dev/null

# Last in PROMPT_COMMAND. It fails when the hook has to be installed, or installed again.
__pair_arm() {
    __pair_watch=start __pair_next=${HISTCMD-0} __pair_before=$__pair_entry __pair_cwd=$PWD \
        __pair_lean=${__pair_daemon:+$__pair_may_hand}
    [[ $__pair_counter ]] && __pair_count=${__pair_counter@P}
    # The entry seen last is still the newest, unless something like `history -n` has run.
    [[ $__pair_newest && $__pair_next == $((__pair_newest + 1)) ]] || __pair_look_back
    [[ $__pair_trapped && ${PROMPT_COMMAND[*]-} == "$__pair_prompt" ]] && __pair_trapped=
}

__pair_look_back() {
    __pair_before= __pair_entry= __pair_lean=
    # Before 5.1, HISTCMD is always 1 here.
    [[ $__pair_next == 1 ]] && __pair_next=0
    if __pair_live; then
        __pair_history
        __pair_before=${__pair_entry:-none}
    fi
    [[ $__pair_known && ${__pair_entry#*$$:} == "$__pair_known" ]] || __pair_parts=
} 2>/dev/null

# Under bash-preexec, which owns the DEBUG trap and hands over each command.
__pair_preexec() {
    __pair_command=
    __pair_live || return 0
    __pair_command=${1:0:4000}
    __pair_begin "$PWD" || :
} 2>/dev/null

__pair_join() {
    [[ $__pair_joined ]] || precmd_functions+=(__pair_end) preexec_functions+=(__pair_preexec)
    __pair_joined=1 __pair_watch=
}

# Takes our two entries out of PROMPT_COMMAND, and puts them back around the rest if $1 is set.
__pair_arrange() {
    local index last=0 entry
    for index in ${PROMPT_COMMAND[@]+"${!PROMPT_COMMAND[@]}"}; do
        entry=${PROMPT_COMMAND[index]}
        entry=${entry//"$__pair_head"/}
        entry=${entry//$'\n'"$__pair_tail"/$'\n:'}
        __pair_assign "$index" "${entry%$'\n:'}"
        # Before 5.1, bash runs only the first element.
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && last=$index
    done
    if [[ $1 ]]; then
        __pair_assign 0 "$__pair_head${PROMPT_COMMAND-}"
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
        __pair_join
        __pair_arrange ''
        return 0
    fi
    __pair_arrange around
    [[ $__pair_trapped ]] && return 0
    local theirs
    theirs=$(builtin trap -p DEBUG)
    builtin eval "set -- $theirs"
    theirs=${3-}
    if [[ -z $theirs ]]; then
        builtin trap -- '__pair_debug "$_"' DEBUG
    elif [[ $theirs != *__pair_debug* ]]; then
        # Theirs sees the $? and $_ that it would have seen alone.
        builtin trap -- '__pair_debug "$_"; __pair_restore "$_" && : "$_"'$'\n'"$theirs" DEBUG
    fi
    return 0
}
# Only a traced function can see and replace the DEBUG trap.
declare -ft __pair_install

if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
    __pair_join
elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    # Until the first prompt. Out here it outlives a later PROMPT_COMMAND=... in the rc file.
    PROMPT_COMMAND[0]=${PROMPT_COMMAND-}
    PROMPT_COMMAND[999]=$__pair_tail
else
    __pair_arrange around
fi
# After `exec bash`, the command of the shell that had this process id is over.
{ [[ $__pair_marks ]] || ! __pair_live || __pair_write skip ''; } 2>/dev/null

fi
