# The rc file of a bash under `pair open`: yours, then Pair's hook.
if [[ ${PROMPT_COMMAND-} == @LOAD@ ]]; then unset PROMPT_COMMAND; fi
if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi
. @HOOK@
