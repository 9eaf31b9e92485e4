#!/bin/sh
# Stands in for a program. A Makefile or a package's script may set PYTHONPATH or NODE_OPTIONS afresh, and a runner
# that cannot load a hook must be asked on its command line to name every test.
name=${0##*/}
CC_HOOKS=${0%/bin/*}
. "$CC_HOOKS/environment.sh"
rest=$PATH:
while case $rest in *"${0%/*}:"*) ;; *) false ;; esac do rest=${rest%%"${0%/*}:"*}${rest#*"${0%/*}:"}; done
rest=${rest%:}
program=$(PATH=$rest command -v "$name")
# A version manager's own stand-in would find this one again. npm is a Node program, and its scripts need this one.
[ "$name" = node ] || PATH=$rest

# A script that reads a runner's output could come to another verdict if there were more of it.
may_say_more() {
    { output=$(ls -diL /dev/fd/3 2>/dev/null); } 3>&1
    [ -n "$output" ] && [ "$output" = "${CC_OUTPUT-}" ] && : >"$CC_REPORTS/$name.verbose"
}

if [ -n "${CC_AFRESH-}" ] && [ "$name ${1-}" = "go test" ] && [ "${2-}" != -C ]; then
    shift
    set -- test -count=1 "$@"
fi
case ${CC_REPORTS:+$name}" $* " in
"go test -C"* | go*" -v "* | go*" -v="* | go*" -json"* | go*" -bench"* | go*" -fuzz"*) ;;
"go test "*)
    if may_say_more; then
        shift
        set -- test -v "$@"
    fi
    ;;
cargo*" test"*" -q "* | cargo*" test"*" --quiet "* | "cargo -q test "* | "cargo --quiet test "*)
    if may_say_more; then
        for word; do
            shift
            case $word in -q | --quiet) ;; *) set -- "$@" "$word" ;; esac
        done
    fi
    ;;
prove*" -v "* | prove*" --verbose "* | prove*" -"[a-z]"v "* | prove*" -v"[a-z]" "*) ;;
prove*) if may_say_more; then set -- -v "$@"; fi ;;
ctest*" -O"* | ctest*" --output-log"*) ;;
ctest*" -Q "* | ctest*" --quiet "*) set -- --output-log "$(mktemp "$CC_REPORTS/ctest-XXXXXX")" "$@" ;;
esac
exec "$program" "$@"
