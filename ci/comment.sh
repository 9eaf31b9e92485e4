#!/usr/bin/env bash
# Puts the summary in the file $1 into the one comment that all jobs share on the pull request.
set -euo pipefail

api() {
    curl --silent --show-error --fail --header @<(echo "Authorization: Bearer $GH_TOKEN") \
        --header "Accept: application/vnd.github+json" "${@:2}" "$GITHUB_API_URL/$1"
}

issues=repos/$GITHUB_REPOSITORY/issues
mark="<!-- cc $INPUT_COMMAND -->"
# A personal token writes as its owner. The workflow's own token may not ask who it is.
login=$(api user 2>/dev/null | jq --raw-output '.login? // ""') || login=

# The oldest first.
our_comments() {
    local page=1 comments
    while :; do
        comments=$(api "$issues/$PULL_REQUEST/comments?per_page=100&page=$((page++))") || return
        jq --arg mark "$mark" --arg login "$login" \
            '.[] | select((.user.type == "Bot" or .user.login == $login) and (.body | startswith($mark)))' <<<"$comments"
        [ "$(jq length <<<"$comments")" = 100 ] || break
    done
}

# Each job has a section. A comment may hold 65,536 characters, so a long section ends after a whole block.
merged() {
    jq --slurp --rawfile summary "$1" --arg mark "$mark" --arg job "${GITHUB_WORKFLOW-} $JOB" \
        --arg title "${GITHUB_JOB:-$JOB}${MATRIX:+ ($MATRIX)}" --arg commit "${GITHUB_SHA-}" '
        def trimmed: sub("\\s+$"; "");
        def within($room): if length <= $room then . else .[:$room - 40] | split("\n\n")[:-1] | join("\n\n") + "\n\nThe job has the rest." end;
        "\n\n<!-- cc job " as $start
        | ([.[].body | gsub("\r"; "") | split($start)[1:][] | split(" -->\n") | {(.[0]): (.[1:] | join(" -->\n") | trimmed)}] | reverse | add // {})
        + {($job | @uri): ("# `\($title | gsub("[`\n]"; " "))` \($commit[:7])\n\n\($summary | gsub("<!-- cc "; "<!--  cc "))" | trimmed)}
        | (60000 / length | floor) as $room
        | {body: ($mark + (to_entries | sort_by(.key) | map($start + .key + " -->\n" + (.value | within($room))) | join("")))}'
}

# Jobs that end together may write over each other, or each start a comment. So each looks again until its part stands.
for _ in 1 2 3 4 5 6 7 8; do
    comments=$(our_comments)
    body=$(merged "$1" <<<"$comments")
    mapfile -t ids < <(jq .id <<<"$comments")
    if [ ${#ids[@]} = 0 ]; then
        [ "$(head -n 1 "$1")" != "## No failure" ] || exit 0
        api "$issues/$PULL_REQUEST/comments" --json @- <<<"$body" >/dev/null
    elif [ "$(jq --slurp '.[0].body' <<<"$comments")" != "$(jq .body <<<"$body")" ]; then
        api "$issues/comments/${ids[0]}" --request PATCH --json @- <<<"$body" >/dev/null
    elif [ ${#ids[@]} = 1 ]; then
        exit 0
    fi
    for id in "${ids[@]:1}"; do
        api "$issues/comments/$id" --request DELETE &>/dev/null || true # Another job may have been quicker.
    done
    sleep "1.$((RANDOM % 10))"
done
