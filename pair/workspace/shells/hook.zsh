# Pair's hook for zsh: it tells Pair which commands you run, and how they end.
if [[ -o interactive && -z ${__pair_spool-} ]]; then

typeset -g __pair_spool=@DATA@/spool __pair_newline=$'\036'
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
typeset -g __pair_lease=$__pair_spool/lease __pair_file=$__pair_spool/commands
# When the running command began, and its record's fields from $TMUX on. Those are empty if it is not recorded.
typeset -g __pair_began= __pair_fields=
# A path that is there for as long as the daemon is, since `kill` would need a redirection of its own.
typeset -g __pair_sign=
zmodload -F zsh/datetime p:EPOCHREALTIME 2>/dev/null

# A call and `emulate` each cost as much as a write. So the next two see to an ordinary command by themselves, and must
# work under the user's options. They write only if a daemon reads. That keeps the lease dated ahead, so a frozen one
# soon counts as none.
__pair_start() {
    typeset -g __pair_began="${EPOCHREALTIME-$SECONDS}" \
        __pair_fields="${TMUX-}"$'\037'"${TMUX_PANE-}"$'\037'"$PWD"$'\037'"$1"
    if [[ -z $1 || $1 == ' '* || $__pair_fields == *$'\n'* ]]; then
        __pair_start_odd "$1"
    elif [[ $__pair_lease -nt $__pair_file ]] && { [[ -e $__pair_sign ]] || __pair_find_daemon }; then
        builtin print -r -- $'\035start\037'"$$"$'\037\037\037\037'"$__pair_fields" 2>/dev/null >>"$__pair_file" || :
    fi
}

__pair_end() {
    local code=$? now="${EPOCHREALTIME-$SECONDS}"
    [[ -n $__pair_fields && $__pair_lease -nt $__pair_file ]] && {
        # Where /proc tells, one search a second is enough.
        [[ -e $__pair_sign ]] || { [[ ${now%.*} != "${__pair_began%.*}" || ! -e /proc/self ]] && __pair_find_daemon }
    } &&
        builtin print -r -- $'\035end\037'"$$"$'\037'"$code"$'\037'"$__pair_began"$'\037'"$now"$'\037'"$__pair_fields" \
            2>/dev/null >>"$__pair_file"
    typeset -g __pair_fields=
}

__pair_find_daemon() {
    typeset -g __pair_sign="/proc/$(<"$__pair_lease")"
    [[ -e $__pair_sign ]] || { [[ ! -e /proc/self ]] && builtin kill -0 "${__pair_sign#/proc/}" 2>/dev/null }
}

# COMMAND. One that is not to be recorded, or whose record has a newline in it.
__pair_start_odd() {
    builtin emulate -L zsh
    local kind=start fields=${${__pair_fields[1,8000]}//$'\n'/$__pair_newline}
    __pair_fields=$fields
    if [[ -z $1 || $1 == ' '* ]]; then
        kind=skip fields=${TMUX-}$'\037'${TMUX_PANE-}$'\037\037' __pair_fields=
    fi
    [[ $__pair_lease -nt $__pair_file ]] && __pair_find_daemon &&
        builtin printf '\035%s\037%s\037\037\037\037%s\n' $kind $$ $fields 2>/dev/null >>$__pair_file || :
}

# [COMMAND]. Marks a start, or with no COMMAND an end, for Neovim's own terminal, which reads the output itself.
__pair_mark() {
    local code=$?
    builtin emulate -L zsh
    if [[ $# == 0 ]]; then
        builtin printf '\033]133;D;%s;pair=%s\a' $code "${PAIR_SEAL-}" >/dev/tty
        return
    fi
    local text=${1[1,4000]}$'\037'$PWD
    [[ $1 == ' '* ]] && text=$'\037'$PWD
    text=${${${${text//\%/%25}//;/%3B}//$'\n'/%0A}//$'\t'/%09}
    text=${${text/$'\037'/;cwd_url=}//[[:cntrl:]]/}
    builtin printf '\033]133;C;cmdline_url=%s;pair=%s\a' "$text" "${PAIR_SEAL-}" >/dev/tty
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
