# Pair's hook for bash 3.2 and later: it tells Pair which commands you run, and how they end.
if [[ $- == *i* && -z ${__pair_spool-} ]]; then

__pair_spool=@DATA@/spool
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
__pair_file=$__pair_spool/commands __pair_lease=$__pair_spool/lease __pair_scratch=$__pair_spool/line.$(($$ % 16))
# Neovim's own terminal is told by marks, and reads the output itself.
__pair_start_mark='\033]133;C;cmdline_url=%s;shell=bash;pair=%s\a' __pair_end_mark='\033]133;D;%s;pair=%s\a'
__pair_marks=
[[ -n ${NVIM-} && ${PAIR_TERMINAL-} == "nvim${TMUX-}${TMUX_PANE-}" ]] && __pair_marks=1
# From 4.4 on, the prompt escape \# tells a typed command from PROMPT_COMMAND, completion and key bindings.
__pair_counter=
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && __pair_counter='\#'
# They go around the user's PROMPT_COMMAND. With none, the tail stands alone.
# The calls expand to nothing in a shell that inherits an exported PROMPT_COMMAND.
# `case` alone runs the DEBUG trap and leaves $?, $_ and PIPESTATUS as they are. The foot closes it.
__pair_head='case ${__pair_spool:+$((__pair_exit = $?))} in *)'$'\n' __pair_foot=$'\n;; __pair_foot) esac'
__pair_tail='${__pair_spool:+__pair_arm} || __pair_install'
# In PS0 until the first prompt. It prints nothing, and brings the tail back after a PROMPT_COMMAND=(...) in the rc file.
__pair_rescue='${__pair_tail#"${PROMPT_COMMAND[999]:=$__pair_tail}"}'
# The history file that the shell has had, and whether the user has given it up.
__pair_kept= __pair_hidden=
__pair_command= __pair_cwd= __pair_began= __pair_daemon= __pair_exit=0 __pair_trapped= __pair_joined= __pair_prompt=
# What the DEBUG trap calls before each simple command: $__pair_starter until a line begins, __pair_follow during one
# that was handed to the daemon as a history entry, __pair_watch during any other, and `:` while PROMPT_COMMAND runs.
__pair_on=: __pair_starter=__pair_await
# What \# was before the line, and whether the line seems to be the last one again.
__pair_count=0 __pair_again=
# The newest history entry and its text if it was read, the simple commands it ran, and its text when they were learnt.
__pair_entry= __pair_text= __pair_parts= __pair_known=
# The number of the next entry, or 0. The label goes where an entry's time would.
__pair_next=0 __pair_label=$'\035entry\037'$$$'\037'
# What the starter was chosen for, and the parts of a record that are the same for every line in one folder.
__pair_settled= __pair_place=$'\037\037\037' __pair_opening= __pair_closing=$'\035end\037'$$$'\037'
# Whether the history takes every line, though it erases older entries.
__pair_erases=

# Every word costs about a microsecond, and a call copies the function's body. So an ordinary command passes only
# through a starter, __pair_follow or __pair_watch, and __pair_arm, which leave all else to others.
# A variable set for one command would have bash build the whole environment anew, hence `local`.

