#!/bin/sh
# `cc` is also the C compiler. Hand our own commands to cc-ai, and everything else to the next cc on PATH.
# Builds call this thousands of times, so the compiler path uses shell builtins only, and never reads stdin.

assistant() {
    self=$0
    # Installers link to this file, and cc-ai stands beside the real one.
    while [ ! -x "${self%/*}/cc-ai" ] && [ -L "$self" ]; do
        link=$(readlink "$self")
        case $link in
        /*) self=$link ;;
        *) self=${self%/*}/$link ;;
        esac
    done
    [ -x "${self%/*}/cc-ai" ] && exec "${self%/*}/cc-ai" "$@"
    exec cc-ai "$@"
}

compiler() {
    # A wrapper such as ccache looks for "the next cc" too, and finds us. CC_AI_TRIED breaks that circle.
    rest=$PATH:
    while [ -n "$rest" ]; do
        folder=${rest%%:*}
        rest=${rest#*:}
        candidate=${folder:-.}/cc
        [ -f "$candidate" ] && [ -x "$candidate" ] || continue
        [ -e "${folder:-.}/cc-ai" ] && continue
        # shellcheck disable=SC3013 # -ef is in every sh, and in POSIX since 2024
        [ "$candidate" -ef "$0" ] && continue
        case :${CC_AI_TRIED-}: in *:"$candidate":*) continue ;; esac
        CC_AI_TRIED=${CC_AI_TRIED:+$CC_AI_TRIED:}$candidate
        export CC_AI_TRIED
        # The full path as argv[0], or gcc looks for its own parts beside this file.
        exec "$candidate" "$@"
    done
    echo "cc: no C compiler on PATH. Install gcc or clang; for the assistant, see 'cc help'." >&2
    exit 127
}

[ $# -eq 0 ] && assistant
case $1 in
-h | --help) [ $# -eq 1 ] && assistant "$@" ;;
ask | chat | commit | condense | config | do | doctor | fix | help | history | index | init | mcp | models | review | sh | skills | triage | undo | usage | version)
    assistant "$@"
    ;;
esac
case $1 in '' | [-@+]*) compiler "$@" ;; esac
[ -f "$1" ] && compiler "$@"
# Ranges follow the locale in some shells, so the printable ASCII characters are spelled out.
case $1 in
*[!]abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\!\"\#\$%\&\'\(\)*+,./:\;\<=\>?@[\\^_\`{\|}~-]*) ;;
*[./]*) compiler "$@" ;;
esac
assistant "$@"
