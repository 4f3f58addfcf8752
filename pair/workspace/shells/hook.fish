# Pair's hook for fish 3.6 and later: it tells Pair which commands you run, and how they end.
if status is-interactive; and not set -q __pair_spool
    set -g __pair_spool @DATA@/spool
    string match -q -- '/*' "$PAIR_HOME"; and set __pair_spool $PAIR_HOME/spool
    set -g __pair_command ''
    set -g __pair_cwd ''

    # KIND EXIT MILLISECONDS. It writes only if a daemon reads. That keeps the lease dated ahead, so a frozen one soon
    # counts as none. `kill` is no builtin here: without /proc, the lease alone tells that a daemon was killed.
    function __pair_write
        test $__pair_spool/lease -nt $__pair_spool/commands -a -w $__pair_spool/commands; or return 0
        if not test -e /proc/"$__pair_daemon"/stat -a -n "$__pair_daemon"; and test -e /proc/self
            read -g __pair_daemon <$__pair_spool/lease; and test -e /proc/"$__pair_daemon"/stat; or return 0
        end
        printf '\035%s\037%s\037%s\037%s\037%se-3\037%s\037%s\037%s\037%s\n' $argv[1] $fish_pid "$argv[2]" 0 \
            "$argv[3]" "$TMUX" "$TMUX_PANE" "$__pair_cwd" "$__pair_command" >>$__pair_spool/commands
    end

    if set -q NVIM; and test "$PAIR_TERMINAL" = "nvim$TMUX$TMUX_PANE"
        # Neovim's own terminal is told by marks, and reads the output itself.
        function __pair_start --on-event fish_preexec
            set -l typed (string sub -l 4000 -- $argv[1] | string collect)
            string match -q -- ' *' $argv[1]; and set typed ''
            printf '\e]133;C;cmdline_url=%s;cwd_url=%s\a' (string escape --style=url -- "$typed" $PWD)
        end

        function __pair_end --on-event fish_postexec
            printf '\e]133;D;%s\a' $status
        end
    else
        function __pair_start --on-event fish_preexec
            set __pair_cwd $PWD
            set __pair_command $argv[1]
            switch "$argv[1]$PWD"
                case ' *'
                    set __pair_command ''
                    __pair_write skip
                    return
                case \*\n\*
                    set __pair_command (string replace -a -- \n \x1e $argv[1])
                    set __pair_cwd (string replace -a -- \n \x1e $PWD)
            end
            test -z "$argv[1]"; or __pair_write start
        end

        function __pair_end --on-event fish_postexec
            set -l code $status
            test -z "$__pair_command"; or __pair_write end $code $CMD_DURATION
            set __pair_command ''
        end

        # After `exec fish`, the command of the shell that had this process id is over.
        __pair_write skip
    end
end