# Starts a line without reading the history back: the newest entry goes to the spool as it is. That is this line if
# the history grew or leaves nothing out, or if the line begins as the last one did.
__pair_hand() {
    local code=$? HISTTIMEFORMAT=$__pair_label
    [[ $PWD == "$__pair_cwd" ]] || __pair_locate
    [[ $BASH_COMMAND != *{__pair_spool:+* && $BASH_SUBSHELL == 0 && ${__pair_counter@P} != $__pair_count &&
        $__pair_lease -nt $__pair_file ]] &&
        if [[ $HISTCMD == $__pair_next || $__pair_erases && -o history && ! ${HISTIGNORE-} ]]; then
            __pair_again= __pair_known= __pair_parts=$BASH_COMMAND$'\n'
        else
            [[ $__pair_parts == "$BASH_COMMAND"$'\n'* ]] && __pair_again=1
        fi && {
            builtin kill -0 "$__pair_daemon" && builtin history 1 && builtin echo -E "$__pair_opening"
        } 2>&- >>"$__pair_file" &&
        __pair_on=__pair_follow __pair_entry= __pair_next=$((HISTCMD + 1)) __pair_began=${EPOCHREALTIME-} ||
        __pair_otherwise "$code"
}

# The same where the history both erases entries and leaves lines out. Only the newest entry's text then shows which
# it did. The daemon wipes the scratch file, since truncating it would cost as much as all the rest.
__pair_peek() {
    local code=$? HISTTIMEFORMAT=$__pair_label REPLY
    [[ $PWD == "$__pair_cwd" ]] || __pair_locate
    [[ $BASH_COMMAND != *{__pair_spool:+* && $BASH_SUBSHELL == 0 && ${__pair_counter@P} != $__pair_count &&
        $__pair_lease -nt $__pair_file && $__pair_entry ]] && {
        builtin kill -0 "$__pair_daemon" && builtin history 1 && builtin echo -ne '\0' && builtin read -rd '' &&
            if [[ $REPLY != "$__pair_entry" && $REPLY == *$__pair_label* ]]; then
                __pair_again= __pair_known= __pair_parts=$BASH_COMMAND$'\n'
            else
                [[ $REPLY == "$__pair_entry" && $__pair_parts == "$BASH_COMMAND"$'\n'* ]] && __pair_again=1
            fi && builtin echo -E "$REPLY$__pair_opening" >>"$__pair_file"
    } 2>&- 1<>"$__pair_scratch" <"$__pair_scratch" &&
        __pair_on=__pair_follow __pair_entry=$REPLY __pair_next=$((HISTCMD + 1)) __pair_began=${EPOCHREALTIME-} ||
        __pair_otherwise "$code"
}

# The same in Neovim's terminal, for a line that has grown the history and that a mark can carry as it is.
__pair_mark() {
    local code=$? HISTTIMEFORMAT=$__pair_label REPLY
    [[ $BASH_COMMAND != *{__pair_spool:+* && $BASH_SUBSHELL == 0 && ${__pair_counter@P} != $__pair_count &&
        $HISTCMD == $__pair_next && -f $__pair_scratch ]] && {
        builtin history 1 && builtin echo -ne '\0' && builtin read -rd '' && >|"$__pair_scratch" &&
            __pair_command=${REPLY#*$__pair_label} __pair_command=${__pair_command%$'\n'} &&
            [[ ${#REPLY} -lt 4000 && $__pair_command$PWD != *[%\;[:cntrl:]]* && $__pair_command != ' '* ]] &&
            builtin printf "$__pair_start_mark" "$__pair_command;cwd_url=$PWD" "${PAIR_SEAL-}" >/dev/tty
    } 2>&- 1<>"$__pair_scratch" <"$__pair_scratch" &&
        __pair_on=__pair_watch __pair_entry=$REPLY __pair_next=$((HISTCMD + 1)) __pair_again= \
            __pair_known=$__pair_command __pair_parts=$BASH_COMMAND$'\n' ||
        __pair_otherwise "$code"
}

# The line is over when one of our calls in PROMPT_COMMAND is next. Unlike [[, `case` leaves $? alone.
__pair_follow() {
    case $BASH_COMMAND in
        *{__pair_spool:+*)
            __pair_exit=$? __pair_on=:
            {
                builtin kill -0 "$__pair_daemon" &&
                    builtin echo "$__pair_closing$__pair_exit"$'\037'"$__pair_began"$'\037'"${EPOCHREALTIME-}"
            } 2>&- >>"$__pair_file" || __pair_retell "$__pair_exit" || :
            ;;
        *) __pair_part "$?" ;;
    esac
}

# Last in PROMPT_COMMAND. The entry seen last is still the newest, unless something like `history -n` has run.
__pair_arm() {
    case ${HISTCMD-}$__pair_on${HISTCONTROL-}${HISTFILE-}${#PROMPT_COMMAND}${!PROMPT_COMMAND[*]} in
        "$__pair_next$__pair_settled")
            __pair_on=$__pair_starter __pair_count=${__pair_counter@P}
            [[ $__pair_marks || -e /proc/$__pair_daemon/cwd ]] || __pair_wipe
            ;;
        *) __pair_settle "$?" ;;
    esac
}

# Empties what a daemon that has gone left unread.
__pair_wipe() {
    local IFS= daemon file
    [[ -s $__pair_file ]] && builtin read -r daemon <"$__pair_lease" || return 0
    [[ -e /proc/$daemon/cwd ]] || { [[ ! -e /proc/self ]] && builtin kill -0 "$daemon"; } && return
    for file in "$__pair_file" "$__pair_spool"/line.{0..15}; do
        [[ ! -s $file ]] || >|"$file" || :
    done
} 2>/dev/null

# Whether anybody listens. The daemon keeps the lease dated ahead, so a frozen one soon counts as none.
__pair_live() {
    [[ $__pair_hidden ]] && return 1
    [[ $__pair_marks ]] && return
    if [[ $__pair_lease -nt $__pair_file ]]; then
        [[ $__pair_daemon ]] && builtin kill -0 "$__pair_daemon" && return
        local IFS= daemon
        builtin read -r daemon <"$__pair_lease" && builtin kill -0 "$daemon" &&
            __pair_daemon=$daemon __pair_settled= && return
    fi
    [[ $__pair_daemon ]] && __pair_daemon= __pair_settled=
    return 1
}

# KIND EXIT
__pair_write() {
    builtin printf '\035%s\037%s\037%s\037%s\037%s\037%s\n' "$1" "$$ bash" "$2" "$__pair_began" \
        "${EPOCHREALTIME-$SECONDS}" "$__pair_place${__pair_command//$'\n'/$'\036'}" >>"$__pair_file"
}

# The records' fields that tell where the shell is.
__pair_locate() {
    __pair_cwd=$PWD __pair_place=${TMUX-}$'\037'${TMUX_PANE-}$'\037'${PWD//$'\n'/$'\036'}$'\037'
    __pair_opening=$'\035start\037'$$$' bash\037\037\037\037'$__pair_place
}

__pair_mark_start() {
    local text=$__pair_command$'\037'$__pair_cwd
    if [[ $__pair_command$__pair_cwd == *[%\;[:cntrl:]]* ]]; then
        text=${text//%/%25} text=${text//;/%3B} text=${text//$'\n'/%0A} text=${text//$'\t'/%09}
        text=${text/$'\037'/;cwd_url=} text=${text//[[:cntrl:]]/}
    else
        text="$__pair_command;cwd_url=$__pair_cwd"
    fi
    builtin printf "$__pair_start_mark" "$text" "${PAIR_SEAL-}" >/dev/tty
}

# Reads the newest history entry, its text, and the number of the next. It goes by a file, because $(...) would fork.
__pair_history() {
    local HISTTIMEFORMAT=$__pair_label REPLY= number
    if [[ -f $__pair_scratch ]]; then
        { builtin history 1 && builtin echo -ne '\0' && builtin read -rd ''; } 1<>"$__pair_scratch" <"$__pair_scratch"
        >|"$__pair_scratch"
    fi
    __pair_entry= __pair_text= __pair_next=0
    [[ $REPLY == *$__pair_label* ]] || return
    __pair_entry=$REPLY REPLY=${REPLY:0:4100} number=${REPLY:0:12} number=${number%$'\035'*}
    __pair_text=${REPLY#*$__pair_label} __pair_text=${__pair_text%$'\n'} __pair_next=$((${number%\* } + 1))
}

# Whether the simple command $2 is a part of the command line $1. $3 is a pattern for what may stand before it.
__pair_within() {
    [[ $1 == "$2" ]] && return
    [[ $'\n'$__pair_parts == $3$'\n'"$2"$'\n'* ]] && return
    local line=";${1//$'\n'/;};" part=${2//[[:space:]]/}
    [[ ${line//[[:space:]]/} == $3[\;\&\|\(\{]"$part"[\;\&\|\)\#]* ]] && return
    local word=${1%% *}
    [[ $word && $word != *[^[:alnum:]_.-]* && ${BASH_VERSINFO[0]} -ge 4 && ${BASH_ALIASES[$word]-} ]] &&
        [[ ${BASH_ALIASES[$word]}${1#"$word"} == "$2"* ]]
}

# FIRST. A command line begins. FIRST is its first simple command, if that is known.
__pair_start() {
    local before=$__pair_entry awaited=$__pair_next
    [[ $PWD == "$__pair_cwd" ]] || __pair_locate
    __pair_history
    __pair_command=$__pair_text
    if [[ $awaited != 0 && $__pair_next -gt $awaited || $__pair_entry != "${before:-$__pair_entry}" ]]; then
        __pair_again= __pair_known=$__pair_command __pair_parts=$1$'\n'
    else
        __pair_repeat "$1" || return
    fi
    __pair_begin
}

# The history did not change: this is the last command again, or a private one, which may even begin alike.
__pair_repeat() {
    if [[ $1 ]] && __pair_within "$__pair_command" "$1" ''; then
        __pair_again=1
    elif [[ $1 || $__pair_command != \(* || -z $__pair_counter || ${HISTCONTROL-} == *ignore[bs]* ]] ||
        [[ ${HISTIGNORE-} || ! -o history ]]; then
        __pair_command=
    fi
    # Without the counter, it may also have been an empty line.
    [[ $1$__pair_counter ]]
}

# Tells of __pair_command. An empty one is not recorded.
__pair_begin() {
    [[ $__pair_command == ' '* ]] && __pair_command= __pair_known= __pair_parts=
    __pair_began=${EPOCHREALTIME-$SECONDS}
    if [[ $__pair_marks ]]; then
        __pair_mark_start
    elif [[ $__pair_command ]]; then
        __pair_write start ''
    else
        __pair_write skip ''
    fi
}

# The starter where no line can be handed over.
__pair_await() {
    __pair_otherwise "$?"
}

# STATUS. Starts any line. The trap also runs for completion and key bindings, and under `set -T` inside functions.
__pair_otherwise() {
    if [[ $BASH_COMMAND == *{__pair_spool:+* ]]; then
        __pair_over "$1"
    elif [[ -z ${COMP_LINE+x}${READLINE_LINE+x}${FUNCNAME[3]-} && ${FUNCNAME[2]-__pair_ahead} == __pair_ahead &&
        $BASH_SUBSHELL == 0 && $BASH_COMMAND != __pair_install ]] &&
        [[ -z $__pair_counter || ${__pair_counter@P} != "$__pair_count" ]]; then
        __pair_line 2>/dev/null || :
    fi
}

# The first simple command of a line that was not handed over.
__pair_line() {
    [[ $__pair_counter ]] && __pair_count=$((${__pair_counter@P} - 1))
    __pair_on=__pair_watch
    if __pair_live; then
        __pair_start "$BASH_COMMAND"
    else
        __pair_next=$((${HISTCMD-0} + 1)) __pair_entry= __pair_parts=
    fi
}

__pair_watch() {
    case $__pair_marks:$BASH_COMMAND in
        1:*{__pair_spool:+*)
            builtin printf "$__pair_end_mark" "$?" "${PAIR_SEAL-}" 2>&- >/dev/tty || :
            __pair_on=: __pair_command=
            ;;
        *{__pair_spool:+*) __pair_over "$?" ;;
        *) __pair_part "$?" ;;
    esac
}

# STATUS. A later simple command of a line. Those of a new line are learnt, and those of a repeat are checked.
__pair_part() {
    [[ $BASH_SUBSHELL${FUNCNAME[3]-} == 0 && ${FUNCNAME[2]-__pair_ahead} == __pair_ahead ]] || return 0
    if [[ $__pair_counter && ${__pair_counter@P} -gt $((__pair_count + 1)) ]]; then
        __pair_cut_in "$1" 2>/dev/null
    elif [[ -z $__pair_command && $__pair_on == __pair_watch ]]; then
        return 0
    elif [[ -z $__pair_again ]]; then
        ((${#__pair_parts} > 4000)) || __pair_parts+=$BASH_COMMAND$'\n'
    elif [[ $'\n'$__pair_parts != *$'\n'"$BASH_COMMAND"$'\n'* ]]; then
        __pair_doubt 2>/dev/null
    fi || :
}

# STATUS. A line begins with no prompt before it: it was pasted with the last, or that overwrote PROMPT_COMMAND.
__pair_cut_in() {
    __pair_over "$1"
    __pair_settled=
    __pair_line
    [[ $__pair_joined || ${PROMPT_COMMAND[*]-} == *__pair_arm* ]] || __pair_arrange around
}

# What was taken for a repeat runs something that it was not seen to run before.
__pair_doubt() {
    __pair_history
    __pair_within "$__pair_text" "$BASH_COMMAND" '*' && return
    __pair_on=__pair_watch __pair_command=
    __pair_live && __pair_begin
}

# EXIT. Ends the line, however far the trap saw it get.
__pair_over() {
    case $__pair_on in
        __pair_follow) __pair_retell "$1" ;;
        __pair_watch | :) [[ -z $__pair_command$__pair_marks ]] || __pair_finish "$1" ;;
        *) __pair_late "$1" ;;
    esac || :
    __pair_on=:
}

# EXIT
__pair_finish() {
    if [[ $__pair_marks ]]; then
        builtin printf "$__pair_end_mark" "$1" "${PAIR_SEAL-}" >/dev/tty
    elif __pair_live; then
        __pair_write end "$1"
    fi
    __pair_command=
} 2>/dev/null

# EXIT. Ends a line that was handed over, for a daemon that may have taken over since it started.
__pair_retell() {
    local HISTTIMEFORMAT=$__pair_label
    [[ ${__pair_counter@P} == $((__pair_count + 1)) && ${HISTCMD-} == "$__pair_next" ]] && __pair_live &&
        builtin history 1 >>"$__pair_file"
    __pair_finish "$1"
} 2>/dev/null

# EXIT. No line was seen to start. But bash runs no DEBUG trap for ( ... ), and not ours once the user has set another.
__pair_late() {
    if [[ -z $__pair_counter || ${__pair_counter@P} != "$__pair_count" ]]; then
        __pair_live && __pair_start '' || __pair_next=0
        __pair_began=
    fi
    [[ -z $__pair_command$__pair_marks ]] || __pair_finish "$1"
} 2>/dev/null

# STATUS. Gets ready for the next line after a change. It fails when the hook has to be installed, or installed again.
__pair_settle() {
    if [[ $__pair_on != : ]]; then
        # Our trap would have seen this call coming.
        __pair_trapped=
        [[ ${PROMPT_COMMAND-} == *__pair_foot* ]] && set -- "$__pair_exit"
        __pair_over "$1"
    elif [[ ${PS0-} == *"$__pair_rescue"* && ${__pair_counter@P} != "$__pair_count" ]]; then
        # A line ran before the hook was back. It is the newest entry, if this shell has added one.
        [[ $(builtin history -a /dev/stdout) ]] && __pair_entry=none && __pair_late "$1"
    fi
    __pair_wipe
    __pair_heed
    [[ $__pair_next != 0 && ${HISTCMD-} == "$__pair_next" ]] || __pair_look_back
    __pair_starter=__pair_await __pair_erases=
    # Handing over takes a listener, a history, the HISTCMD of 5.1, and a time format that may be set.
    if [[ $__pair_daemon$__pair_marks && ! $__pair_hidden && $__pair_next != 0 ]] &&
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) &&
        [[ -z ${HISTTIMEFORMAT+x} || ${HISTTIMEFORMAT@a} != *r* ]]; then
        __pair_starter=__pair_hand
        if [[ $__pair_marks ]]; then
            __pair_starter=__pair_mark
        elif [[ ${HISTCONTROL-} == *erasedups* ]]; then
            [[ $HISTCONTROL == *ignore[bs]* || ${HISTIGNORE-} ]] && __pair_starter=__pair_peek || __pair_erases=1
        fi
    fi
    [[ $__pair_counter ]] && __pair_count=${__pair_counter@P}
    __pair_on=$__pair_starter __pair_settled=
    [[ $__pair_trapped && ${PROMPT_COMMAND[*]-} == "$__pair_prompt" ]] || return
    [[ $__pair_next == 0 ]] || __pair_settled=:${HISTCONTROL-}${HISTFILE-}${#PROMPT_COMMAND}${!PROMPT_COMMAND[*]}
}

# After `unset HISTFILE` and the like, the shell keeps no line, so neither does Pair.
__pair_heed() {
    __pair_hidden=
    if [[ ${HISTFILE:-/dev/null} != /dev/null && ${HISTSIZE-} != 0 ]]; then
        __pair_kept=$HISTFILE
    elif [[ $__pair_kept ]]; then
        __pair_hidden=1 __pair_daemon=
    fi
}

__pair_look_back() {
    __pair_entry= __pair_text=
    if __pair_live; then
        __pair_history
        __pair_entry=${__pair_entry:-none}
    fi
    # Before 5.1, HISTCMD is always 1 here.
    __pair_next=${HISTCMD-1}
    [[ $__pair_next == 1 ]] && __pair_next=0
    [[ $__pair_known && $__pair_text == "$__pair_known" ]] || __pair_parts=
} 2>/dev/null

# STATUS. In front of the user's own trap, which is to see the $? that it would have seen alone.
__pair_ahead() {
    "$__pair_on"
    return "$1"
}

# Under bash-preexec, which owns the DEBUG trap and hands over each command.
__pair_preexec() {
    __pair_command=
    __pair_live || return 0
    # For a line that the history leaves out, it hands over the one before.
    if [[ -o history && ! ${HISTIGNORE-} || $__pair_text && $1 != "$__pair_text" ]] ||
        __pair_within "$1" "$BASH_COMMAND" ''; then
        __pair_command=${1:0:4000}
    fi
    __pair_text=$1
    __pair_locate
    __pair_begin || :
} 2>/dev/null

__pair_precmd() {
    __pair_over "$?"
    __pair_wipe
    __pair_heed
}

__pair_join() {
    [[ $__pair_joined ]] || precmd_functions+=(__pair_precmd) preexec_functions+=(__pair_preexec)
    __pair_joined=1 __pair_on=:
}

# Takes our two entries out of PROMPT_COMMAND, and puts them back around the rest if $1 is set.
__pair_arrange() {
    local index last=0 entry
    for index in ${PROMPT_COMMAND[@]+"${!PROMPT_COMMAND[@]}"}; do
        entry=${PROMPT_COMMAND[index]}
        entry=${entry//"$__pair_head"/} entry=${entry//"$__pair_foot"/}
        # In front of the user's commands, even a `:` would take away their $?.
        [[ $entry == $'\n'"$__pair_tail"* ]] && entry=${entry#$'\n'"$__pair_tail"} entry=${entry# } entry=${entry#;}
        entry=${entry//$'\n'"$__pair_tail"/$'\n:'}
        __pair_assign "$index" "${entry%$'\n:'}"
        # Before 5.1, bash runs only the first element.
        ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && last=$index
    done
    if [[ $1 ]]; then
        [[ ${PROMPT_COMMAND[*]-} != *[![:space:]]* ]] || __pair_assign 0 "$__pair_head${PROMPT_COMMAND-}$__pair_foot"
        __pair_assign "$last" "${PROMPT_COMMAND[last]-}"$'\n'"$__pair_tail"
    fi
    __pair_prompt=${PROMPT_COMMAND[*]-}
}

# A subscript would turn a string into an array, which cannot be exported.
__pair_assign() {
    if [[ $1 == 0 ]]; then PROMPT_COMMAND=$2; else PROMPT_COMMAND[$1]=$2; fi
}

# Runs at the first prompt, when the rc files have set their own trap, and again if they are changed.
__pair_install() {
    [[ ${PS0-} != *"$__pair_rescue"* ]] || PS0=${PS0/"$__pair_rescue"/}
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
    __pair_trapped=1
    local theirs
    theirs=$(builtin trap -p DEBUG)
    builtin eval "set -- $theirs"
    theirs=${3-}
    if [[ -z $theirs ]]; then
        builtin trap -- '"$__pair_on" "$_"' DEBUG
    elif [[ $theirs != *__pair_* ]]; then
        builtin trap -- '__pair_ahead "$?" "$_" && : "$_"'$'\n'"$theirs" DEBUG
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
    builtin shopt -q promptvars && PS0=$__pair_rescue${PS0-} __pair_count=${__pair_counter@P}
else
    __pair_arrange around
fi
# After `exec bash`, the command of the shell that had this process id is over.
{ [[ $__pair_marks ]] || ! __pair_live || __pair_write skip ''; } 2>/dev/null

fi
