#!/bin/sh
# Runs a test binary for `go test -exec`. A profile covers a whole process, so tests are then run again one by one.
folder=$1
shift
case $1 in
*.test) ;;
*) exec "$@" ;;
esac
case $* in *" -test.gocoverdir="*) fresh=-test.gocoverdir= ;; *) fresh= ;; esac
run=$(mktemp "$folder/runs/go-XXXXXX")

# A profile is named after its outcome only once it is whole.
profile() {
    failure=$1 name=$2
    shift 2
    # With the folder that `go test` names, a profile would be the sum of all the runs so far.
    "$@" ${fresh:+"$fresh"} -test.coverprofile="$run.part" >"$run.log" 2>&1
    status=$?
    [ $status = 0 ] && outcome=passed || outcome=$failure
    [ ! -s "$run.part" ] || mv "$run.part" "$run-$name.$outcome"
}

profile mixed all "$@" -test.v=true
result=$status
cat "$run.log"
[ $result != 0 ] || exit 0

# Patterns for the innermost failed tests, then for passed subtests beside them, then for other passed tests.
awk '
function parent(name) { sub(/\/?[^\/]*$/, "", name); return name }
function show(name) { gsub(/\//, "\\E$/^\\Q", name); print "^\\Q" name "\\E$" }
$1 == "---" && $2 == "FAIL:" { failed[++failures] = $3; holds_failure[parent($3)] = 1 }
$1 == "---" && $2 == "PASS:" { passed[++passes] = $3 }
END {
    for (i = 1; i <= failures; i++) if (!(failed[i] in holds_failure) && shown++ < 8) show(failed[i])
    for (i = 1; i <= passes; i++)
        if (passed[i] ~ /\// && parent(passed[i]) in holds_failure && beside++ < 16) show(passed[i])
    for (i = 1; i <= passes; i++) if (passed[i] !~ /\// && others++ < 40) show(passed[i])
}' "$run.log" | while read -r pattern; do
    count=$((${count-0} + 1))
    profile failed $count "$@" -test.run="$pattern" </dev/null
done
exit $result
