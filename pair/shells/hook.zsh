# Pair's hook for zsh: it tells Pair which commands you run, and how they end.
if [[ -o interactive && -z ${__pair_spool-} ]]; then

typeset -g __pair_spool=@DATA@/spool __pair_newline=$'\036'
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
typeset -g __pair_lease=$__pair_spool/lease __pair_file=$__pair_spool/commands
# When the running command began, and its record's fields from $TMUX on. Those are empty if it is not recorded.
typeset -g __pair_began= __pair_fields=
# A path that is there for as long as the daemon is, since `kill` would need a redirection of its own.
typeset -g __pair_sign=
# The history file that the shell has had, and whether one of the user's hooks has kept the line from it.
typeset -g __pair_kept= __pair_refused=
zmodload -F zsh/datetime p:EPOCHREALTIME 2>/dev/null

# A call and `emulate` each cost as much as a write. So the next two see to an ordinary command by themselves, and must
# work under the user's options. They write only if a daemon reads. That keeps the lease dated ahead, so a frozen one
# soon counts as none.
__pair_start() {
    typeset -g __pair_began="${EPOCHREALTIME-$SECONDS}" \
        __pair_fields="${TMUX-}"$'\037'"${TMUX_PANE-}"$'\037'"$PWD"$'\037'"$1"
    [[ "${precmd_functions[*]-}" == *__pair_end* ]] ||
        precmd_functions=(__pair_end ${precmd_functions[@]:+"${precmd_functions[@]}"})
    if __pair_is_private "$@"; then
        __pair_start_odd ''
    elif [[ $__pair_fields == *$'\n'* ]]; then
        __pair_start_odd "$1"
    elif [[ $__pair_lease -nt $__pair_file ]] && { [[ -e $__pair_sign ]] || __pair_find_daemon }; then
        builtin print -r -- $'\035start\037'"$$"$' zsh\037\037\037\037'"$__pair_fields" 2>/dev/null >>"$__pair_file" || :
    fi
}

__pair_end() {
    local code=$? now="${EPOCHREALTIME-$SECONDS}"
    [[ -n $__pair_fields && $__pair_lease -nt $__pair_file ]] && {
        # Where /proc tells, one search a second is enough.
        [[ -e $__pair_sign ]] || { [[ ${now%.*} != "${__pair_began%.*}" || ! -e /proc/self ]] && __pair_find_daemon }
    } &&
        builtin print -r -- \
            $'\035end\037'"$$"$' zsh\037'"$code"$'\037'"$__pair_began"$'\037'"$now"$'\037'"$__pair_fields" \
            2>/dev/null >>"$__pair_file"
    typeset -g __pair_fields= __pair_refused=
    [[ -e $__pair_sign ]] || __pair_wipe
    [[ -z ${zshaddhistory_functions-}${functions[zshaddhistory]+x} ]] || __pair_overhear || :
}

# Empties what a daemon that has gone left unread.
__pair_wipe() {
    [[ -s $__pair_file && -r $__pair_lease ]] && ! __pair_find_daemon || return 0
    builtin emulate -L zsh
    local file
    for file in $__pair_file $__pair_spool/line.*(N); builtin : 2>/dev/null >|$file
}

