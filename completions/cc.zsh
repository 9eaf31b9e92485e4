# Completions for cc, to be sourced after compinit. Written by `python -m cc.cli.reference`.

_cc_ai_complete() {
    local previous=${words[CURRENT - 1]} before='' depth='' choices='' names=''
    local -a next flags
    ((CURRENT > 2)) && before="${words[2,CURRENT - 1]} "
    case $before in
        *' -- '*) depth=0 ;;
        'history list '*)
            depth=2
            next=()
            flags=(
                '-n:List at most N conversations.'
                '--limit:List at most N conversations.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'history search '*)
            depth=2
            next=()
            flags=(
                '-n:List at most N conversations.'
                '--limit:List at most N conversations.'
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
            names=conversations
            ;;
        'history export '*)
            depth=2
            next=()
            flags=(
                '-h:Show the help.'
                '--help:Show the help.')
            names=conversations
            ;;
        'history delete '*)
            depth=2
            next=()
            flags=(
                '--all:Delete all.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            names=conversations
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
                '--revoke:Revoke the trust, and what you allowed the sandbox here.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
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
            names=skills
            ;;
        'skills check '*)
            depth=2
            next=()
            flags=(
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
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
        'ask '*)
            depth=1
            next=()
            flags=(
                '-f:Attach a file or image. Repeatable.'
                '--file:Attach a file or image. Repeatable.'
                '--schema:Answer in JSON that matches this JSON Schema.'
                '-t:Use a saved prompt template.'
                '--template:Use a saved prompt template.'
                '--var:Set a template variable.'
                '-c:Continue the last conversation in this project.'
                '--continue:Continue the last conversation in this project.'
                '--name:Start or continue the conversation with this name.'
                '--no-stdin:Do not read stdin.'
                '--tee:Copy stdin to stderr as it comes.'
                '--listen:Stop reading stdin after this many seconds.'
                '--no-scrollback:Do not send the last shell command or its output.'
                '--last:Send the last N commands, failed or not.'
                '--pane:Read commands and output from this tmux pane.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--no-tools:Do not let the model use tools.'
                '--read-only:Give the model read-only tools only.'
                '--auto:Run commands in the sandbox without asking. Still ask before applying.'
                '--max-steps:Stop after N model turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '--json:Print JSON.'
                '--events:Print a line of JSON for each thing that happens.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'run '*)
            depth=1
            next=()
            flags=(
                '--chars:Output limit for a log.'
                '--no-redact:Print secrets. The saved log still hides them.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'debug '*)
            depth=1
            next=()
            flags=(
                '--chars:Print at most N characters.'
                '--runs:Run a check that passes up to N times. The default is 20.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'bisect '*)
            depth=1
            next=()
            flags=(
                '--good:A commit on which the check passes.'
                '-j:Run up to N checks at once.'
                '--jobs:Run up to N checks at once.'
                '--timeout:Stop after this many seconds.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'condense '*)
            depth=1
            next=()
            flags=(
                '--budget:Output limit in tokens.'
                '--chars:Output limit in characters.'
                '--baseline:Rank lines lower if this passing log has them.'
                '--question:Prefer lines with these words.'
                '--brief:Print one screen at most. The default on a terminal.'
                '--no-brief:Print one screen at most. The default on a terminal.'
                '--tee:Copy stdin to stderr as it comes.'
                '--listen:Stop reading stdin after this many seconds.'
                '--no-redact:Do not replace secrets with placeholders.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'triage '*)
            depth=1
            next=()
            flags=(
                '--format:Output format.'
                '--no-model:Give verdicts by rule and from the history only.'
                '--run:Fetch this run'"'"'s logs with gh or glab.'
                '--baseline:The logs of a run that passed.'
                '--history:Record and recognise failures in this file or in PostgreSQL.'
                '--base:A failure that this branch has is not new.'
                '--job:The job that the logs belong to, for the history.'
                '--summary:Also add a Markdown report to this file.'
                '--top:List the most frequent failures in the history.'
                '--fail-on:Exit with 1 for a new failure.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-j:Send up to N requests in parallel.'
                '--jobs:Send up to N requests in parallel.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --format) choices='text json markdown github' ;; esac
            case $previous in --fail-on) choices=new ;; esac
            case $previous in -m | --model) names=models ;; esac
            ;;
        'fix '*)
            depth=1
            next=()
            flags=(
                '-f:Attach a file or image. Repeatable.'
                '--file:Attach a file or image. Repeatable.'
                '-c:Continue the last conversation in this project.'
                '--continue:Continue the last conversation in this project.'
                '--name:Start or continue the conversation with this name.'
                '--plan:Show a plan for approval first, and have the model review the patch.'
                '--trust-sandbox:Go on even if the check fails differently in the sandbox.'
                '--accept-test-changes:Let the patch change or remove tests, and list what it changed.'
                '--no-stdin:Do not read stdin.'
                '--no-scrollback:Do not send the last shell command or its output.'
                '--last:Send the last N commands, failed or not.'
                '--pane:Read commands and output from this tmux pane.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--no-tools:Do not let the model use tools.'
                '--read-only:Give the model read-only tools only.'
                '--auto:Run commands in the sandbox without asking. Still ask before applying.'
                '--max-steps:Stop after N model turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '--json:Print JSON.'
                '--events:Print a line of JSON for each thing that happens.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'do '*)
            depth=1
            next=()
            flags=(
                '-f:Attach a file or image. Repeatable.'
                '--file:Attach a file or image. Repeatable.'
                '-c:Continue the last conversation in this project.'
                '--continue:Continue the last conversation in this project.'
                '--name:Start or continue the conversation with this name.'
                '--plan:Show a plan for approval first, and have the model review the patch.'
                '--trust-sandbox:Go on even if the check fails differently in the sandbox.'
                '--accept-test-changes:Let the patch change or remove tests, and list what it changed.'
                '--no-stdin:Do not read stdin.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--no-tools:Do not let the model use tools.'
                '--read-only:Give the model read-only tools only.'
                '--auto:Run commands in the sandbox without asking. Still ask before applying.'
                '--max-steps:Stop after N model turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '--json:Print JSON.'
                '--events:Print a line of JSON for each thing that happens.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'undo '*)
            depth=1
            next=()
            flags=(
                '-l:List the changes that can be undone.'
                '--list:List the changes that can be undone.'
                '--dry-run:Print the reverse patch, and change nothing.'
                '--forget:Drop the change from the list, and leave the files.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'verify '*)
            depth=1
            next=(
                -)
            flags=(
                '--base:Verify the changes since this branch diverged from REF.'
                '--accept-test-changes:Let the patch change or remove tests, and list what it changed.'
                '--trust-sandbox:Go on even if the check fails differently in the sandbox.'
                '--format:Output format.'
                '--summary:Also add a Markdown report to this file.'
                '--timeout:Stop after this many seconds.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --format) choices='text json github' ;; esac
            ;;
        'review '*)
            depth=1
            next=()
            flags=(
                '--staged:Review the staged changes.'
                '--base:Review the changes since this branch diverged from REF.'
                '--format:Output format.'
                '--fail-on:Exit with 1 for a finding of this severity or higher.'
                '--baseline:Skip the findings of this earlier JSON or GitLab report.'
                '--summary:Also add a Markdown report to this file.'
                '--accept-test-changes:Let the patch change or remove tests, and list what it changed.'
                '--trust-sandbox:Go on even if the check fails differently in the sandbox.'
                '--no-stdin:Do not read stdin.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--no-tools:Do not let the model use tools.'
                '--read-only:Give the model read-only tools only.'
                '--auto:Run commands in the sandbox without asking. Still ask before applying.'
                '--max-steps:Stop after N model turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '-j:Send up to N requests in parallel.'
                '--jobs:Send up to N requests in parallel.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --format) choices='text json github gitlab sarif' ;; esac
            case $previous in --fail-on) choices='error warning note' ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'commit '*)
            depth=1
            next=()
            flags=(
                '--apply:Commit after you confirm.'
                '--split:Divide all uncommitted changes among several commits.'
                '--pr:Write the title and body of this branch'"'"'s pull request.'
                '--base:With --pr: the branch that it is for.'
                '--amend:Describe the last commit plus the staged changes.'
                '--install-hook:Install a git hook that drafts messages.'
                '--fill:For hooks: write a draft to git'"'"'s message file.'
                '--no-stdin:Do not read stdin.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in -m | --model) names=models ;; esac
            ;;
        'sh '*)
            depth=1
            next=()
            flags=(
                '--shell:Write for this shell, not $SHELL.'
                '-c:Change the last suggestion.'
                '--continue:Change the last suggestion.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in -m | --model) names=models ;; esac
            ;;
        'chat '*)
            depth=1
            next=()
            flags=(
                '-f:Attach a file or image. Repeatable.'
                '--file:Attach a file or image. Repeatable.'
                '-c:Continue the last conversation in this project.'
                '--continue:Continue the last conversation in this project.'
                '--name:Start or continue the conversation with this name.'
                '--accept-test-changes:Let the patch change or remove tests, and list what it changed.'
                '--no-stdin:Do not read stdin.'
                '--last:Send the last N commands, failed or not.'
                '--pane:Read commands and output from this tmux pane.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--budget:Token limit for the first request.'
                '--max-cost:Stop at this cost, in US dollars.'
                '--timeout:Stop after this many seconds.'
                '--cache:Reuse the answer to an identical request.'
                '--dry-run:Print what would be sent, and send nothing.'
                '--no-redact:Do not replace secrets with placeholders.'
                '-v:Also print routine notes, such as the skills in use.'
                '--verbose:Also print routine notes, such as the skills in use.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '--no-tools:Do not let the model use tools.'
                '--read-only:Give the model read-only tools only.'
                '--auto:Run commands in the sandbox without asking. Still ask before applying.'
                '--max-steps:Stop after N model turns.'
                '--skill:Use this skill. Repeatable.'
                '-y:Approve commands and changes. High-risk ones still ask.'
                '--yes:Approve commands and changes. High-risk ones still ask.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --name) names=conversations ;; esac
            case $previous in -m | --model) names=models ;; esac
            case $previous in --skill) names=skills ;; esac
            ;;
        'history '*)
            depth=1
            next=(
                'list:List conversations, the newest first'
                'search:List the conversations that contain all the words'
                'show:Print a conversation as Markdown: the newest, unless one is named'
                'export:Print conversations as JSON: all of them, unless some are named'
                'delete:Delete conversations permanently')
            flags=(
                '-n:List at most N conversations.'
                '--limit:List at most N conversations.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'doctor '*)
            depth=1
            next=()
            flags=(
                '--no-download:Do not download the tokenizer data.'
                '-m:Use this model or alias.'
                '--model:Use this model or alias.'
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in -m | --model) names=models ;; esac
            ;;
        'init '*)
            depth=1
            next=(
                bash
                zsh
                fish
                tmux
                claude
                codex
                gemini)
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
                'path:Print the path of your own settings file'
                'trust:Let this project'"'"'s .cc.yaml change any setting')
            flags=(
                '--json:Print JSON.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'models '*)
            depth=1
            next=()
            flags=(
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'usage '*)
            depth=1
            next=()
            flags=(
                '--by:Group by this only.'
                '--days:Count the last N days.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            case $previous in --by) choices='day model command' ;; esac
            ;;
        'index '*)
            depth=1
            next=()
            flags=(
                '--search:Search the index.'
                '-n:Show N results.'
                '--limit:Show N results.'
                '--clear:Delete this project'"'"'s index.'
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
                '-h:Show the help.'
                '--help:Show the help.')
            ;;
        'skills '*)
            depth=1
            next=(
                'list:List the skills available in this project'
                'show:Print the definition of a skill that applies in this project'
                'check:Validate the skills in PATH, or by default all skills, prompts and templates'
                'prompts:List the prompts that you can override, or print the built-in text of one'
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
                check
                login
                logout
                serve)
            flags=(
                '--json:Print JSON.'
                '-q:Print only errors on stderr.'
                '--quiet:Print only errors on stderr.'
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
                'ask:Answer a question about piped input, files or the last shell command'
                'run:Run a command, print the part of its output that matters, and exit with its status'
                'debug:Show what happened in a crash, a hang, a wrong value or a flaky test'
                'bisect:Find the uncommitted hunks or the commit that broke a check'
                'condense:Shorten a log to the lines that explain its failure'
                'triage:Group CI logs by failure, and explain the cause of each'
                'fix:Write a patch for a failure, test it, and apply it if you approve'
                'do:Write a patch for a task, test it, and apply it if you approve'
                'undo:Undo the last change that cc applied to this project'
                'verify:Prove the uncommitted changes, a branch or a piped patch with a check'
                'review:Review a piped diff, a change in git, or whole files'
                'commit:Write a commit message for a piped diff or the staged changes'
                'sh:Turn a description into a shell command'
                'chat:Chat with the model'
                'history:List, search, show, export and delete conversations'
                'doctor:Check the setup, and say how to fix each problem'
                'init:Print the hooks for a shell, for tmux or for a coding agent'
                'config:Show and change the settings'
                'models:List the available models, with their context windows and aliases'
                'usage:Show token usage and cost by day, model and command'
                'index:Build or search an index of the project'"'"'s docs, conventions and code'
                'skills:List, show and check skills, prompts and templates'
                'mcp:List or check the MCP servers, or serve our log tools to another agent'
                'help:Show the manual, or the help of one command'
                'version:Print the version')
            flags=()
            ;;
    esac

    if [[ -z $depth || ($CURRENT == 2 && $PREFIX == -*) ]]; then
        _gcc || _files
    elif [[ -n $names && $PREFIX != -* ]]; then
        next=(${(f)"$(command cc-ai init --names $names 2>/dev/null)"})
        compadd -- ${next:#*/}
        compadd -S '' -- ${(M)next:#*/}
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
