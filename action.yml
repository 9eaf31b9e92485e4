name: cc
description: Explains a failed job from its logs, or verifies or reviews a pull request. Only review needs a key.

inputs:
  command:
    description: triage, verify or review
    default: triage
  logs:
    description: For triage. The logs, JUnit files, archives or folders, one on each line.
    default: ""
  run:
    description: For triage. The id of a finished run, whose logs are fetched. It needs the permission actions read.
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
    description: true keeps one comment on the pull request up to date. It needs the permission pull-requests write.
    default: "false"
  token:
    description: For fetching logs and for the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install cc
      shell: bash
      run: command -v cc-ai || pipx install "$GITHUB_ACTION_PATH"
    - name: Restore the history
      if: inputs.command == 'triage'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cc-history.db
        key: cc-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: cc-${{ github.job }}-${{ strategy.job-index }}-
    - name: Run cc
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LOGS: ${{ inputs.logs }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_ACCEPT_TEST_CHANGES: ${{ inputs.accept-test-changes }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        JOB: ${{ github.job }}-${{ strategy.job-index }}
        PULL_REQUEST: ${{ github.event.pull_request.number || github.event.workflow_run.pull_requests[0].number }}
      run: bash "$GITHUB_ACTION_PATH/ci/action.sh"
    - name: Save the history
      if: always() && inputs.command == 'triage'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cc-history.db
        key: cc-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
