#!/bin/sh
# `cc` is also the C compiler. Hand our own commands to cc-ai, and everything else to the next cc on PATH.
# Builds call this thousands of times, so the compiler path uses shell builtins only, and never reads stdin.
# The variables have a prefix because assigning to one that the caller exported would change it for the compiler.

assistant() {
    case $0 in
    */*) _cc_self=$0 ;;
    *) _cc_self=./$0 ;;
    esac
    # Installers link to this file, and cc-ai stands beside the real one.
    while [ -L "$_cc_self" ] && [ ! -x "${_cc_self%/*}/cc-ai" ] && _cc_link=$(readlink "$_cc_self"); do
        case $_cc_link in
        /*) _cc_self=$_cc_link ;;
        *) _cc_self=${_cc_self%/*}/$_cc_link ;;
        esac
    done
    [ -x "${_cc_self%/*}/cc-ai" ] && exec "${_cc_self%/*}/cc-ai" "$@"
    command -v cc-ai >/dev/null && exec cc-ai "$@"
    echo "cc: cc-ai is neither beside $_cc_self nor on PATH. Install the cc-ai package again." >&2
    exit 127
}

run_candidate() {
    CC_AI_TRIED=${CC_AI_TRIED:+$CC_AI_TRIED:}$_cc_candidate
    export CC_AI_TRIED
    # The full path as argv[0], or gcc looks for its own parts beside this file.
    exec "$_cc_candidate" "$@"
}

compiler() {
    # A wrapper such as ccache looks for "the next cc" too, and finds us. CC_AI_TRIED breaks that circle.
    _cc_rest=$PATH:
    _cc_tried=:${CC_AI_TRIED-}:
    _cc_last=
    while [ -n "$_cc_rest" ]; do
        _cc_folder=${_cc_rest%%:*}
        _cc_rest=${_cc_rest#*:}
        _cc_candidate=${_cc_folder:-.}/cc
        # shellcheck disable=SC3013 # -ef is in every sh, and in POSIX since 2024
        if [ -f "$_cc_candidate" ] && [ -x "$_cc_candidate" ] && [ ! -e "$_cc_candidate-ai" ] &&
            ! [ "$_cc_candidate" -ef "$0" ]; then
            case $_cc_tried in
            *:"$_cc_candidate":*) _cc_last=$_cc_candidate ;;
            *) run_candidate "$@" ;;
            esac
        fi
    done
    # With none left, the caller is either a real compiler whose tools need cc, or a wrapper with nothing to wrap.
    # The first works if the last one gets another turn, and the second ends because the turns are counted.
    _cc_candidate=$_cc_last
    case $_cc_tried in
    *:"$_cc_last:$_cc_last:$_cc_last":*) ;;
    *) [ -n "$_cc_last" ] && run_candidate "$@" ;;
    esac
    echo "cc: no C compiler on PATH. Install gcc or clang; for the assistant, see 'cc help'." >&2
    exit 127
}

[ $# -eq 0 ] && assistant
case $1 in
-h | --help) [ $# -eq 1 ] && assistant "$@" ;;
ask | bisect | chat | commit | condense | config | debug | do | doctor | fix | help | history | index | init | mcp | models | review | run | sh | skills | triage | undo | usage | verify | version)
    assistant "$@"
    ;;
esac
case $1 in '' | [-@+]*) compiler "$@" ;; esac
[ -f "$1" ] && compiler "$@"
# Ranges follow the locale in some shells, so the printable ASCII characters are spelled out.
case $1 in
*[!]abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\!\"\#\$%\&\'\(\)*+,./:\;\<=\>?@[\\^_\`\{\|\}~-]*) ;;
*[./]*) compiler "$@" ;;
esac
assistant "$@"
