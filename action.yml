name: cc
description: Explains a failed job from its logs, or verifies or reviews a pull request. Only review needs a key.

inputs:
  command:
    description: triage, verify or review
    default: triage
  logs:
    description: For triage. The logs, JUnit files, archives, folders or patterns, one on each line.
    default: ""
  run:
    description: For triage. The id of a finished run, whose logs are fetched. It needs the permission actions read.
    default: ""
  history:
    description: For triage. The URL of a PostgreSQL database for the history, from a secret. By default it is cached.
    default: ""
  check:
    description: For verify. The shell line that tests the change.
    default: ""
  accept-test-changes:
    description: For verify. true lets the change alter or remove tests.
    default: "false"
  base:
    description: For verify and review. The commit to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  model:
    description: The model, whose key you pass in env. Without one, triage gives verdicts by rule.
    default: ""
  fail-on:
    description: new for triage; error, warning or note for review.
    default: ""
  comment:
    description: true keeps one comment for all jobs on the pull request. It needs the permission pull-requests write.
    default: "false"
  token:
    description: For fetching logs and for the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install cc
      shell: bash
      env:
        EXTRA: ${{ inputs.history && '[postgres]' || '' }}
      run: command -v cc-ai || pipx install "$GITHUB_ACTION_PATH$EXTRA"
    # A branch saves under another name. So each of its runs starts from the base's latest history, and not its own.
    - name: Restore the history
      id: restore
      if: inputs.command == 'triage' && !inputs.history
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cc-history.db
        key: ${{ (github.ref_protected || github.ref_name == github.event.repository.default_branch || github.event_name == 'schedule') && 'cc' || 'branch-cc' }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          branch-cc-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-
          cc-${{ github.job }}-${{ strategy.job-index }}-
    - name: Run cc
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LOGS: ${{ inputs.logs }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_ACCEPT_TEST_CHANGES: ${{ inputs.accept-test-changes }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        JOB: ${{ github.job }}-${{ strategy.job-index }}
        MATRIX: ${{ join(matrix.*, ', ') }}
        PULL_REQUEST: ${{ github.event.pull_request.number || github.event.workflow_run.pull_requests[0].number }}
      run: bash "$GITHUB_ACTION_PATH/ci/action.sh"
    - name: Save the history
      if: always() && steps.restore.outputs.cache-primary-key
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cc-history.db
        key: ${{ steps.restore.outputs.cache-primary-key }}
