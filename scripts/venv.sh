# The checkout's virtual environment, for the other scripts. They set $root and source this.
# shellcheck shell=bash disable=SC2154

venv=$root/.venv
neovim=0.11

is_new_python() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

make_venv() {
  local python
  for python in python3 python3.11 python3.12 python3.13 python3.14 python; do
    if is_new_python "$python"; then
      "$python" -m venv --clear "$venv" >&2
      return
    fi
  done
  echo "Pair needs Python 3.11 or newer, and there is none on PATH." >&2
  return 1
}

# A virtual environment holds absolute paths, so one that was moved or copied with the checkout is of no use.
venv_works() {
  is_new_python "$venv/bin/python" && [ -f "$venv/bin/pip" ] &&
    { [ ! -f "$venv/pair-root" ] || [ "$venv/pair-root" -ef "$(cat "$venv/pair-root")/.venv/pair-root" ]; }
}

# fill_venv run|test: what Pair and its sample need to run, or all of the lock file. Redone when the lock changes.
fill_venv() {
  local lock=$root/requirements.lock
  venv_works || make_venv
  printf '%s\n' "$root" >"$venv/pair-root"
  if cmp -s "$lock" "$venv/pair-test.lock" || cmp -s "$lock" "$venv/pair-$1.lock"; then
    return
  fi
  local packages=(--requirement requirements.lock)
  if [ "$1" = run ]; then
    packages=(--constraint requirements.lock pytest)
  fi
  echo "Installing Pair's Python packages into $venv" >&2
  rm -f "$venv/pair-run.lock" "$venv/pair-test.lock"
  (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${packages[@]}" --editable . >&2)
  cp "$lock" "$venv/pair-$1.lock"
}

# All that the tests and the benchmarks need, put first on PATH.
fill_test_tools() {
  "$root/scripts/conda-install" "$root/.tools/test" python=3.11 "nvim=$neovim" zsh fish tmux stylua selene graphviz
  export PATH="$root/.tools/test/bin:$PATH"
  # That Python is the oldest that Pair supports, and is built with optimisations: one from pyenv is a fifth slower.
  # An environment that already serves the tests is kept, whichever Python it has.
  [ -f "$venv/pair-test.lock" ] || make_venv
  fill_venv test
  # The tests start the daemon many times, and with no bytecode each start would compile all of Pair.
  unset PYTHONDONTWRITEBYTECODE
  export PATH="$venv/bin:$PATH"
}
