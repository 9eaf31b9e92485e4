# Completions for cc. Written by `python -m cc.cli.reference`.
# shellcheck shell=bash

_cc_ai_complete() {
    local IFS=$' \t\n' current=${COMP_WORDS[COMP_CWORD]-} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local before='' depth=0 words='' flags='' choices='' names='' index match
    for ((index = 1; index < COMP_CWORD; index++)); do before+="${COMP_WORDS[index]} "; done
    case $before in
        *' -- '*) ;;
        'history list '*)
            depth=2
            words=''
            flags='-n --limit --json -h --help'
            ;;
        'history search '*)
            depth=2
            words=''
            flags='-n --limit --json -h --help'
            ;;
        'history show '*)
            depth=2
            words=''
            flags='--json -h --help'
            names=conversations
            ;;
        'history export '*)
            depth=2
            words=''
            flags='-h --help'
            names=conversations
            ;;
        'history delete '*)
            depth=2
            words=''
            flags='--all -y --yes -q --quiet -h --help'
            names=conversations
            ;;
        'config show '*)
            depth=2
            words=''
            flags='--json -h --help'
            ;;
        'config set '*)
            depth=2
            words=''
            flags='-h --help'
            ;;
        'config unset '*)
            depth=2
            words=''
            flags='-h --help'
            ;;
        'config path '*)
            depth=2
            words=''
            flags='-h --help'
            ;;
        'config trust '*)
            depth=2
            words=''
            flags='--revoke -q --quiet -h --help'
            ;;
        'skills list '*)
            depth=2
            words=''
            flags='--json -h --help'
            ;;
        'skills show '*)
            depth=2
            words=''
            flags='--json -h --help'
            names=skills
            ;;
        'skills check '*)
            depth=2
            words=''
            flags='--json -q --quiet -h --help'
            ;;
        'skills prompts '*)
            depth=2
            words=''
            flags='-h --help'
            ;;
        'skills templates '*)
            depth=2
            words=''
            flags='-h --help'
            ;;
        'ask '*)
            depth=1
            words=''
            flags='-f --file --schema -t --template --var -c --continue --name --no-stdin --tee --listen --no-scrollback --last --pane -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --no-tools --read-only --auto --max-steps --skill -y --yes --json --events -h --help'
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'run '*)
            depth=1
            words=''
            flags='--chars --no-redact --json -q --quiet -h --help'
            ;;
        'debug '*)
            depth=1
            words=''
            flags='--chars --runs --json -q --quiet -h --help'
            ;;
        'bisect '*)
            depth=1
            words=''
            flags='--good -j --jobs --timeout --json -q --quiet -h --help'
            ;;
        'condense '*)
            depth=1
            words=''
            flags='--budget --chars --baseline --question --brief --no-brief --tee --listen --no-redact --json -q --quiet -h --help'
            ;;
        'triage '*)
            depth=1
            words=''
            flags='--format --no-model --run --baseline --history --base --job --summary --top --fail-on -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet -j --jobs --json -h --help'
            case $previous in --format) choices='text json markdown github' ;; esac
            case $previous in --fail-on) choices=new ;; esac
            case $previous in -m | --model) names=models ;; esac
            ;;
        'fix '*)
            depth=1
            words=''
            flags='-f --file -c --continue --name --plan --trust-sandbox --accept-test-changes --no-stdin --no-scrollback --last --pane -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --no-tools --read-only --auto --max-steps --skill -y --yes --json --events -h --help'
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'do '*)
            depth=1
            words=''
            flags='-f --file -c --continue --name --plan --trust-sandbox --accept-test-changes --no-stdin -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --no-tools --read-only --auto --max-steps --skill -y --yes --json --events -h --help'
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'undo '*)
            depth=1
            words=''
            flags='-l --list --dry-run --forget -y --yes --json -q --quiet -h --help'
            ;;
        'verify '*)
            depth=1
            words=-
            flags='--base --accept-test-changes --trust-sandbox --format --summary --timeout --json -q --quiet -h --help'
            case $previous in --format) choices='text json github' ;; esac
            ;;
        'review '*)
            depth=1
            words=''
            flags='--staged --base --format --fail-on --baseline --summary --accept-test-changes --trust-sandbox --no-stdin -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --no-tools --read-only --auto --max-steps --skill -y --yes -j --jobs --json -h --help'
            case $previous in --format) choices='text json github gitlab sarif' ;; esac
            case $previous in --fail-on) choices='error warning note' ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'commit '*)
            depth=1
            words=''
            flags='--apply --split --pr --base --amend --install-hook --fill --no-stdin -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet -y --yes --json -h --help'
            case $previous in -m | --model) names=models ;; esac
            ;;
        'sh '*)
            depth=1
            words=''
            flags='--shell -c --continue -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --json -h --help'
            case $previous in -m | --model) names=models ;; esac
            ;;
        'chat '*)
            depth=1
            words=''
            flags='-f --file -c --continue --name --accept-test-changes --no-stdin --last --pane -m --model --budget --max-cost --timeout --cache --dry-run --no-redact -v --verbose -q --quiet --no-tools --read-only --auto --max-steps --skill -y --yes -h --help'
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'history '*)
            depth=1
            words='list search show export delete'
            flags='-n --limit --json -h --help'
            ;;
        'doctor '*)
            depth=1
            words=''
            flags='--no-download -m --model --json -h --help'
            case $previous in -m | --model) names=models ;; esac
            ;;
        'init '*)
            depth=1
            words='bash zsh fish tmux claude codex gemini'
            flags='-h --help'
            ;;
        'config '*)
            depth=1
            words='show set unset path trust'
            flags='--json -h --help'
            ;;
        'models '*)
            depth=1
            words=''
            flags='--json -q --quiet -h --help'
            ;;
        'usage '*)
            depth=1
            words=''
            flags='--by --days --json -q --quiet -h --help'
            case $previous in --by) choices='day model command' ;; esac
            ;;
        'index '*)
            depth=1
            words=''
            flags='--search -n --limit --clear --json -q --quiet -h --help'
            ;;
        'skills '*)
            depth=1
            words='list show check prompts templates'
            flags='--json -h --help'
            ;;
        'mcp '*)
            depth=1
            words='list check login logout serve'
            flags='--json -q --quiet -h --help'
            ;;
        'help '*)
            depth=1
            words=''
            flags='-h --help'
            ;;
        'version '*)
            depth=1
            words=''
            flags='-h --help'
            ;;
        '')
            depth=0
            words='ask run debug bisect condense triage fix do undo verify review commit sh chat history doctor init config models usage index skills mcp help version'
            flags=''
            ;;
    esac

    [[ -n $names && $current != -* ]] && choices=$(command cc-ai init --names "$names" 2>/dev/null)
    if [[ -z $choices && $current == -* ]]; then
        choices=$flags
    elif [[ -z $choices ]] && ((COMP_CWORD == depth + 1)); then
        choices=$words
    fi
    COMPREPLY=()
    for match in $choices; do
        [[ $match == "$current"* ]] && COMPREPLY+=("$match")
    done
    [[ -n $names && ${COMPREPLY[*]-} == */ ]] && compopt -o nospace 2>/dev/null
    # With no match, bash completes files by itself. The first word may be either a command or a file.
    if ((COMP_CWORD == 1 && ${#COMPREPLY[@]})); then
        while IFS='' read -r match; do COMPREPLY+=("$match"); done < <(compgen -f -- "$current")
    fi
    return 0
}

complete -o bashdefault -o default -F _cc_ai_complete cc cc-ai
