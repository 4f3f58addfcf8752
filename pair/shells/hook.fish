# Pair's hook for fish 3.6 and later: it tells Pair which commands you run, and how they end.
if status is-interactive; and not set -q __pair_spool
    set -g __pair_spool @DATA@/spool
    string match -q -- '/*' "$PAIR_HOME"; and set __pair_spool $PAIR_HOME/spool
    # The running command's folder and text. It is empty if that is not recorded.
    set -g __pair_run
    # `kill` is no builtin here. In its place: a file that is there for as long as the daemon is.
    set -g __pair_sign ''

    # Whether a daemon reads. That keeps the lease dated ahead, so a frozen one soon counts as none. Without /proc, the
    # lease alone tells that a daemon was killed.
    function __pair_live
        test $__pair_spool/lease -nt $__pair_spool/commands -a -w $__pair_spool/commands; or return
        read -l daemon <$__pair_spool/lease; or return
        set __pair_sign /proc/$daemon/cwd
        test -e $__pair_sign; and return
        not test -e /proc/self; and set __pair_sign $__pair_spool/lease
    end

    # --no-config keeps no history either, but whoever loads the hook there means it to record.
    if set -q fish_private_mode; and set -l options (command ps -ww -o args= -p $fish_pid 2>/dev/null)
        and string match -rq -- ' (--no-c|-[a-zA-Z]*N)' $options
        and not string match -rq -- ' (--priv|-[a-zA-Z]*P)' $options
        set -g __pair_unconfigured
    end

    # Whether fish keeps the line from its history.
    function __pair_is_private
        switch "$__pair_refused:$argv[1]"
            case ': *' '1:*'
                return 0
        end
        set -q __pair_unconfigured; and return 1
        test -n "$fish_private_mode"; and return
        set -q fish_history; and test -z "$fish_history"
    end

    function __pair_prompt --on-event fish_prompt
        set -g __pair_refused
        # What a daemon that has gone left unread is emptied. Without /proc, asking starts a process, so that waits
        # until the lease has run out.
        if test -s $__pair_spool/commands -a -r $__pair_spool/lease -a '(' ! -e $__pair_sign -o ! -e /proc/self ')'
            and read -l daemon <$__pair_spool/lease
            and not test -e /proc/$daemon/cwd
            and begin
                test -e /proc/self
                or not begin
                    __pair_live; or command kill -0 $daemon 2>/dev/null
                end
            end
            for file in $__pair_spool/commands $__pair_spool/line.*
                true >$file
            end
        end
        # fish tells nobody what this function answered, and calling it again would repeat what it does.
        if functions -q fish_should_add_to_history
            and not functions fish_should_add_to_history | string match -q '*__pair_*'
            functions -e __pair_theirs
            functions -c fish_should_add_to_history __pair_theirs
            function fish_should_add_to_history
                __pair_theirs $argv; and return
                set -g __pair_refused 1
                return 1
            end
        end
    end

    function __pair_skip
        set __pair_run
        __pair_live; and printf '\035skip\037%s\037\037\037\037%s\037%s\037\037\n' $fish_pid "$TMUX" "$TMUX_PANE" \
            >>$__pair_spool/commands
        return 0
    end

    if set -q NVIM; and test "$PAIR_TERMINAL" = "nvim$TMUX$TMUX_PANE"
        # Neovim's own terminal is told by marks, and reads the output itself.
        function __pair_start --on-event fish_preexec
            set -l typed (string sub -l 4000 -- $argv[1] | string collect)
            __pair_is_private $argv[1]; and set typed ''
            printf '\e]133;C;cmdline_url=%s;cwd_url=%s;shell=fish;pair=%s\a' \
                (string escape --style=url -- "$typed" $PWD) "$PAIR_SEAL"
        end

        function __pair_end --on-event fish_postexec
            printf '\e]133;D;%s;pair=%s\a' $status "$PAIR_SEAL"
        end

        # From a signed mark on, those of fish itself do not count. They name private commands too.
        isatty stdout; and __pair_end
    else
        # Each builtin costs as much as the write, so one `test` covers the ordinary case.
        function __pair_start --on-event fish_preexec
            if __pair_is_private $argv[1]
                __pair_skip
                return
            end
            switch "$argv[1]$PWD"
                case \*\n\*
                    set __pair_run (string replace -a -- \n \x1e $PWD $argv[1])
                case \*
                    set __pair_run $PWD $argv[1]
            end
            test $__pair_spool/lease -nt $__pair_spool/commands -a -w $__pair_spool/commands -a -e $__pair_sign
            or __pair_live
            and printf '\035start\037%s fish\037\037\037\037%s\037%s\037%s\037%s\n' $fish_pid "$TMUX" "$TMUX_PANE" \
                $__pair_run >>$__pair_spool/commands
        end

        function __pair_end --on-event fish_postexec
            set -l code $status
            set -q __pair_run[1]; or return
            test $__pair_spool/lease -nt $__pair_spool/commands -a -w $__pair_spool/commands -a -e $__pair_sign
            or __pair_live
            and printf '\035end\037%s fish\037%s\037%s\037%se-3\037%s\037%s\037%s\037%s\n' $fish_pid $code 0 \
                $CMD_DURATION "$TMUX" "$TMUX_PANE" $__pair_run >>$__pair_spool/commands
        end

        # After `exec fish`, the command of the shell that had this process id is over.
        __pair_skip
    end
end
