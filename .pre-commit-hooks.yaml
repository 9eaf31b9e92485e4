- id: cc-review
  name: cc review
  description: Review what is staged, and stop the commit if an error is found.
  entry: cc-ai review --staged
  args: [--fail-on, error]
  language: python
  pass_filenames: false
  stages: [pre-commit]
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: cc-review-files
  name: cc review (whole files)
  description: Review whole files. This one also works with --all-files and --files.
  entry: cc-ai review
  args: [--fail-on, error]
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, manual]
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: cc-commit
  name: cc commit
  description: Start the editor with a draft of the commit message.
  entry: cc-ai commit --timeout 45 --fill
  language: python
  always_run: true
  stages: [prepare-commit-msg]
  verbose: true
  minimum_pre_commit_version: "3.2.0"
