# Read first by a zsh under `pair open`. It hands over to your own files, and loads Pair's hook at the first prompt.
if [[ -n ${PAIR_ZDOTDIR-} ]]; then ZDOTDIR=$PAIR_ZDOTDIR; else unset ZDOTDIR; fi
unset PAIR_ZDOTDIR
if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi
if [[ -o interactive ]]; then
    __pair_load() {
        precmd_functions=("${(@)precmd_functions:#__pair_load}")
        source @HOOK@
    }
    typeset -ga precmd_functions
    precmd_functions+=(__pair_load)
fi