# TYPED SHORTENED. Whether zsh keeps the line from its history. Unless there is a way it might, one test tells.
__pair_is_private() {
    [[ -z $1 || $1 == ' '* || -n $__pair_refused ]] && return
    if [[ ${HISTFILE:-/dev/null} != /dev/null && ${SAVEHIST-0} != 0 ]]; then
        typeset -g __pair_kept="$HISTFILE"
    elif [[ -n $__pair_kept ]]; then
        return 0
    fi
    [[ -n ${HISTORY_IGNORE-}${aliases[(r) *]-}${zshaddhistory_functions-}${functions[zshaddhistory]+x} ||
        -o histnostore || -o histnofunctions ]] || return
    [[ -o histnostore && $1 == (builtin |)(history|r|fc -l*)(| *) ]] && return
    [[ -o histnofunctions && $2 == *' () {'* ]] && return
    builtin emulate -L zsh
    __pair_overhear || return 0
    local -aU words=(${(z)1})
    local at=0 globbing
    while ((++at <= $#words)); do
        [[ ${aliases[$words[at]]-} == ' '* ]] && return
        words+=(${(z)aliases[$words[at]]-})
    done
    # The pattern is written for either setting, and for the line with or without its spare blanks.
    for globbing in noextendedglob extendedglob; do
        builtin setopt $globbing
        {
            [[ $1 == ${~HISTORY_IGNORE-} || ${(j: :)${=1}} == ${~HISTORY_IGNORE-} ]] && return
        } always { TRY_BLOCK_ERROR=0 } 2>/dev/null
    done
    return 1
}

# zsh tells nobody what a zshaddhistory hook answered, and calling one again would repeat what it does. So each gets an
# `always` block, which changes nothing that it does. This fails if one had none yet.
__pair_overhear() {
    builtin emulate -L zsh -o noaliases
    local hook code=0
    for hook in zshaddhistory $zshaddhistory_functions; do
        [[ ${functions[$hook]-__pair_refused} == *__pair_refused* ]] && continue
        builtin autoload +X $hook 2>/dev/null
        functions[$hook]="{"$'\n'"$functions[$hook]"$'\n''} always { (($? == 0)) || typeset -g __pair_refused=1 }'
        code=1
    done
    return code
}

__pair_find_daemon() {
    typeset -g __pair_sign="/proc/$(<"$__pair_lease")/cwd"
    [[ -e $__pair_sign ]] || { [[ ! -e /proc/self ]] && builtin kill -0 "${__pair_sign//[^0-9]/}" 2>/dev/null }
}

# COMMAND. One that is not to be recorded, or whose record has a newline in it.
__pair_start_odd() {
    builtin emulate -L zsh
    local kind=start fields=${${__pair_fields[1,8000]}//$'\n'/$__pair_newline}
    __pair_fields=$fields
    if [[ -z $1 ]]; then
        kind=skip fields=${TMUX-}$'\037'${TMUX_PANE-}$'\037\037' __pair_fields=
    fi
    [[ $__pair_lease -nt $__pair_file ]] && __pair_find_daemon &&
        builtin printf '\035%s\037%s zsh\037\037\037\037%s\n' $kind $$ $fields 2>/dev/null >>$__pair_file || :
}

# [COMMAND]. Marks a start, or with no COMMAND an end, for Neovim's own terminal, which reads the output itself.
__pair_mark() {
    local code=$?
    [[ $# != 0 ]] && __pair_is_private "$@" && builtin set -- ''
    builtin emulate -L zsh
    if [[ $# == 0 ]]; then
        __pair_end
        builtin printf '\033]133;D;%s;pair=%s\a' $code "${PAIR_SEAL-}" >/dev/tty
        return
    fi
    local text=${1[1,4000]}$'\037'$PWD
    text=${${${${text//\%/%25}//;/%3B}//$'\n'/%0A}//$'\t'/%09}
    text=${${text/$'\037'/;cwd_url=}//[[:cntrl:]]/}
    builtin printf '\033]133;C;cmdline_url=%s;shell=zsh;pair=%s\a' "$text" "${PAIR_SEAL-}" >/dev/tty
}

typeset -ga preexec_functions precmd_functions
if [[ -n ${NVIM-} && ${PAIR_TERMINAL-} == "nvim${TMUX-}${TMUX_PANE-}" ]]; then
    preexec_functions+=(__pair_mark)
    precmd_functions=(__pair_mark "${precmd_functions[@]}")
else
    preexec_functions+=(__pair_start)
    precmd_functions=(__pair_end "${precmd_functions[@]}")
    # After `exec zsh`, the command of the shell that had this process id is over.
    __pair_start_odd ''
fi

fi
