# Pair's hook for zsh: it tells Pair which commands you run, and how they end.
if [[ -o interactive && -z ${__pair_spool-} ]]; then

typeset -g __pair_spool=@DATA@/spool __pair_marks= __pair_command= __pair_began= __pair_daemon=
typeset -g __pair_fields=$'\037\037\037' __pair_newline=$'\036'
[[ ${PAIR_HOME-} == /* ]] && __pair_spool=$PAIR_HOME/spool
# Neovim's own terminal is told by marks, and reads the output itself.
[[ -n ${NVIM-} && ${PAIR_TERMINAL-} == "nvim${TMUX-}${TMUX_PANE-}" ]] && __pair_marks=1
zmodload -F zsh/datetime p:EPOCHREALTIME 2>/dev/null

# KIND EXIT. It writes only if a daemon reads. That keeps the lease dated ahead, so a frozen one soon counts as none.
# This and __pair_end do without `emulate`, which is slow, so they must work under the user's options.
__pair_write() {
    [[ $__pair_spool/lease -nt $__pair_spool/commands ]] || return 0
    if ! { [[ -n $__pair_daemon ]] && builtin kill -0 "$__pair_daemon" }; then
        IFS= builtin read -r __pair_daemon <"$__pair_spool/lease" && builtin kill -0 "$__pair_daemon" || return 0
    fi
    builtin printf '\035%s\037%s\037%s\037%s\037%s\037%s\n' "$1" "$$" "$2" "$__pair_began" \
        "${EPOCHREALTIME-$SECONDS}" "$__pair_fields" >>"$__pair_spool/commands" || :
} 2>/dev/null

__pair_start() {
    builtin emulate -L zsh
    __pair_command=${1[1,4000]} __pair_began=${EPOCHREALTIME-$SECONDS}
    [[ $1 == ' '* ]] && __pair_command=
    __pair_fields=${TMUX-}$'\037'${TMUX_PANE-}$'\037'$PWD$'\037'$__pair_command
    [[ $__pair_fields == *$'\n'* ]] && __pair_fields=${__pair_fields//$'\n'/$__pair_newline}
    if [[ -n $__pair_marks ]]; then
        local text=$__pair_command$'\037'$PWD
        text=${${${${text//\%/%25}//;/%3B}//$'\n'/%0A}//$'\t'/%09}
        builtin printf '\033]133;C;cmdline_url=%s\a' "${${text/$'\037'/;cwd_url=}//[[:cntrl:]]/}" >/dev/tty
    elif [[ -n $__pair_command ]]; then
        __pair_write start ''
    else
        __pair_write skip ''
    fi
}

__pair_end() {
    local code=$?
    if [[ -n $__pair_marks ]]; then
        builtin printf '\033]133;D;%s\a' "$code" >/dev/tty
    elif [[ -n $__pair_command ]]; then
        __pair_write end "$code"
    fi
    typeset -g __pair_command=
}

typeset -ga preexec_functions precmd_functions
preexec_functions+=(__pair_start)
precmd_functions=(__pair_end "${precmd_functions[@]}")
# After `exec zsh`, the command of the shell that had this process id is over.
[[ -n $__pair_marks ]] || __pair_write skip ''

fi
