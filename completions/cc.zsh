# Completions for cc, to be sourced after compinit. Written by `python -m cc.cli.reference`.

_cc_ai_complete() {
    local previous=${words[CURRENT - 1]} before='' depth='' choices=''
    local -a next flags
    ((CURRENT > 2)) && before="${words[2,CURRENT - 1]} "
    case $before in
        *' -- '*) depth=0 ;;
        'history list '*)
            depth=2
            next=()
            flags=(
                '-n:List at most this many.'
                '--limit:List at most this many.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history search '*)
            depth=2
            next=()
            flags=(
                '-n:List at most this many.'
                '--limit:List at most this many.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history show '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history export '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history delete '*)
            depth=2
            next=()
            flags=(
                '--all:Delete all.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills list '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills show '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills check '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills prompts '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills templates '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config show '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config set '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config unset '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config path '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config trust '*)
            depth=2
            next=()
            flags=(
                '--revoke:Stop trusting it.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'ask '*)
            depth=1
            next=()
            flags=(
                '-f:Add a file or an image. Repeatable.'
                '--file:Add a file or an image. Repeatable.'
                '--schema:Answer in JSON that fits this schema.'
                '-t:Ask from a template.'
                '--template:Ask from a template.'
                '--var:Fill in the template.'
                '-c:Go on with this terminal'"'"'s last conversation.'
                '--continue:Go on with this terminal'"'"'s last conversation.'
                '--name:Start or go on with the conversation of this name.'
                '--no-stdin:Do not read stdin.'
                '--no-scrollback:Do not look at the last command.'
                '--last:Take the last N commands, failed or not.'
                '--pane:Take them from another tmux pane.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--no-tools:Offer no tools to the model.'
                '--read-only:Offer only the tools that read.'
                '--max-steps:Stop after this many turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'fix '*)
            depth=1
            next=()
            flags=(
                '-f:Add a file or an image. Repeatable.'
                '--file:Add a file or an image. Repeatable.'
                '--plan:Agree on a plan first, and have the patch reviewed.'
                '--no-stdin:Do not read stdin.'
                '--no-scrollback:Do not look at the last command.'
                '--last:Take the last N commands, failed or not.'
                '--pane:Take them from another tmux pane.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--no-tools:Offer no tools to the model.'
                '--read-only:Offer only the tools that read.'
                '--max-steps:Stop after this many turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'do '*)
            depth=1
            next=()
            flags=(
                '-f:Add a file or an image. Repeatable.'
                '--file:Add a file or an image. Repeatable.'
                '--plan:Agree on a plan first, and have the patch reviewed.'
                '--no-stdin:Do not read stdin.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--no-tools:Offer no tools to the model.'
                '--read-only:Offer only the tools that read.'
                '--max-steps:Stop after this many turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'undo '*)
            depth=1
            next=()
            flags=(
                '-l:List the changes that can be undone.'
                '--list:List the changes that can be undone.'
                '--dry-run:Print the patch that would undo it.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'review '*)
            depth=1
            next=()
            flags=(
                '--staged:Review what is staged.'
                '--base:Review what has changed since this branch left REF.'
                '--format:How to print findings.'
                '--fail-on:Exit with 1 for a finding this grave, or graver.'
                '--no-stdin:Do not read stdin.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--no-tools:Offer no tools to the model.'
                '--read-only:Offer only the tools that read.'
                '--max-steps:Stop after this many turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '-j:Make this many requests at once.'
                '--jobs:Make this many requests at once.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --format) choices='text json github sarif' ;; esac
            case $previous in --fail-on) choices='error warning note' ;; esac
            ;;
        'commit '*)
            depth=1
            next=()
            flags=(
                '--apply:Show the message, ask, and commit what is staged.'
                '--amend:Describe the last commit together with what is staged.'
                '--install-hook:Have git commit start with a draft.'
                '--fill:For hooks: put a draft in git'"'"'s message file.'
                '--no-stdin:Do not read stdin.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'condense '*)
            depth=1
            next=()
            flags=(
                '--budget:The most tokens.'
                '--chars:The most characters.'
                '--baseline:Discount what this passing run also printed.'
                '--question:Favour lines with these words.'
                '--no-redact:Leave secrets as they are.'
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'triage '*)
            depth=1
            next=()
            flags=(
                '--format:How to print the verdicts.'
                '--no-model:Give groups and evidence alone.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-j:Make this many requests at once.'
                '--jobs:Make this many requests at once.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --format) choices='text json markdown github' ;; esac
            ;;
        'sh '*)
            depth=1
            next=()
            flags=(
                '--shell:Write for this shell, not $SHELL.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'chat '*)
            depth=1
            next=()
            flags=(
                '-f:Add a file or an image. Repeatable.'
                '--file:Add a file or an image. Repeatable.'
                '-c:Go on with this terminal'"'"'s last conversation.'
                '--continue:Go on with this terminal'"'"'s last conversation.'
                '--name:Start or go on with the conversation of this name.'
                '--no-stdin:Do not read stdin.'
                '--last:Take the last N commands, failed or not.'
                '--pane:Take them from another tmux pane.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--budget:The most tokens in the first request.'
                '--max-cost:Stop at this cost.'
                '--timeout:Stop after this long.'
                '--cache:Replay the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Leave secrets as they are.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '--no-tools:Offer no tools to the model.'
                '--read-only:Offer only the tools that read.'
                '--max-steps:Stop after this many turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Answer yes wherever a flag may.'
                '--yes:Answer yes wherever a flag may.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history '*)
            depth=1
            next=(
                'list:List conversations, the newest first'
                'search:List the conversations that hold all the words'
                'show:Print a conversation as Markdown: the newest, unless one is named'
                'export:Print conversations as JSON: all of them, unless some are named'
                'delete:Delete conversations for good')
            flags=(
                '-n:List at most this many.'
                '--limit:List at most this many.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'usage '*)
            depth=1
            next=()
            flags=(
                '--by:Show only these totals.'
                '--days:Count the last N days.'
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --by) choices='day model command' ;; esac
            ;;
        'models '*)
            depth=1
            next=()
            flags=(
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'index '*)
            depth=1
            next=()
            flags=(
                '--search:Show the best passages.'
                '-n:Show this many.'
                '--limit:Show this many.'
                '--clear:Delete this project'"'"'s index.'
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills '*)
            depth=1
            next=(
                'list:List the skills that can be used here'
                'show:Print a skill as it is used here'
                'check:Check these skills, or else all skills, prompts and templates'
                'prompts:List the prompts that you can override, or print one as it is shipped'
                'templates:List your templates, with their variables')
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'mcp '*)
            depth=1
            next=(
                list
                check)
            flags=(
                '--json:Print JSON.'
                '-q:Leave only errors on stderr.'
                '--quiet:Leave only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'init '*)
            depth=1
            next=(
                bash
                zsh
                fish
                tmux)
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'config '*)
            depth=1
            next=(
                'show:Print every setting and where it was set, with keys masked'
                'set:Set a key in your own settings file'
                'unset:Remove a key from your own settings file'
                'path:Print where your own settings file is'
                'trust:Trust this project'"'"'s .cc.yaml, until the file changes')
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'doctor '*)
            depth=1
            next=()
            flags=(
                '--no-download:Do not fetch the token vocabulary.'
                '-m:The model, or an alias.'
                '--model:The model, or an alias.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'help '*)
            depth=1
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'version '*)
            depth=1
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        '')
            depth=0
            next=(
                'ask:Answer a question about piped input, files or the last command'
                'fix:Make a patch for a failure, prove it with a check, and apply it on a yes'
                'do:Make a patch for a task, prove it with a check, and apply it on a yes'
                'undo:Take back the last change that cc applied to this project, or an earlier one'
                'review:Review a piped diff, a change in git, or whole files'
                'commit:Write a commit message for a piped diff, or for what is staged'
                'condense:Keep the lines of a log that explain its failure'
                'triage:Give a verdict for each distinct failure in CI logs'
                'sh:Print one command line that does what you describe'
                'chat:Have a conversation, in which the model can also edit a trial copy'
                'history:List, search, show, export and delete conversations'
                'usage:Total the tokens and cost by day, model and command'
                'models:List the models that can be reached, with their windows and aliases'
                'index:Index the project'"'"'s docs, conventions and code'
                'skills:List, show and check skills, prompts and templates'
                'mcp:List the MCP servers and their tools, or check that they work'
                'init:Print the hooks, key bindings and completions for a shell or for tmux'
                'config:Show and change the settings'
                'doctor:Check the set-up, and name the cure for each fault'
                'help:Show the manual, or the help of one command'
                'version:Print the version')
            flags=()
            ;;
    esac

    if [[ -z $depth || ($CURRENT == 2 && $PREFIX == -*) ]]; then
        _gcc || _files
    elif [[ -n $choices ]]; then
        compadd -- ${=choices}
    elif [[ $PREFIX == -* ]]; then
        _describe -t options option flags
    elif ((CURRENT == 2)); then
        _alternative 'commands:command:{_describe command next}' 'files:file:_files'
    elif ((CURRENT == depth + 2 && $#next)); then
        _describe command next
    else
        _files
    fi
}

if ((${+functions[compdef]})); then
    compdef _cc_ai_complete cc cc-ai
fi
