#!/usr/bin/env bash
# The main step of action.yml: prints annotations, writes the job summary, and may comment on the pull request.
set -euo pipefail

summary=$(mktemp "$RUNNER_TEMP/cc-summary.XXXXXX")
arguments=("$INPUT_COMMAND" --format github --summary "$summary")
if [ "$INPUT_COMMAND" != verify ]; then
    [ -z "$INPUT_MODEL" ] || arguments+=(--model "$INPUT_MODEL")
    [ -z "$INPUT_FAIL_ON" ] || arguments+=(--fail-on "$INPUT_FAIL_ON")
fi
case $INPUT_COMMAND in
triage)
    arguments+=(--history "${INPUT_HISTORY:-$RUNNER_TEMP/cc-history.db}" --job "$JOB")
    [ -n "$INPUT_MODEL" ] || arguments+=(--no-model)
    [ -z "$INPUT_RUN" ] || arguments+=(--run "$INPUT_RUN")
    arguments+=(--)
    while read -r log; do
        [ -z "$log" ] || arguments+=("$log")
    done <<<"${INPUT_LOGS//$'\r'/}"
    ;;
verify)
    if [ -z "${INPUT_CHECK//[[:space:]]/}" ]; then
        echo "::error::The command verify needs the input 'check'."
        exit 2
    fi
    if [ -n "$INPUT_BASE" ]; then
        arguments+=("--base=$INPUT_BASE")
        # By default, actions/checkout fetches one commit, which does not reach back to the base.
        if [ "$(git rev-parse --is-shallow-repository)" = true ] && ! git merge-base -- "$INPUT_BASE" HEAD &>/dev/null; then
            git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" &&
                git fetch --quiet --no-tags -- origin "${INPUT_BASE#origin/}" ||
                echo "::warning::cc could not fetch the base. Give actions/checkout the input fetch-depth: 0."
        fi
    fi
    case $INPUT_ACCEPT_TEST_CHANGES in true | True | TRUE) arguments+=(--accept-test-changes) ;; esac
    arguments+=(-- "${INPUT_CHECK//$'\r'/}")
    export -n GH_TOKEN # The check has no use for it.
    ;;
review) arguments+=(--base "$INPUT_BASE") ;;
*)
    echo "::error::The input 'command' must be triage, verify or review."
    exit 2
    ;;
esac

status=0
cc-ai "${arguments[@]}" </dev/null || status=$?
cat "$summary" >>"$GITHUB_STEP_SUMMARY"

if [ "$INPUT_COMMENT" = true ] && [ -n "$PULL_REQUEST" ] && [ -s "$summary" ]; then
    GH_TOKEN=$GH_TOKEN bash "$(dirname "$0")/comment.sh" "$summary" ||
        echo "::warning::cc could not write its comment. The token needs the permission pull-requests: write."
fi
exit $status
