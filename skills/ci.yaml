name: ci
version: 1.0.0
description: Failed jobs and pipeline files in GitHub Actions, GitLab CI, Jenkins and the like.
triggers: [github actions, gitlab-ci, gitlab-runner, jenkins, Jenkinsfile, circleci, buildkite, travis, Process completed with exit code, Job failed, in CI]
prompt: |
  Find the first step that failed. The closing exit code, cancelled jobs and clean-up steps are fallout, and an error in a step that passed is noise.
  Say whether the cause is the code, the pipeline's configuration, a dependency that moved, or the infrastructure, and so whether a rerun can help. Call a failure flaky only on evidence.
  When it passes locally, compare versions, caches, the depth of the clone, and secrets, which pull requests from forks do not get.
  Paths and versions in the log are the runner's, not this machine's.
  Do not make a job green by skipping a check or ignoring its exit code.
