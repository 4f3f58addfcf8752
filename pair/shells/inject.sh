#!/bin/sh
# Stands in for bash as 'shell' in a Neovim that `pair open` started.
SHELL=@SHELL@
exec "$SHELL" --rcfile @RC@ "$@"
